//! The Z3 processes that all jobs share. Each starts when first needed and keeps the frames it last asserted.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::member;
use crate::job::{Deadline, memory};
use crate::solver::{Answers, Counter};

/// How often a wait looks at the deadline.
pub const TICK: Duration = Duration::from_millis(20);

/// A member that stops in the middle of a message for this long has hung.
const STALL: Duration = Duration::from_secs(10);

/// Z3 keeps some memory from every query, so a member is replaced after this many.
const LIFETIME_QUERIES: u32 = 20_000;
/// A member is also replaced once a query has left it this large.
const LARGEST_IDLE_BYTES: u64 = 256 << 20;

pub struct Pool {
    capacity: usize,
    state: Mutex<Members>,
    returned: Condvar,
    /// Members that crashed or were killed in the middle of a query.
    pub losses: Counter,
}

#[derive(Default)]
struct Members {
    idle: Vec<Member>,
    busy: usize,
}

struct Member {
    process: Child,
    socket: UnixStream,
    /// One for each open scope.
    frames: Vec<blake3::Hash>,
    queries: u32,
    /// What its context has counted towards `rlimit` so far.
    steps: u64,
}

impl Member {
    fn start() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(STALL))?;
        socket.set_write_timeout(Some(STALL))?;
        // This path still names the running binary after an upgrade has replaced the file.
        let mut command = Command::new("/proc/self/exe");
        #[cfg(test)]
        command.args(["--exact", super::tests::MEMBER_TEST, "--skip"]).env(super::tests::MEMBER_VARIABLE, "1");
        command.arg0("cupper").arg(crate::solver::MEMBER_COMMAND);
        // In a group of its own, it does not get the terminal's interrupt while the server drains.
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        Ok(Self { process: command.spawn()?, socket, frames: Vec::new(), queries: 0, steps: 0 })
    }

    fn is_worn(&self) -> bool {
        self.queries >= LIFETIME_QUERIES || memory::resident_bytes(self.process.id()) > Some(LARGEST_IDLE_BYTES)
    }

    fn shared_frames(&self, frames: &[blake3::Hash]) -> usize {
        self.frames.iter().zip(frames).take_while(|(ours, theirs)| ours == theirs).count()
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Pool {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity: capacity.max(1),
            state: Mutex::default(),
            returned: Condvar::new(),
            losses: Counter::default(),
        }
    }

    /// How many members there are, and how many of them are busy.
    pub fn census(&self) -> (u64, u64) {
        let state = self.state.lock();
        ((state.idle.len() + state.busy) as u64, state.busy as u64)
    }

    /// Sends the frames and then `check` to the member that has most of the frames already.
    pub fn start(
        &self,
        frames: &[String],
        check: &str,
        answers: Answers,
        deadline: &Deadline,
    ) -> io::Result<Lease<'_>> {
        let hashes: Vec<_> = frames.iter().map(|frame| blake3::hash(frame.as_bytes())).collect();
        let mut lease = self.lease(&hashes, deadline)?;
        let member = match lease.member.take() {
            Some(member) => lease.member.insert(member),
            None => lease.member.insert(Member::start()?),
        };
        if answers == Answers::Repeatable && member.queries > 0 {
            member::send(&mut member.socket, member::START_AFRESH)?;
            (member.frames, member.steps) = Default::default();
        }
        let kept = member.shared_frames(&hashes);
        let mut commands = format!("(pop {})\n", member.frames.len() - kept);
        commands.extend(frames[kept..].iter().flat_map(|frame| ["(push)\n", frame]).chain([check]));
        member.frames = hashes;
        member.queries += 1;
        lease.send(&commands)?;
        Ok(lease)
    }

    fn lease(&self, frames: &[blake3::Hash], deadline: &Deadline) -> io::Result<Lease<'_>> {
        let mut state = self.state.lock();
        while state.busy == self.capacity {
            if deadline.passed() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            self.returned.wait_for(&mut state, TICK);
        }
        state.busy += 1;
        state.idle.retain_mut(|member| {
            let alive = matches!(member.process.try_wait(), Ok(None));
            self.losses.add((!alive).into());
            alive
        });
        let best = (0..state.idle.len()).max_by_key(|&i| state.idle[i].shared_frames(frames));
        Ok(Lease { pool: self, member: best.map(|i| state.idle.remove(i)), sound: true })
    }

    #[cfg(test)]
    pub fn idle_processes(&self) -> Vec<u32> {
        self.state.lock().idle.iter().map(|member| member.process.id()).collect()
    }
}

/// The use of one member. Dropping it kills the member if a reply is outstanding or was an error.
pub struct Lease<'a> {
    pool: &'a Pool,
    member: Option<Member>,
    sound: bool,
}

impl Lease<'_> {
    fn member(&mut self) -> &mut Member {
        self.member.as_mut().expect("a started lease has a member")
    }

    fn socket(&mut self) -> &mut UnixStream {
        &mut self.member().socket
    }

    /// How many steps Z3 has taken since it last gave its count.
    pub fn steps_up_to(&mut self, count: u64) -> u64 {
        count.saturating_sub(std::mem::replace(&mut self.member().steps, count))
    }

    /// How long the member has run in all, which unlike the clock does not depend on the machine's load.
    pub fn processor_time(&mut self) -> io::Result<Duration> {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: both pointers are to live values.
        let failed = unsafe {
            libc::clock_getcpuclockid(self.member().process.id() as i32, &mut clock) != 0
                || libc::clock_gettime(clock, &mut time) != 0
        };
        if failed {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
        }
    }

    /// Whether the member has answered nothing yet, and so may still be starting.
    pub fn is_new(&self) -> bool {
        self.member.as_ref().is_some_and(|member| member.queries == 1)
    }

    pub fn send(&mut self, commands: &str) -> io::Result<()> {
        self.sound = false;
        member::send(self.socket(), commands)
    }

    /// The output, if it comes within the timeout. An error in it is `InvalidData`.
    pub fn receive(&mut self, timeout: Duration) -> io::Result<Option<String>> {
        if !member::poll(self.socket().as_fd(), libc::POLLIN, timeout) {
            return Ok(None);
        }
        let output = member::receive(self.socket())?;
        // Z3 goes on after an error, so what follows one may be about other assertions than ours.
        match output.lines().find(|line| line.starts_with("(error ")) {
            Some(error) => Err(io::Error::new(io::ErrorKind::InvalidData, error)),
            None => {
                self.sound = true;
                Ok(Some(output))
            }
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.pool.losses.add((!self.sound).into());
        let member = self.member.take().filter(|member| self.sound && !member.is_worn());
        let mut state = self.pool.state.lock();
        state.busy -= 1;
        state.idle.extend(member);
        self.pool.returned.notify_one();
    }
}
