//! The child process that runs Z3. Its standard input is a socket on which it takes SMT-LIB and returns the output.

use std::ffi::CString;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::Duration;

use super::library::{Context, library};

/// Z3 gives up on a query past this much memory; the kernel stops the process at twice as much.
const MEMORY_MEGABYTES: u64 = 2048;

/// Z3 recurses on the depth of a term.
const STACK_BYTES: usize = 256 << 20;

/// The message, which gets no reply, for a new context: what Z3 finds depends on all that a context has seen.
pub const START_AFRESH: &str = "";

pub fn run_member() -> ExitCode {
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from) else { return ExitCode::FAILURE };
    for (resource, limit) in [(libc::RLIMIT_DATA, (2 * MEMORY_MEGABYTES) << 20), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the call only reads the limit. It fails where a lower one is in force, which is as good.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit }) };
    }
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ = serve(socket);
        exit()
    });
    // The parent's end closes however the parent dies. `PR_SET_PDEATHSIG` would fire when the spawning thread ends.
    while worker.is_ok() && !poll(io::stdin().as_fd(), 0, Duration::MAX) {}
    exit()
}

/// Leaves without running Z3's destructors under a thread that may be inside it.
fn exit() -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(0) }
}

/// Waits for `events` or a hang-up, and says whether one came.
pub fn poll(socket: BorrowedFd, events: i16, timeout: Duration) -> bool {
    let mut entry = libc::pollfd { fd: socket.as_raw_fd(), events, revents: 0 };
    // SAFETY: the pointer is to one live entry.
    unsafe { libc::poll(&mut entry, 1, timeout.as_millis().try_into().unwrap_or(-1)) > 0 }
}

pub fn serve(mut socket: UnixStream) -> io::Result<()> {
    let z3 = library().map_err(io::Error::other)?;
    z3.configure(&[("ctrl_c", "false"), ("memory_max_size", &MEMORY_MEGABYTES.to_string())])?;
    loop {
        serve_context(&mut socket, z3.context().ok_or(io::ErrorKind::OutOfMemory)?)?;
    }
}

fn serve_context(socket: &mut UnixStream, mut context: Context) -> io::Result<()> {
    loop {
        let commands = receive(socket)?;
        if commands == START_AFRESH {
            return Ok(());
        }
        send(socket, &context.run(&CString::new(commands)?))?;
    }
}

pub fn send(socket: &mut UnixStream, text: &str) -> io::Result<()> {
    socket.write_all(&[&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat())
}

pub fn receive(socket: &mut UnixStream) -> io::Result<String> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let mut text = vec![0; u64::from_le_bytes(length) as usize];
    socket.read_exact(&mut text)?;
    String::from_utf8(text).map_err(io::Error::other)
}
