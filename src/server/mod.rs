//! The gRPC service, its scheduler and its workers.

pub mod api;
mod settings;

pub use settings::{ServeArgs, Settings};

/// Listens until SIGTERM or SIGINT. The error is fit to show to the user.
pub async fn serve(_args: ServeArgs) -> Result<(), String> {
    todo!()
}

/// The service inside this process, with its jobs in memory.
pub struct Embedded {}

pub async fn embedded(_settings: Settings) -> Result<Embedded, String> {
    todo!()
}

impl Embedded {
    pub fn channel(&self) -> tonic::transport::Channel {
        todo!()
    }

    /// Abandons unfinished jobs and writes the query cache to disk.
    pub async fn shutdown(self) {}
}
