//! What the command line and the language server share: the user's files, and a connection to the service.

mod check;
mod config;
mod files;
pub mod git;
mod options;
mod project;
mod resources;
mod runs;
mod service;
pub mod sources;
mod task;

pub use check::read_baseline;
pub use config::Config;
pub use files::Workspace;
pub use options::{CodeOptions, Limits, seconds};
pub use project::Project;
pub use service::{Connection, Service};
pub use task::{Goal, Task};

/// The error is fit to show to the user.
pub type Result<T> = std::result::Result<T, String>;

/// Says which file an error is about.
pub fn about<E: std::fmt::Display>(path: &std::path::Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// The contents of a text file, without a byte order mark, and with `\n` at the end of each line.
pub fn read_text(path: &std::path::Path) -> Result<String> {
    let text = std::fs::read_to_string(path).map_err(about(path))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
