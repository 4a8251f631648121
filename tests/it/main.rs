//! The integration tests, in one binary because each binary costs a link.

mod check;
mod cli_batch;
mod cli_reports;
mod cli_verify;
mod clients;
mod diff;
mod differential;
mod effort;
mod intent;
mod junit;
mod junit_console;
mod loading;
mod lsp;
mod packaging;
mod pitfalls;
mod released;
mod server;
mod soundness;
mod stateful;
mod strings;
mod support;
mod threads;
mod world;
