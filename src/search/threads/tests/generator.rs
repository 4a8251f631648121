//! Small concurrent programs. Each thread folds what it sees into a static int of its own.

use fastrand::Rng;

const FIELDS: &str = "
    static int r0, r1, r2, guarded0, guarded1, locked, plain, isReady, isSignalled;
    static volatile int v0, v1;
    static final Object m0 = new Object(), m1 = new Object();
    static final AtomicInteger atomic = new AtomicInteger();
    static final ReentrantLock lock = new ReentrantLock();
    static final Condition condition = lock.newCondition();
    static final Semaphore permits = new Semaphore(1);
    static final CountDownLatch latch = new CountDownLatch(1);
    static final Queue<Integer> queue = new ConcurrentLinkedQueue<>();
    static Thread t0, t1, t2;
    static final class Late { static final int VALUE = v0 + 1; }";

/// Statements that belong together, and conflict with each other. `@` is the thread's own int, `#` a small number,
/// and `&` another thread.
const FAMILIES: &[&[&str]] = &[
    &["v0 = #;", "@ = @ * 5 + v0;", "v0++;", "v1 = v0;", "@ = @ * 5 + v1;", "if (v0 == 0) v1 = #;", "@ += Late.VALUE;"],
    &["atomic.addAndGet(#);", "@ = @ * 5 + atomic.get();", "@ = @ * 2 + (atomic.compareAndSet(0, #) ? 1 : 0);"],
    &[
        "synchronized (m0) { guarded0 = guarded0 * 4 + #; }",
        "synchronized (m0) { @ = @ * 5 + guarded0; v1 = #; }",
        "synchronized (m0) { synchronized (m1) { guarded1 = guarded0 + #; } }",
        "synchronized (m1) { synchronized (m0) { guarded0 = guarded1 + #; } }",
    ],
    &[
        "lock.lock(); locked = locked * 4 + #; lock.unlock();",
        "lock.lock(); @ += v0; lock.unlock();",
        "if (lock.tryLock()) { locked += #; lock.unlock(); } else @ += 7;",
        "if (lock.tryLock(1, TimeUnit.MILLISECONDS)) { locked += #; lock.unlock(); } else @ += 7;",
    ],
    &[
        "permits.acquire(); v0 = #; permits.release();",
        "permits.acquire();",
        "permits.release();",
        "@ = @ * 2 + (permits.tryAcquire() ? 1 : 0);",
    ],
    &["latch.countDown();", "latch.await(); @ += v0;", "@ = @ * 2 + (latch.await(1, TimeUnit.MILLISECONDS) ? 1 : 0);"],
    &[
        "synchronized (m0) { while (isReady == 0) m0.wait(); isReady--; }",
        "synchronized (m0) { if (isReady == 0) m0.wait(); @ = @ * 3 + isReady; }",
        "synchronized (m0) { isReady++; m0.notify(); }",
        "synchronized (m0) { isReady++; m0.notifyAll(); }",
        "synchronized (m0) { m0.wait(1); @ = @ * 3 + isReady; }",
    ],
    &[
        "lock.lock(); try { while (isSignalled == 0) condition.await(); } finally { lock.unlock(); }",
        "lock.lock(); isSignalled = #; condition.signal(); lock.unlock();",
        "lock.lock(); isSignalled = #; condition.signalAll(); lock.unlock();",
    ],
    &["LockSupport.unpark(&);", "while (v1 == 0) LockSupport.park();", "v1 = #; LockSupport.unpark(&);"],
    &["&.interrupt();", "Thread.sleep(0); @++;", "@ = @ * 2 + (&.isAlive() ? 1 : 0);", "latch.await();"],
    &["while (v0 == 0) Thread.onSpinWait(); @ += v1;", "v0 = #;", "v1 = #;"],
    &[
        "queue.add(#);",
        "@ = @ * 5 + (queue.isEmpty() ? 0 : 1);",
        "@ = @ * 5 + Objects.requireNonNullElse(queue.poll(), 0);",
    ],
];
const RACY: &[&str] = &["plain++;", "@ = @ * 5 + plain;", "plain = #; v0 = 1;", "if (v0 == 1) @ += plain;"];

pub struct Generated {
    pub source: String,
    pub may_race: bool,
}

pub fn program(name: &str, rng: &mut Rng) -> Generated {
    let (threads, may_race) = (if rng.u8(..3) == 0 { 3 } else { 2 }, rng.u8(..6) == 0);
    let families =
        [FAMILIES[rng.usize(..FAMILIES.len())], if may_race { RACY } else { FAMILIES[rng.usize(..FAMILIES.len())] }];
    let mut body = |own: usize| {
        let mut statements = String::new();
        for _ in 0..rng.usize(1..=5 - threads) {
            let (family, other) = (families[rng.usize(..3) / 2], (own + rng.usize(1..threads)) % threads);
            let statement = family[rng.usize(..family.len())].replace('#', &rng.u8(1..4).to_string());
            statements += &statement.replace('@', &format!("r{own}")).replace('&', &format!("t{other}"));
        }
        format!("try {{ {statements} }} catch (Exception interrupted) {{ r{own} += 1000; }}")
    };
    let made: String = (1..threads).map(|own| format!("t{own} = new Thread(() -> {{ {} }});\n", body(own))).collect();
    let started: String = (1..threads).map(|own| format!("t{own}.start(); ")).collect();
    let main = format!("t0 = Thread.currentThread();\n{made}{started}\n{}", body(0));
    let source = format!("class {name} {{ {FIELDS}\npublic static void main(String[] args) {{\n{main}\n}} }}\n");
    Generated { source, may_race }
}
