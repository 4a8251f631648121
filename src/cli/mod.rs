//! The command line.

mod batch;
mod check;
mod compare;
mod diff;
mod jobs;
mod results;
mod score;
mod verify;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use tokio::runtime::Builder;

use crate::client::{CodeOptions, Connection, Limits, Result, Service};
use crate::lsp;

const EXIT_VIOLATION: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;
const EXIT_UNKNOWN: u8 = 3;
const EXIT_INTERRUPTED: u8 = 130;

/// Proves Java programs safe, or finds an input that breaks them.
#[derive(Parser)]
#[command(name = "cupper", version)]
enum Command {
    /// Check every public method of a project. Exits 1 on a new finding, and 2 if nothing could be checked
    Check(check::Args),
    /// Verify a program. Exits 0 if safe, 1 on a violation, 2 on bad input and 3 if unknown
    Verify(verify::Args),
    /// Compare the behaviour of two versions. Exits 0 if it is the same, 1 on a difference, 2 on bad input and 3 if unknown
    Diff(diff::Args),
    /// Run and score SV-COMP tasks. Exits 1 on a wrong verdict
    Batch(batch::Args),
    /// Compare the results of two batches. Exits 1 if a job is newly wrong
    Compare(compare::Args),
    /// Run the gRPC service and its dashboard
    Serve(crate::server::ServeArgs),
    /// Run jobs for a server that has --nats
    Worker(crate::server::WorkerArgs),
    /// Copy a server's jobs to a file, while it runs
    Backup(crate::server::BackupArgs),
    /// Run the language server, on standard input and output
    Lsp(lsp::Args),
}

/// The flags that `check`, `verify` and `diff` share.
#[derive(clap::Args)]
struct JobOptions {
    #[command(flatten)]
    code: CodeOptions,
    /// The encoding of the sources, as javac names it [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = "Program")]
    encoding: Option<String>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    connection: Connection,
}

/// Runs the `cupper` command line and returns its exit code.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|command| command == crate::solver::MEMBER_COMMAND) {
        return crate::solver::run_member();
    }
    let result = match Command::parse() {
        Command::Check(args) => block_on(check::run(args)),
        // Threads would take longer to start than a server takes for most jobs.
        Command::Verify(args) if args.is_remote() => block_with(Builder::new_current_thread(), verify::run(args)),
        Command::Verify(args) => block_on(verify::run(args)),
        Command::Diff(args) => block_on(diff::run(args)),
        Command::Batch(args) => block_on(batch::run(args)),
        Command::Compare(args) => compare::run(&args),
        Command::Serve(args) => block_on(crate::server::serve(args)).map(|()| 0),
        Command::Worker(args) => block_on(crate::server::work(args)).map(|()| 0),
        Command::Backup(args) => crate::server::back_up(args).map(|()| 0),
        Command::Lsp(args) => {
            block_on(with_service(args.connection.clone(), async |service| lsp::run(args, service).await))
        }
    };
    ExitCode::from(result.unwrap_or_else(|message| {
        eprintln!("{} {message}", console::style("error:").for_stderr().red().bold());
        EXIT_BAD_INPUT
    }))
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    block_with(Builder::new_multi_thread(), work)
}

fn block_with<T>(mut runtime: Builder, work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = runtime.enable_all().build().map_err(|error| format!("cannot start threads: {error}"))?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Connects, works and closes, also when the user interrupts.
async fn with_service(connection: Connection, work: impl AsyncFnOnce(Arc<Service>) -> Result<u8>) -> Result<u8> {
    connected(connection, async |service| until_interrupted(work(service)).await.unwrap_or(Ok(EXIT_INTERRUPTED))).await
}

/// Leaves it to `work` to heed an interrupt.
async fn connected(connection: Connection, work: impl AsyncFnOnce(Arc<Service>) -> Result<u8>) -> Result<u8> {
    let service = Service::connect(connection).await?;
    service.info.warnings.iter().for_each(|warning| warn(warning));
    let result = work(service.clone()).await;
    service.close().await;
    result
}

/// `None` if the user interrupts first.
async fn until_interrupted<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        result = work => Some(result),
        Ok(()) = tokio::signal::ctrl_c() => None,
    }
}

fn warn(message: &str) {
    eprintln!("{} {message}", console::style("warning:").for_stderr().yellow().bold());
}

/// A reader that has left, as `head` does, is no error.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the report: {error}"))
        }
        _ => Ok(()),
    }
}
