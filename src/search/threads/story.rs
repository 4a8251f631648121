//! Tells a failing run for people: what each thread does that matters to another, with its lines and values.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::deadlock::{self, Deadlock};
use super::gates::{Gates, is_written};
use super::report::Failure;
use super::run::threads;
use crate::job::{Action, Schedule, Turn};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Call, Dispatch, Insn};
use crate::program::{Program, Site};
use crate::strategy::{Context, values};
use crate::vm::threads::{Awaited, Cell, Moment, Order, Part, ThreadId, Wake};
use crate::vm::{Frame, ObjId, State, Stop, Value, Vm};

/// A longer streak keeps this many actions at its start and at its end.
const FIRST_ACTIONS: usize = 2;
const LAST_ACTIONS: usize = 6;
const LONGEST_VALUE: usize = 32;

/// Something that the program's own code does.
struct Note {
    thread: ThreadId,
    site: Site,
    text: String,
    /// The first of the turn's accesses that may be its own.
    first_access: usize,
    synchronises: bool,
    /// The cell of a plain access, and whether that writes.
    plain: Option<(Cell, bool)>,
}

/// A call of the JDK that has not returned.
struct OpenCall {
    depth: usize,
    site: Site,
    text: String,
    /// The index of its last note.
    note: usize,
}

pub struct Story {
    program: Arc<Program>,
    pub gates: Gates,
    notes: Vec<Note>,
    /// Where those of the running turn begin.
    turn: usize,
    calls: FxHashMap<ThreadId, Vec<OpenCall>>,
    names: Vec<(ObjId, String)>,
}

impl Story {
    pub fn new(program: Arc<Program>) -> Self {
        let (notes, calls, names) = Default::default();
        Self { gates: Gates::new(program.clone()), program, notes, turn: 0, calls, names }
    }

    pub fn see(&mut self, vm: &Vm, frame: Frame, moment: Moment) {
        let (thread, depth) = (vm.threads().current(), vm.state.thread.frames.len());
        self.gates.see(vm, thread, frame, moment);
        let is_resumed = |call: &&mut OpenCall| call.depth < depth || call.site == frame.site();
        let open = self.calls.entry(thread).or_default().last_mut().filter(is_resumed);
        if let Some(call) = open.filter(|_| self.notes.len() == self.turn) {
            let verb = if self.notes[call.note].synchronises { "goes on in" } else { "calls" };
            let (site, text) = (call.site, format!("{verb} {}", call.text));
            let has_begun = std::mem::replace(&mut call.note, self.notes.len());
            self.notes.push(Note { thread, site, text, first_access: 0, synchronises: false, plain: None });
            // A try that is blocked leaves the call as it was.
            self.notes[self.turn].synchronises = self.notes[has_begun].synchronises;
            if site == frame.site() {
                return;
            }
        }
        if is_written(vm.program, frame.method.class) {
            self.end_calls(vm, thread, frame);
            let (text, first_access) = (self.describe(vm, frame, moment), vm.session.turn.accesses.len());
            let note = |text| Note { thread, site: frame.site(), text, first_access, synchronises: false, plain: None };
            self.notes.extend(text.map(note));
        }
    }

    /// Adds its result to the call that has just returned to this frame.
    fn end_calls(&mut self, vm: &Vm, thread: ThreadId, frame: Frame) {
        let depth = vm.state.thread.frames.len();
        while let Some(open) = self.calls.entry(thread).or_default().pop_if(|call| call.depth >= depth) {
            if let Some(Insn::Invoke(call)) = vm.program.instruction(open.site)
                && let Some(dst) = call.dst.filter(|_| Site { pc: open.site.pc + 1, ..open.site } == frame.site())
            {
                let storage = Storage::of(call.descriptor.rsplit(')').next().unwrap_or_default());
                let result = self.show(vm, vm.get(frame.base as usize, Arg::Reg(dst)), storage);
                self.notes[open.note].text += &format!(", which returns {result}");
            }
        }
    }

