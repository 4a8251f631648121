//! Cupper, a verification server for Java. `docs/architecture.md` maps the modules.
//!
//! The supported interfaces are the `cupper.v1` gRPC API and the command line.

mod api;
mod cli;
mod client;
mod explore;
mod jdk;
mod job;
mod lsp;
mod program;
mod prove;
mod report;
mod server;
mod solver;
mod store;
mod term;
mod vm;

pub use cli::main;
