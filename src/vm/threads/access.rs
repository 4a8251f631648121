//! The log of what a turn reads and writes.

use rustc_hash::FxHashSet;

use crate::program::ir::Insn;
use crate::program::{ClassId, FieldId, Flags, Method, Site};
use crate::vm::{Body, Frame, ObjId, Step, Value, Vm};

/// A longer copy is logged as an access to some elements of each array.
const LONGEST_EXACT_COPY: i64 = 1024;

/// Classes whose fields are set once, or cache what any thread would compute, or belong to one thread.
const UNSEEN: &str = "java/lang/Class java/lang/Enum java/lang/StackTraceElement java/lang/StringCoding \
    java/lang/StringLatin1 java/lang/StringUTF16 java/lang/ThreadLocal java/lang/Throwable java/lang/ref/ \
    java/lang/reflect/ java/math/ java/util/concurrent/locks/AbstractOwnableSynchronizer jdk/internal/reflect/ \
    cupper/Linearizable cupper/models/Classes cupper/models/Handles cupper/models/Loaders cupper/models/Maps \
    cupper/models/Members cupper/models/Reflect cupper/models/Threads";
/// The other classes that the JDK has made safe for threads, by means that may include races.
const THREAD_SAFE: &str = "cupper/ java/io/File java/io/Piped java/io/PrintStream java/lang/ java/nio/charset/ \
    java/nio/file/ java/security/ java/time/ java/util/Currency java/util/Locale java/util/Random \
    java/util/ResourceBundle java/util/TimeZone java/util/Timer java/util/concurrent/ java/util/logging/ \
    java/util/regex/Pattern java/util/stream/ jdk/ sun/";
const BUILDER: &str = "java/lang/AbstractStringBuilder";
/// Where the JDK's maps cache their views, which threads that only read may race to do.
const VIEWS: [&str; 6] = ["keySet", "values", "entrySet", "navigableKeySet", "descendingMap", "descendingMapView"];
/// The beginnings of the names of modelled methods that change neither a builder nor an array that they are given.
const READING: &str = "capacity charAt clone codePoint compareTo contentEquals equals format hashCode indexOf isEmpty \
    lastIndexOf length mismatch print subSequence substring toString valueOf vectorized write";

/// What is made of the accesses in the code of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Counted,
    /// A race there is no fault. Once one is known, its accesses are taken as volatile.
    ThreadSafe,
    /// They are not logged.
    Unseen,
}

/// Something that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub object: ObjId,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// By slot.
    Field(u32),
    Element(u32),
    /// Which ones is not known.
    SomeElements,
    Monitor,
    Waiters,
    /// Of a thread: whether it has started or ended.
    Life,
    Permit,
    /// Of no object.
    Initialisation(ClassId),
    Census,
}

impl Cell {
    pub(super) const CENSUS: Self = Self { object: ObjId::NULL, part: Part::Census };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// No scheduling point. `counts` tells whether a race on it is the program's fault.
    Plain { counts: bool },
    /// A plain access of the program's that is known to race, and so is a scheduling point.
    Racy,
    /// A write happens before the later reads.
    Volatile,
    /// It cannot race, and orders nothing.
    Relaxed,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub cell: Cell,
    pub is_write: bool,
    pub order: Order,
    /// The instruction, and the innermost one of the program's own code. Neither is known for a thread's end.
    pub site: Option<Site>,
    pub program_site: Option<Site>,
}

/// How finely threads are interleaved. It begins coarse, and each refinement makes the explorer start again.
#[derive(Default)]
pub struct Grain {
    racy: FxHashSet<Site>,
    /// Whether the program can tell that a lock is held without waiting for it, so that `unlock` is a scheduling point.
    observes_locks: bool,
    /// Whether locks, latches and semaphores run as the JDK's bytecode.
    has_real_locks: bool,
    version: u32,
}

impl Grain {
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Makes an instruction a scheduling point. False if it is one already.
    pub fn add_racy(&mut self, site: Site) -> bool {
        let is_new = self.racy.insert(site);
        self.version += u32::from(is_new);
        is_new
    }

    pub fn observes_locks(&self) -> bool {
        self.observes_locks
    }

    pub fn observe_locks(&mut self) {
        self.version += u32::from(!std::mem::replace(&mut self.observes_locks, true));
    }