    fn describe(&mut self, vm: &Vm, frame: Frame, moment: Moment) -> Option<String> {
        let (program, get) = (vm.program, |arg| vm.get(frame.base as usize, arg));
        let object = |arg| if let Value::Ref(id) = get(arg) { vm.state.heap.get(id) } else { None };
        if moment == Moment::Entering {
            return Some(format!("enters the synchronized {}", program.method(frame.method).name));
        }
        Some(match program.instruction(frame.site())? {
            &Insn::Monitor { enter: true, object } => format!("locks {}", self.show_identity(vm.state, get(object))),
            Insn::PutField { value, field, .. } | Insn::PutStatic { value, field } => {
                format!("writes {} = {}", field.name, self.show(vm, get(*value), field.storage))
            }
            insn @ (Insn::GetField { field, .. } | Insn::GetStatic { field, .. }) => {
                let (id, slot) = program.resolve_field(frame.method.class, field).ok()?;
                let holder = match (insn, vm.state.init(id.class)) {
                    (&Insn::GetField { object: holder, .. }, _) => object(holder)?,
                    (_, crate::vm::Init::Begun(statics)) => vm.state.heap.get(statics)?,
                    _ => return Some(format!("initialises {}", program.class(id.class).simple_name())),
                };
                format!("reads {} = {}", field.name, self.show(vm, *holder.values().get(slot as usize)?, field.storage))
            }
            &Insn::Load { array, index, storage, .. } => {
                let Value::Int(index) = get(index) else { return None };
                let value = object(array)?.values().get(index as usize).copied().unwrap_or(Value::zero(storage));
                format!("reads [{index}] = {}", self.show(vm, value, storage))
            }
            &Insn::Store { index, value, storage, .. } => {
                format!("writes [{}] = {}", self.show(vm, get(index), Storage::Int), self.show(vm, get(value), storage))
            }
            Insn::New { class, .. } => format!("initialises {}", simple(&class.name)),
            Insn::Invoke(call) => {
                let text = self.describe_call(vm, frame, call);
                let (depth, site, note) = (vm.state.thread.frames.len(), frame.site(), self.notes.len());
                let is_jdks = program.resolve_call(frame.method.class, call).is_ok_and(|it| !it.class.is_user());
                let open = is_jdks.then(|| OpenCall { depth, site, text: text.clone(), note });
                self.calls.entry(vm.threads().current()).or_default().extend(open);
                format!("calls {text}")
            }
            _ => return None,
        })
    }

    fn describe_call(&mut self, vm: &Vm, frame: Frame, call: &Call) -> String {
        let mut args = call.args.iter().map(|&arg| vm.get(frame.base as usize, arg));
        let receiver = (call.dispatch != Dispatch::Static).then(|| args.next()).flatten();
        let thread = receiver
            .and_then(|it| if let Value::Ref(id) = it { thread_name(&self.program, vm.state, id) } else { None });
        let types = crate::program::descriptor::Signature::parse(&call.descriptor).unwrap_or_default().parameters;
        let args: Vec<_> = args.zip(types).map(|(arg, ty)| self.show(vm, arg, Storage::of(ty))).collect();
        match &*call.name {
            "<init>" => format!("new {}({})", simple(&call.class), args.join(", ")),
            name => format!("{}.{name}({})", thread.unwrap_or_else(|| simple(&call.class).into()), args.join(", ")),
        }
    }

    /// An object that has no short text goes by its class.
    fn show(&self, vm: &Vm, value: Value, storage: Storage) -> String {
        let class = if let Value::Ref(id) = value { vm.class_of(id).ok().map(|it| vm.program.class(it)) } else { None };
        match (values::show(vm, value, storage), class) {
            (_, Some(class)) if class.hidden => "a lambda".into(),
            (Some(text), _) if text.chars().count() <= LONGEST_VALUE => text,
            (_, Some(class)) => format!("a {}", class.simple_name()),
            (text, None) => text.unwrap_or("?".into()),
        }
    }

