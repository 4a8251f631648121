//! Cupper, a verification server for Java. `docs/architecture.md` maps the modules.
//!
//! The supported interfaces are the `cupper.v1` gRPC API and the command line.

mod api;
mod cli;
mod client;
#[cfg(test)]
mod conformance;
mod contract;
mod disk_cache;
mod engine;
mod entry;
mod intent;
mod jdk;
mod job;
mod lsp;
mod portfolio;
mod program;
mod prove;
mod report;
mod run;
mod search;
mod server;
mod solver;
mod store;
mod strategy;
mod term;
mod trace;
mod vm;

pub use cli::main;
