//! Tells a failing run for people: what each thread does that matters to another, with its lines and values.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gates::{Gates, is_written};
use super::races::{Race, Stamped};
use super::words::{self, Words};
use crate::job::{Action, Schedule, Turn};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Insn};
use crate::program::{Program, Site};
use crate::vm::threads::{Cell, Moment, Order, Part, ThreadId, Wake};
use crate::vm::{Frame, State, Stop, Vm};

/// A longer streak keeps this many actions at its start and at its end.
const FIRST_ACTIONS: usize = 2;
const LAST_ACTIONS: usize = 6;

/// Something that the program's own code does, or the part of a call that lies in one turn.
#[derive(Clone)]
struct Note {
    thread: ThreadId,
    site: Site,
    text: String,
    kind: Kind,
    /// What is said after the text, such as a result.
    remark: String,
    /// The first of the turn's accesses that may be its own.
    first_access: usize,
    synchronises: bool,
    /// The cell of a plain access, and whether that writes.
    plain: Option<(Cell, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Instruction,
    Entering,
    /// With the index of its first note.
    Call(usize),
}

/// A call of the JDK that has not returned.
struct OpenCall {
    depth: usize,
    /// The index of its last note.
    note: usize,
}

pub struct Story {
    program: Arc<Program>,
    pub gates: Gates,
    pub words: Words,
    notes: Vec<Note>,
    /// Where those of the running turn begin.
    turn: usize,
    calls: FxHashMap<ThreadId, Vec<OpenCall>>,
}

impl Story {
    pub fn new(program: Arc<Program>) -> Self {
        let (words, notes, calls) = Default::default();
        Self { gates: Gates::new(program.clone()), program, words, notes, turn: 0, calls }
    }

    /// Notes the call in which the threads begin.
    pub fn begin(&mut self, vm: &Vm) {
        let frames = &vm.state.thread.frames;
        if let Some(index) = frames.iter().rposition(|frame| is_written(vm.program, frame.method.class)) {
            self.note(vm, frames[index], index + 1, Moment::Instruction);
        }
        self.turn = self.notes.len();
    }

    pub fn see(&mut self, vm: &Vm, frame: Frame, moment: Moment) {
        let (thread, depth) = (vm.threads().current(), vm.state.thread.frames.len());
        self.gates.see(vm, thread, frame, moment);
        if let Some(call) = self.calls.entry(thread).or_default().last_mut().filter(|_| self.notes.len() == self.turn) {
            let earlier = self.notes[call.note].clone();
            let is_at_call = earlier.site == frame.site() && call.depth == depth;
            if call.depth < depth || is_at_call {
                call.note = self.notes.len();
                self.notes.push(Note {
                    remark: String::new(),
                    first_access: 0,
                    synchronises: false,
                    plain: None,
                    ..earlier
                });
            }
            if is_at_call {
                return;
            }
        }
        if is_written(vm.program, frame.method.class) {
            self.end_calls(vm, thread, frame);
            self.note(vm, frame, depth, moment);
        }
    }

    fn note(&mut self, vm: &Vm, frame: Frame, depth: usize, moment: Moment) {
        let (thread, site, index) = (vm.threads().current(), frame.site(), self.notes.len());
        let (text, kind) = match (moment, vm.program.instruction(site)) {
            (Moment::Entering, _) => {
                (Some(format!("enters the synchronized {}", vm.program.method(site.method).name)), Kind::Entering)
            }
            (_, Some(Insn::Invoke(call))) => {
                let callee = vm.program.resolve_call(site.method.class, call).ok();
                // To make and start threads is how every such run begins.
                let is_routine = callee.is_some_and(|it| vm.program.class(it.class).name == "java/lang/Thread")
                    && ["<init>", "start", "sleep"].contains(&&*call.name);
                let open = callee
                    .is_some_and(|it| !it.class.is_user() && !is_routine)
                    .then_some(OpenCall { depth, note: index });
                self.calls.entry(thread).or_default().extend(open);
                (self.words.instruction(vm, frame).filter(|_| !is_routine), Kind::Call(index))
            }
            _ => (self.words.instruction(vm, frame), Kind::Instruction),
        };
        let (remark, first_access) = (String::new(), vm.session.turn.accesses.len());
        self.notes.extend(text.map(|text| Note {
            thread,
            site,
            text,
            kind,
            remark,
            first_access,
            synchronises: false,
            plain: None,
        }));
    }

    /// Adds its result to the call that has just returned to this frame.
    fn end_calls(&mut self, vm: &Vm, thread: ThreadId, frame: Frame) {
        let depth = vm.state.thread.frames.len();
        while let Some(open) = self.calls.entry(thread).or_default().pop_if(|call| call.depth >= depth) {
            let note = &mut self.notes[open.note];
            if let Some(Insn::Invoke(call)) = vm.program.instruction(note.site)
                && let Some(dst) = call.dst.filter(|_| Site { pc: note.site.pc + 1, ..note.site } == frame.site())
            {
                let storage = Storage::of(call.descriptor.rsplit(')').next().unwrap_or_default());
                let result = words::show(vm, vm.get(frame.base as usize, Arg::Reg(dst)), storage);
                note.remark += &format!(", which returns {result}");
            }
        }
    }

