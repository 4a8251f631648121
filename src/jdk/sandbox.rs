//! Confines a child JVM: Landlock decides which files it may read, and seccomp which system calls it may make.
//!
//! It can write no file outside a scratch folder, open no socket, start no process and signal nobody.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, make_bitflags,
    path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::Jdk;
use super::child::check;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The heap, the stacks and all else that a JVM can write to.
const MEMORY_BYTES: u64 = 4 << 30;
const OUTPUT_BYTES: u64 = 1 << 20;

const SHARED_LIBRARIES: &[&str] = &["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store", "/etc/ld.so.cache"];
const RANDOM_DEVICES: &[&str] = &["/dev/random", "/dev/urandom"];

#[rustfmt::skip]
const HARMLESS_CALLS: &[libc::c_long] = {
    use libc::*;
    &[
        SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise, SYS_mincore, SYS_membarrier,
        SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_pipe2,
        SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd,
        SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_ppoll,
        SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
        SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getcpu, SYS_getrusage,
        SYS_getrandom, SYS_sysinfo, SYS_uname, SYS_exit, SYS_exit_group,
        // The JVM itself has yet to be executed; whatever replaces it stays confined.
        SYS_execve,
        // JDK 17 makes a pair when NIO starts. Without connect, sendto or sendmsg it reaches nobody else.
        SYS_socketpair,
    ]
};

#[cfg(target_arch = "x86_64")]
const LEGACY_CALLS: &[libc::c_long] = {
    use libc::*;
    &[SYS_arch_prctl, SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_dup2, SYS_poll, SYS_time]
};
#[cfg(not(target_arch = "x86_64"))]
const LEGACY_CALLS: &[libc::c_long] = &[];

/// Landlock keeps each of these inside the scratch folder.
const WRITING_CALLS: &[libc::c_long] = {
    use libc::*;
    &[
        SYS_openat,
        SYS_unlinkat,
        SYS_mkdirat,
        SYS_renameat2,
        SYS_pwrite64,
        SYS_ftruncate,
        SYS_fsync,
        SYS_fdatasync,
        SYS_sendfile,
    ]
};

#[cfg(target_arch = "x86_64")]
const LEGACY_WRITING_CALLS: &[libc::c_long] = {
    use libc::*;
    &[SYS_unlink, SYS_rmdir, SYS_mkdir, SYS_rename, SYS_renameat]
};
#[cfg(not(target_arch = "x86_64"))]
const LEGACY_WRITING_CALLS: &[libc::c_long] = &[libc::SYS_renameat];

#[derive(Clone)]
pub struct Sandbox {
    files: Option<Arc<OwnedFd>>,
    calls: BpfProgram,
}

impl Sandbox {
    /// `None` where the kernel cannot confine a process.
    pub fn new(jdk: &Jdk) -> Option<Self> {
        Self::build(|| Ok(Self { files: Some(Arc::new(file_rules(jdk, None)?)), calls: call_filter(false)? }))
    }

    /// It may also read and write below `folder`.
    pub fn with_scratch(jdk: &Jdk, folder: &Path) -> Option<Self> {
        Self::build(|| Ok(Self { files: Some(Arc::new(file_rules(jdk, Some(folder))?)), calls: call_filter(true)? }))
    }

    /// It may read any file, and still change none.
    pub fn without_landlock() -> Option<Self> {
        // SAFETY: the call takes no pointer.
        let has_seccomp = unsafe { libc::prctl(libc::PR_GET_SECCOMP) } >= 0;
        has_seccomp.then(|| Self::build(|| Ok(Self { files: None, calls: call_filter(false)? })))?
    }

    fn build(build: impl FnOnce() -> Result<Self>) -> Option<Self> {
        build().inspect_err(|error| tracing::debug!(%error, "child JVMs cannot be confined")).ok()
    }

    pub fn limits_reading(&self) -> bool {
        self.files.is_some()
    }