    /// Objects of one class are numbered in the order in which they are first named.
    fn show_identity(&mut self, state: &State, value: Value) -> String {
        let Value::Ref(id) = value else { return "?".into() };
        if let Some((_, name)) = self.names.iter().find(|named| named.0 == id) {
            return name.clone();
        }
        let class = state.heap.get(id).map_or("", |object| &self.program.class(object.class).name);
        // The JDK's locks keep their state in a nested class.
        let class = simple(if class.starts_with("java/") { class.split('$').next().unwrap_or(class) } else { class });
        let class = if class == "AbstractQueuedSynchronizer" { "Condition" } else { class };
        let number = 1 + self.names.iter().filter(|named| named.1.starts_with(&format!("{class}#"))).count();
        self.names.push((id, format!("{class}#{number}")));
        format!("{class}#{number}")
    }

    /// Follows each try of a turn.
    pub fn end_turn(&mut self, vm: &Vm, wake: Wake, stop: &Stop) {
        self.gates.end_turn(vm, wake, stop);
        let is_blocked = matches!(stop, Stop::Blocked(_));
        let notes = &mut self.notes[self.turn..];
        for (index, access) in vm.session.turn.accesses.iter().enumerate().filter(|_| !is_blocked) {
            let Some(note) = notes.iter_mut().rfind(|note| note.first_access <= index) else { continue };
            let is_own = access.program_site == Some(note.site) || note.text.starts_with("enters");
            match (access.order, access.cell.part) {
                _ if !is_own => {}
                (Order::Volatile, Part::Initialisation(_)) => {}
                (Order::Volatile, Part::Monitor) if access.is_write => {}
                (Order::Plain { counts: true } | Order::Racy, _) if note.plain.is_none_or(|plain| !plain.1) => {
                    note.plain = Some((access.cell, access.is_write));
                }
                (Order::Plain { .. } | Order::Racy, _) => {}
                (Order::Volatile | Order::Relaxed, _) => note.synchronises = true,
            }
        }
        if let Some(note) = notes.first_mut() {
            note.text += match wake {
                _ if is_blocked => "",
                Wake::Normal => "",
                Wake::Timeout => ", whose time is up",
                Wake::Spurious => ", woken for no reason",
            };
            // Nobody is told of a try that is blocked.
            is_blocked.then(|| note.text.clear());
        }
        self.turn = self.notes.len();
    }

    pub fn finish(&mut self, cx: &mut Context, state: &State) {
        self.gates.finish(cx, state);
    }

    /// Who waits for what, and who has that.
    pub fn describe_deadlock(&mut self, state: &State, Deadlock(waits): &Deadlock) -> Vec<(ThreadId, String)> {
        let mut describe = |&(thread, awaited): &(ThreadId, Awaited)| {
            let holder = deadlock::holder(&self.program, state, awaited).map(|it| name_of(&self.program, state, it));
            let text = match (awaited, holder) {
                (Awaited::End(_), Some(holder)) => format!("waits for {holder} to end"),
                (Awaited::Class(class), Some(holder)) => {
                    format!(
                        "waits for the class {}, which {holder} is initialising",
                        self.program.class(class).simple_name()
                    )
                }
                (Awaited::Monitor(lock) | Awaited::Blocker(lock), Some(holder)) => {
                    format!("waits for {}, which {holder} holds", self.show_identity(state, lock.into()))
                }
                (Awaited::Notification(it), _) => {
                    format!("waits for a notify on {}", self.show_identity(state, it.into()))
                }
                (Awaited::Blocker(it), _) if !it.is_null() => {
                    format!("waits on {}", self.show_identity(state, it.into()))
                }
                _ => "is parked".into(),
            };
            (thread, text)
        };
        waits.iter().map(&mut describe).collect()
    }