    pub fn has_real_locks(&self) -> bool {
        self.has_real_locks
    }

    pub fn use_real_locks(&mut self) {
        self.version += u32::from(!std::mem::replace(&mut self.has_real_locks, true));
    }
}

fn begins_with_any(name: &str, beginnings: &str) -> bool {
    beginnings.split(' ').any(|beginning| name.starts_with(beginning))
}

impl Vm<'_> {
    pub(super) fn trust(&mut self, id: ClassId) -> Trust {
        if self.is_atomic() {
            return Trust::Unseen;
        }
        let class = self.program.class(id);
        *self.session.turn.trust.entry(id).or_insert_with(|| match &*class.name {
            _ if id.is_user() && class.hidden => Trust::Unseen,
            name if id.is_user() || name == BUILDER || name.starts_with("java/lang/StringBu") => Trust::Counted,
            name if name == "java/lang/String" || begins_with_any(name, UNSEEN) => Trust::Unseen,
            name if begins_with_any(name, THREAD_SAFE) => Trust::ThreadSafe,
            _ => Trust::Counted,
        })
    }

    /// That of the code which has called the running model.
    fn caller_trust(&mut self) -> Trust {
        match self.caller().filter(|_| self.has_threads()) {
            // A method reference stands for the code that made it.
            Some(caller) if caller.class.is_user() && !self.is_atomic() => Trust::Counted,
            Some(caller) => self.trust(caller.class),
            None => Trust::Unseen,
        }
    }

    pub fn log(&mut self, cell: Cell, is_write: bool, order: Order) {
        let (site, program_site) =
            (self.state.thread.frames.last().map(Frame::site), self.state.user_site(self.program));
        self.session.turn.accesses.push(Access { cell, is_write, order, site, program_site });
    }

    fn is_racy(&self) -> bool {
        self.state.thread.frames.last().is_some_and(|frame| self.session.turn.grain.racy.contains(&frame.site()))
    }

    /// Comes before an access by the running instruction.
    fn access(&mut self, cell: Cell, is_write: bool, is_volatile: bool, trust: Trust) -> Step<()> {
        let order = match trust {
            Trust::Unseen => return Ok(()),
            _ if is_volatile => Order::Volatile,
            _ if !self.is_racy() || cell.part == Part::SomeElements => Order::Plain { counts: trust == Trust::Counted },
            Trust::Counted => Order::Racy,
            Trust::ThreadSafe => Order::Volatile,
        };
        if !matches!(order, Order::Plain { .. }) {
            self.scheduling_point()?;
        }
        self.log(cell, is_write, order);
        Ok(())
    }

    fn element(&mut self, object: ObjId, index: Value, is_volatile: bool) -> Step<Cell> {
        let is_pinned = is_volatile || self.is_racy();
        let (lo, hi) = self.narrow_range(index, |_, _, _| !is_pinned)?;
        Ok(Cell { object, part: if lo == hi { Part::Element(lo as u32) } else { Part::SomeElements } })
    }

    pub(super) fn before_instruction(&mut self, insn: &Insn, frame: Frame, trust: Trust) -> Step<()> {
        let (base, is_write) = (frame.base as usize, insn.dst().is_none());
        match *insn {
            Insn::Monitor { enter, object } => {
                let object = self.reference(self.get(base, object))?;
                if enter { self.enter_monitor(object) } else { self.exit_monitor(object) }
            }
            _ if trust == Trust::Unseen => Ok(()),
            Insn::Load { array, index, .. } | Insn::Store { array, index, .. } => {
                let array = self.reference(self.get(base, array))?;
                let cell = self.element(array, self.get(base, index), false)?;
                self.access(cell, is_write, false, trust)
            }
            Insn::GetField { object, ref field, .. } | Insn::PutField { object, ref field, .. } => {
                let object = self.reference(self.get(base, object))?;
                self.access_field(object, self.program.resolve_field(frame.method.class, field)?.0, is_write, trust)
            }
            Insn::GetStatic { ref field, .. } | Insn::PutStatic { ref field, .. } => {
                let id = self.program.resolve_field(frame.method.class, field)?.0;
                let statics = self.initialised(id.class)?;
                self.access_field(statics, id, is_write, trust)
            }
            _ => Ok(()),
        }
    }

    fn access_field(&mut self, object: ObjId, id: FieldId, is_write: bool, trust: Trust) -> Step<()> {
        let field = self.program.field(id);
        let trust = match id.class.is_user() {
            _ if field.flags.has(Flags::FINAL) => Trust::Unseen,
            false if trust == Trust::Counted && VIEWS.contains(&&*field.name) => Trust::Unseen,
            false if field.is_static() => Trust::ThreadSafe,
            _ => trust,
        };
        self.access(Cell { object, part: Part::Field(field.slot) }, is_write, field.flags.has(Flags::VOLATILE), trust)
    }

    /// Comes before a model's access to a field, or to an element at `index`, on behalf of its caller.
    pub fn access_for_caller(&mut self, object: ObjId, index: Value, is_write: bool, is_volatile: bool) -> Step<()> {
        let trust = self.caller_trust();
        if trust == Trust::Unseen {
            return Ok(());
        }
        let cell = match self.object(object)?.body {
            Body::Array(_) => self.element(object, index, is_volatile)?,
            _ => Cell { object, part: Part::Field(self.pin(index)? as u32) },
        };
        self.access(cell, is_write, is_volatile, trust)
    }

    /// The same for `count` fields or elements from `first` on.
    pub fn access_range(&mut self, object: ObjId, first: Value, count: Value, is_write: bool) -> Step<()> {
        match (self.caller_trust(), first, count) {
            (Trust::Unseen, ..) => Ok(()),
            (_, Value::Int(first), Value::Int(count)) if i64::from(count) <= LONGEST_EXACT_COPY => (first
                ..first + count)
                .try_for_each(|index| self.access_for_caller(object, index.into(), is_write, false)),
            (trust, ..) => self.access(Cell { object, part: Part::SomeElements }, is_write, false, trust),
        }
    }

    /// Comes before a model of text or of the JDK's own, which works on builders and arrays without saying so.
    pub(in crate::vm) fn before_model(&mut self, method: &Method, args: &[Value]) -> Step<()> {
        const EXACT: &str = "cupper/ java/lang/Object java/lang/System java/lang/invoke/ java/lang/reflect/ \
            jdk/internal/misc/Unsafe";
        let trust = self.caller_trust();
        if trust == Trust::Unseen || begins_with_any(&self.program.class(method.id.class).name, EXACT) {
            return Ok(());
        }
        let (builder, only_reads) = (self.program.load(BUILDER)?, begins_with_any(&method.name, READING));
        for (index, &arg) in args.iter().enumerate() {
            let Value::Ref(object @ ObjId(1..)) = arg else { continue };
            if self.program.is_subtype(self.class_of(object)?, builder) {
                let count = Part::Field(self.slot_named(builder, "count")? as u32);
                let is_write = index == 0 && !method.is_static() && !only_reads && method.name != "getChars";
                // A `StringBuffer` takes its monitor for each call, and for being read as an argument.
                let is_locked = self.program.class(self.class_of(object)?).name == "java/lang/StringBuffer";
                is_locked.then(|| self.enter_monitor(object)).transpose()?;
                let accessed = self.access(Cell { object, part: count }, is_write, false, trust);
                is_locked.then(|| self.exit_monitor(object)).transpose()?;
                accessed?;
            } else if let Body::Array(_) = self.object(object)?.body {
                let is_write = !only_reads && !begins_with_any(&method.name, "<init> append insert");
                self.access(Cell { object, part: Part::SomeElements }, is_write, false, trust)?;
            }
        }
        Ok(())
    }

    /// For a model that has passed its scheduling point: reads a field that the JDK declares.
    pub fn read_volatile(&mut self, object: ObjId, name: &str) -> Step<Value> {
        let slot = self.slot_named(self.class_of(object)?, name)?;
        self.log(Cell { object, part: Part::Field(slot as u32) }, false, Order::Volatile);
        self.slot(object, slot)
    }

    pub fn write_volatile(&mut self, object: ObjId, name: &str, value: Value) -> Step<()> {
        let slot = self.slot_named(self.class_of(object)?, name)?;
        self.log(Cell { object, part: Part::Field(slot as u32) }, true, Order::Volatile);
        self.set_slot(object, slot, value)
    }
}