    /// Confines the calling process. Runs between fork and exec, so it must not allocate.
    pub fn enter(&self) -> io::Result<()> {
        let limits = [(libc::RLIMIT_DATA, MEMORY_BYTES), (libc::RLIMIT_FSIZE, OUTPUT_BYTES), (libc::RLIMIT_CORE, 0)];
        // SAFETY: the pointers are to locals that outlive the calls.
        unsafe {
            for (resource, most) in limits {
                let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
                check(libc::getrlimit(resource, &mut limit))?;
                let most = most.min(limit.rlim_max);
                check(libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
            }
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
            if let Some(files) = &self.files {
                check(libc::syscall(libc::SYS_landlock_restrict_self, files.as_raw_fd(), 0) as libc::c_int)?;
            }
        }
        seccompiler::apply_filter(&self.calls).map_err(|_| io::Error::last_os_error())
    }
}

fn file_rules(jdk: &Jdk, scratch: Option<&Path>) -> Result<OwnedFd> {
    let mut readable: Vec<PathBuf> = SHARED_LIBRARIES.iter().chain(RANDOM_DEVICES).map(PathBuf::from).collect();
    readable.push(jdk.home.clone());
    // Conda keeps the JDK in lib/jvm, and the libraries it needs in lib.
    readable.extend(jdk.home.parent().filter(|_| jdk.home.ends_with("lib/jvm")).map(PathBuf::from));
    // Distributions link the JDK's settings to files in /etc.
    let parts = ["conf", "lib"].into_iter().flat_map(|part| walkdir::WalkDir::new(jdk.home.join(part))).flatten();
    readable.extend(parts.filter(|entry| entry.path_is_symlink()).map(|entry| entry.into_path()));

    // Before its third version Landlock lets a file that may be read be truncated.
    let level = if scratch.is_some() { CompatLevel::HardRequirement } else { CompatLevel::BestEffort };
    let rules = Ruleset::default().set_compatibility(level).handle_access(AccessFs::from_all(ABI::V3))?.create()?;
    let rules = rules.add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V3)))?;
    let changes = make_bitflags!(AccessFs::{
        ReadFile | ReadDir | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer
    });
    let rules = rules.add_rules(path_beneath_rules(scratch, changes))?;
    Option::<OwnedFd>::from(rules).ok_or_else(|| "the kernel has no Landlock".into())
}

fn call_filter(may_write: bool) -> Result<BpfProgram> {
    let rule = |argument, length, test, value: libc::c_int| {
        SeccompRule::new(vec![SeccompCondition::new(argument, length, test, value as u64)?])
    };
    let masked = |argument, mask: libc::c_int, value| {
        rule(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(u64::from(mask as u32)), value)
    };
    let mut calls: BTreeMap<_, _> = HARMLESS_CALLS.iter().chain(LEGACY_CALLS).map(|&call| (call, Vec::new())).collect();
    calls.extend([
        (libc::SYS_clone, vec![masked(0, libc::CLONE_THREAD, libc::CLONE_THREAD)?]),
        (libc::SYS_openat, vec![masked(2, libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC, libc::O_RDONLY)?]),
        // Later commands take locks and direct signals.
        (libc::SYS_fcntl, vec![rule(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Le, libc::F_SETFL)?]),
        // Java's buffered streams ask how much more the socket holds.
        (libc::SYS_ioctl, vec![masked(1, -1, libc::FIONREAD as libc::c_int)?]),
        (libc::SYS_prlimit64, vec![rule(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?]),
    ]);
    if may_write {
        calls.extend(WRITING_CALLS.iter().chain(LEGACY_WRITING_CALLS).map(|&call| (call, Vec::new())));
    }
    // With this error the C library falls back from calls whose arguments cannot be filtered, such as clone3.
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    Ok(SeccompFilter::new(calls, refusal, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?.try_into()?)
}
