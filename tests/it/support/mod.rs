//! What the tests share: the binary, one server, and the real JVM.
//!
//! `CUPPER_JDK` picks the JDK for all of them.

pub mod jvm;
pub mod terminal;

use std::ffi::OsStr;
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Far more than any test's job needs, so that a loaded machine changes no verdict.
const TIMEOUT_SECONDS: &str = "120";

/// The `cupper` binary. It is killed when the thread that starts it ends.
pub fn cupper() -> Command {
    command(env!("CARGO_BIN_EXE_cupper"))
}

/// Any program, on the same terms.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove("CUPPER_SERVER").env_remove("CUPPER_TOKEN").env_remove("CUPPER_NATS").stdin(Stdio::null());
    // SAFETY: prctl takes plain integers, and is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))) };
    command
}

/// A temporary folder that holds these files.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// A loopback address that nothing listens on.
pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// Starts `cupper serve` and waits until it listens.
pub fn serve(address: &str, data: &Path) -> Child {
    let mut command = cupper();
    command.args(["serve", "--listen", address, "--timeout", TIMEOUT_SECONDS, "--data-dir"]).arg(data);
    std::fs::create_dir_all(data).unwrap();
    let log = data.join("server.log");
    let mut server = command.stdout(Stdio::null()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
    wait_until("the server listens", || {
        assert!(server.try_wait().unwrap().is_none(), "the server stopped: {}", std::fs::read_to_string(&log).unwrap());
        TcpStream::connect(address).is_ok()
    });
    server
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The URL of the server that all tests share. It starts with empty caches, and ends with this process.
/// Its log is in `target/tmp/server-PID/`.
pub fn server() -> &'static str {
    static URL: LazyLock<String> = LazyLock::new(|| {
        let (sender, url) = mpsc::channel();
        std::thread::spawn(move || {
            let address = free_address();
            let mut server = serve(&address, &server_data());
            sender.send(format!("http://{address}")).unwrap();
            server.wait()
        });
        url.recv().expect("the shared server did not start")
    });
    &URL
}

/// Nothing runs when the tests end, so each run clears away the folders of earlier ones.
fn server_data() -> PathBuf {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    for entry in std::fs::read_dir(scratch).unwrap().flatten() {
        if let Some(pid) = entry.file_name().to_string_lossy().strip_prefix("server-")
            && (!Path::new("/proc").join(pid).exists() || pid == std::process::id().to_string())
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
    scratch.join(format!("server-{}", std::process::id()))
}

/// Runs `cupper verify PATH ARGS...` on the shared server, and returns the JSON object of each job.
pub fn verify_path(path: &Path, args: &[impl AsRef<OsStr>]) -> Vec<Value> {
    let mut command = cupper();
    let output = command.args(["verify", "--format", "json", "--server", server()]).arg(path).args(args).output();
    let records = records(output.as_ref().unwrap());
    assert!(!records.is_empty(), "no job ran: {}", String::from_utf8_lossy(&output.unwrap().stderr));
    records
}

/// Verifies one property of `source`, which is saved as `Main.java`, and returns the job's JSON object.
pub fn verify(source: &str, property: &str, args: &[&str]) -> Value {
    let folder = folder(&[("Main.java", source)]);
    verify_path(&folder.path().join("Main.java"), &[&["--property", property], args].concat()).remove(0)
}

pub fn records(output: &Output) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}
