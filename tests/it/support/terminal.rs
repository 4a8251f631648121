//! Runs the command line as a user would.

use std::path::Path;

pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ran {
    /// Asserts the exit code, and that the output has each of `parts`.
    #[track_caller]
    pub fn expect(self, code: i32, parts: &[&str]) -> String {
        assert_eq!(self.code, code, "{}", self.text);
        for part in parts {
            assert!(self.text.contains(part), "no {part:?} in:\n{}", self.text);
        }
        self.text
    }
}

/// Runs `cupper ARGS...` in `folder`, on the shared server.
pub fn run(folder: &Path, args: &[&str]) -> Ran {
    finish(super::cupper().current_dir(folder).env("CUPPER_SERVER", super::server()).args(args))
}

pub fn finish(command: &mut std::process::Command) -> Ran {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Ran { code: output.status.code().unwrap(), text }
}
