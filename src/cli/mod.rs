//! The command line.

/// Runs the `cupper` command line and returns its exit code.
pub fn main() -> std::process::ExitCode {
    if std::env::args().nth(1).as_deref() == Some(crate::solver::MEMBER_COMMAND) {
        return crate::solver::run_member();
    }
    std::process::ExitCode::from(2)
}