    /// Follows each try of a turn. Nothing is told of one that is blocked.
    pub fn end_turn(&mut self, vm: &Vm, wake: Wake, stop: &Stop) {
        self.gates.end_turn(vm, wake, stop);
        let first = std::mem::replace(&mut self.turn, self.notes.len());
        let notes = if matches!(stop, Stop::Blocked(_)) { &mut [] } else { &mut self.notes[first..] };
        for (index, access) in vm.session.turn.accesses.iter().enumerate() {
            let is_owner = |note: &&mut Note| access.program_site == Some(note.site) || note.kind == Kind::Entering;
            let Some(note) = notes.iter_mut().rfind(|note| note.first_access <= index).filter(is_owner) else {
                continue;
            };
            match (access.order, access.cell.part) {
                (Order::Volatile, Part::Initialisation(_)) => {}
                (Order::Volatile, Part::Monitor) if access.is_write => {}
                (Order::Plain { counts: true } | Order::Racy, _) if note.plain.is_none_or(|plain| !plain.1) => {
                    note.plain = Some((access.cell, access.is_write));
                }
                (Order::Plain { .. } | Order::Racy, _) => {}
                (Order::Volatile | Order::Relaxed, _) => note.synchronises = true,
            }
        }
        let cause = match wake {
            Wake::Normal => "",
            Wake::Timeout => " until its time is up",
            Wake::Spurious => " and is woken for no reason",
        };
        notes.first_mut().into_iter().for_each(|note| note.remark.insert_str(0, cause));
    }

    /// Ends the story at the second access of a race, and marks both.
    pub fn end_at_race(&mut self, race: &Race) {
        let is_it = |note: &Note, it: &Stamped| (note.thread, Some(note.site)) == (it.thread, it.access.program_site);
        self.notes.truncate(
            self.notes.iter().rposition(|note| is_it(note, &race.second)).map_or(usize::MAX, |last| last + 1),
        );
        for racing in [race.first, race.second] {
            if let Some(note) = self.notes.iter_mut().rfind(|note| is_it(note, &racing)) {
                note.synchronises = true;
                note.remark += ", in the race";
            } else if let Some(site) = racing.access.site {
                let verb = if racing.access.is_write { "writes" } else { "reads" };
                self.add_ending(
                    racing.thread,
                    site,
                    format!("{verb} in {}, in the race", self.program.describe(site.method)),
                );
            }
        }
    }

    /// Leaves out all that a thread does.
    pub fn leave_out(&mut self, thread: ThreadId) {
        self.notes
            .iter_mut()
            .filter(|note| note.thread == thread)
            .for_each(|note| (note.synchronises, note.plain) = (false, None));
    }

    /// Adds what a thread does last, in its innermost frame of the program.
    pub fn end_with(&mut self, state: &State, thread: ThreadId, text: String) {
        if let Some(frame) = state.stack_of(thread).frames.iter().rfind(|it| is_written(&self.program, it.method.class))
        {
            self.add_ending(thread, frame.site(), text);
        }
    }

    fn add_ending(&mut self, thread: ThreadId, site: Site, text: String) {
        let (kind, remark) = (Kind::Instruction, String::new());
        self.notes.push(Note { thread, site, text, kind, remark, first_access: 0, synchronises: true, plain: None });
    }

    /// The notes that synchronise, and those of variables that several threads use and one writes.
    fn told(&self) -> impl Iterator<Item = &Note> {
        let (mut users, mut written) = (FxHashMap::<Cell, FxHashSet<ThreadId>>::default(), FxHashSet::default());
        for (note, (cell, is_write)) in self.notes.iter().filter_map(|note| Some((note, note.plain?))) {
            users.entry(cell).or_default().insert(note.thread);
            written.extend(is_write.then_some(cell));
        }
        let is_shared = move |(cell, _): (Cell, bool)| users[&cell].len() > 1 && written.contains(&cell);
        self.notes.iter().filter(move |note| note.synchronises || note.plain.is_some_and(&is_shared))
    }

    /// The caller has yet to add the gates.
    pub fn tell(&self, state: &State) -> Schedule {
        let (mut turns, mut order, mut kinds) = (Vec::<Turn>::new(), Vec::new(), Vec::new());
        for note in self.told() {
            order.extend((!order.contains(&note.thread)).then_some(note.thread));
            let thread = order.iter().position(|&known| known == note.thread).unwrap_or_default();
            if turns.last().is_none_or(|turn| turn.thread != thread) {
                turns.push(Turn { thread, actions: Vec::new() });
            }
            let Some(Turn { actions, .. }) = turns.last_mut() else { continue };
            match (note.kind, actions.last_mut()) {
                (Kind::Call(_), Some(same)) if kinds.last() == Some(&note.kind) => same.text += &note.remark,
                (kind, _) => {
                    let verb = if kinds.contains(&kind) { "goes on in " } else { "calls " };
                    let text = [if let Kind::Call(_) = kind { verb } else { "" }, &note.text, &note.remark].concat();
                    actions.push(Action { location: self.program.location(note.site.method, note.site.pc), text });
                }
            }
            kinds.push(note.kind);
        }
        turns.iter_mut().for_each(|turn| abridge(&mut turn.actions));
        let threads = order.into_iter().map(|thread| words::name_of(&self.program, state, thread)).collect();
        Schedule { threads, turns, gates: Vec::new() }
    }
}

fn abridge(actions: &mut Vec<Action>) {
    if let Some(omitted @ 2..) = actions.len().checked_sub(FIRST_ACTIONS + LAST_ACTIONS) {
        let gap =
            Action { location: actions[FIRST_ACTIONS].location.clone(), text: format!("takes {omitted} more steps") };
        actions.splice(FIRST_ACTIONS..FIRST_ACTIONS + omitted, [gap]);
    }
}
