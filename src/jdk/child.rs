//! A child JVM and the socket to it; `java/host/cupper/host/Wire.java` has the other end.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use super::Jdk;
use super::sandbox::Sandbox;
use super::scratch::Scratch;
use crate::job::Deadline;

pub const HOST_CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/java_host.rs"));

pub const FIND_CLASS: u8 = b'C';
pub const FIND_RESOURCES: u8 = b'R';
pub const LIST_PACKAGE: u8 = b'P';
pub const SUCCESS: u8 = b'S';
pub const FAILURE: u8 = b'F';
pub const OUT_OF_MEMORY: u8 = b'M';

/// How often blocked I/O looks at its deadline.
pub const POLL: Duration = Duration::from_millis(20);
/// A child runs untrusted code, so nothing it says is taken on trust.
const MAX_FIELD_BYTES: u32 = 16 << 20;

/// These save threads, start-up time and memory, and make the defaults that a program can see the same everywhere.
const FLAGS: &[&str] = &[
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:+DisableAttachMechanism",
    "-Xms32m",
    "-Xmx2g",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
];

/// How to run one of the programs in `java/host/`.
pub struct Launch {
    pub main_class: &'static str,
    /// The option that the path of its jar is appended to.
    pub path_option: &'static str,
    pub flags: &'static [&'static str],
}

/// Killed when dropped, and when this process dies.
pub struct Jvm {
    child: Child,
    socket: BufReader<UnixStream>,
    output: File,
}

impl Jvm {
    /// Returns at once; the JVM starts meanwhile.
    pub fn start(jdk: &Jdk, launch: &Launch, sandbox: Option<&Sandbox>, scratch: Option<&Scratch>) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        ours.set_write_timeout(Some(POLL))?;
        // Files in memory leave nothing behind, however this process ends.
        let output = memory_file(c"output")?;
        let mut jar = memory_file(c"host.jar")?;
        jar.write_all(&host_jar()?)?;

        let mut command = Command::new(jdk.java());
        let path = format!("{}/proc/self/fd/{}", launch.path_option, jar.as_raw_fd());
        command.env_clear().current_dir("/").process_group(0);
        if let Some(scratch) = scratch {
            command.current_dir(scratch.working()).env("LC_ALL", "C.UTF-8");
            command.arg(format!("-Djava.io.tmpdir={}", scratch.temporary().display()));
        }
        command.args(FLAGS).args(launch.flags).arg(path).arg(launch.main_class);
        command.stdin(OwnedFd::from(theirs)).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let (parent, sandbox) = (std::process::id(), sandbox.cloned());
        let prepare = move || {
            // SAFETY: these calls take plain integers.
            unsafe {
                // Not every library marks its descriptors close-on-exec. Landlock is younger than this call.
                libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
                check(libc::fcntl(jar.as_raw_fd(), libc::F_SETFD, 0))?;
                check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))?;
                if libc::getppid() as u32 != parent {
                    return Err(ErrorKind::BrokenPipe.into());
                }
            }
            sandbox.as_ref().map_or(Ok(()), Sandbox::enter)
        };
        // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
        Ok(Self { child: spawn(command)?, socket: BufReader::new(ours), output })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub fn link<'a>(&'a mut self, deadline: &'a Deadline) -> Link<'a> {
        Link { socket: &mut self.socket, deadline }
    }

    /// Says how a JVM that stopped answering ended.
    pub fn post_mortem(mut self) -> String {
        // A process that is already exiting keeps its own status.
        let _ = self.child.kill();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut output = Vec::new();
        let _ = self.output.rewind().and_then(|()| (&self.output).take(500).read_to_end(&mut output));
        match String::from_utf8_lossy(&output).trim() {
            "" => status,
            output => format!("{status}: {output}"),
        }
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The death signal comes when the *thread* that forked ends, so one thread that never ends forks all children.
fn spawn(command: Command) -> io::Result<Child> {
    type Order = (Command, mpsc::Sender<io::Result<Child>>);
    static ORDERS: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
        let (sender, orders) = mpsc::channel::<Order>();
        std::thread::spawn(move || {
            for (mut command, reply) in orders {
                let _ = reply.send(command.spawn());
            }
        });
        sender
    });
    let (reply, child) = mpsc::channel();
    ORDERS.send((command, reply)).map_err(|_| ErrorKind::BrokenPipe)?;
    child.recv().map_err(io::Error::other)?
}

pub fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn memory_file(name: &CStr) -> io::Result<File> {
    // SAFETY: `name` is a C string, and nothing else owns the new descriptor.
    unsafe { Ok(File::from_raw_fd(check(libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC))?)) }
}

fn host_jar() -> io::Result<Vec<u8>> {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in HOST_CLASSES {
        jar.start_file(format!("{name}.class"), stored)?;
        jar.write_all(bytes)?;
    }
    Ok(jar.finish()?.into_inner())
}

/// What is sent to a JVM, in the form of Java's `DataInput`.
#[derive(Default)]
pub struct Message(Vec<u8>);

impl Message {
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.raw(&(count as u32).to_be_bytes())
    }

    pub fn field(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).raw(bytes.as_ref())
    }
}

/// The socket to a JVM. Every call fails with `TimedOut` once the deadline has passed.
pub struct Link<'a> {
    socket: &'a mut BufReader<UnixStream>,
    deadline: &'a Deadline,
}

impl Link<'_> {
    pub fn send(&mut self, message: &Message) -> io::Result<()> {
        let mut rest = &message.0[..];
        while !rest.is_empty() {
            rest = &rest[self.patiently(|socket| socket.get_mut().write(rest))?..];
        }
        Ok(())
    }

    pub fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.read_exact(&mut byte).map(|()| byte[0])
    }

    /// A number that is at most `limit`.
    pub fn number(&mut self, limit: u32) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.read_exact(&mut bytes)?;
        Some(u32::from_be_bytes(bytes)).filter(|&number| number <= limit).ok_or(ErrorKind::InvalidData.into())
    }

    pub fn field(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.number(MAX_FIELD_BYTES)? as usize];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn text(&mut self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.field()?).into_owned())
    }

    fn patiently(&mut self, mut io: impl FnMut(&mut BufReader<UnixStream>) -> io::Result<usize>) -> io::Result<usize> {
        while !self.deadline.passed() {
            match io(self.socket) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Link<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.patiently(|socket| socket.read(buffer))
    }
}