    /// `ending` is what the threads do last, each in its innermost frame of the program.
    pub fn tell(mut self, state: &State, failure: &Failure, ending: Vec<(ThreadId, String)>) -> Schedule {
        let (mut users, mut written) = (FxHashMap::<Cell, FxHashSet<ThreadId>>::default(), FxHashSet::default());
        for (note, (cell, is_write)) in self.notes.iter().filter_map(|note| Some((note, note.plain?))) {
            users.entry(cell).or_default().insert(note.thread);
            written.extend(is_write.then_some(cell));
        }
        let is_shared = |(cell, _): (Cell, bool)| users[&cell].len() > 1 && written.contains(&cell);
        if let Failure::Race(race) = failure {
            let is_second =
                |note: &Note| (note.thread, Some(note.site)) == (race.second.thread, race.second.access.program_site);
            self.notes.truncate(self.notes.iter().rposition(is_second).map_or(usize::MAX, |last| last + 1));
            for racing in [race.first, race.second] {
                let is_it =
                    |note: &&mut Note| (note.thread, Some(note.site)) == (racing.thread, racing.access.program_site);
                self.notes.iter_mut().rfind(is_it).into_iter().for_each(|note| {
                    (note.synchronises, note.text) = (true, format!("{}, in the race", note.text));
                });
            }
        }
        let shown =
            self.notes.iter().filter(|it| !it.text.is_empty() && (it.synchronises || it.plain.is_some_and(is_shared)));
        let last = ending.into_iter().filter_map(|(thread, text)| {
            let frame = state.stack_of(thread).frames.iter().rfind(|it| is_written(&self.program, it.method.class))?;
            Some((thread, frame.site(), text))
        });
        let mut schedule = Schedule { gates: self.gates.lines(state, failure), ..Schedule::default() };
        let mut order = Vec::new();
        for (thread, site, text) in shown.map(|note| (note.thread, note.site, note.text.clone())).chain(last) {
            order.extend((!order.contains(&thread)).then_some(thread));
            let thread = order.iter().position(|&known| known == thread).unwrap_or_default();
            let action = Action { location: self.program.location(site.method, site.pc), text };
            match schedule.turns.last_mut().filter(|turn| turn.thread == thread) {
                Some(turn) => turn.actions.push(action),
                None => schedule.turns.push(Turn { thread, actions: vec![action] }),
            }
        }
        schedule.turns.iter_mut().for_each(|turn| abridge(&mut turn.actions));
        Schedule { threads: order.into_iter().map(|it| name_of(&self.program, state, it)).collect(), ..schedule }
    }
}

fn abridge(actions: &mut Vec<Action>) {
    if let Some(omitted @ 2..) = actions.len().checked_sub(FIRST_ACTIONS + LAST_ACTIONS) {
        let gap =
            Action { location: actions[FIRST_ACTIONS].location.clone(), text: format!("takes {omitted} more steps") };
        actions.splice(FIRST_ACTIONS..FIRST_ACTIONS + omitted, [gap]);
    }
}

fn simple(class: &str) -> &str {
    class.rsplit(['/', '$']).find(|part| !part.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(class)
}

pub fn name_of(program: &Program, state: &State, thread: ThreadId) -> String {
    let name = thread_name(program, state, threads(state).object(thread)).filter(|name| !name.is_empty());
    name.unwrap_or_else(|| format!("thread {}", thread.0))
}

/// `None` for another kind of object.
fn thread_name(program: &Program, state: &State, object: ObjId) -> Option<String> {
    program.lineage(state.heap.get(object)?.class).find(|class| class.name == "java/lang/Thread")?;
    let name = deadlock::reference(program, state, object, "name")?;
    let bytes = state.heap.get(deadlock::reference(program, state, name, "value")?)?.values();
    let unit = |pair: &[Value]| {
        if let [Value::Int(low), Value::Int(high)] = *pair {
            Some(u16::from_le_bytes([low as u8, high as u8]))
        } else {
            None
        }
    };
    Some(String::from_utf16_lossy(&bytes.chunks(2).map(unit).collect::<Option<Vec<_>>>()?))
}
