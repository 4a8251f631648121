//! Runs the interpreter from cut to cut, and writes a clause for each path.
//!
//! When a path arrives at a node that does not stand for it, the node is widened, and all that was derived from the
//! narrower node is thrown away and done again. So in the end every clause was made from final nodes.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inert;
use super::lockstep::OwnCall;
use super::node::{Kind, Node};
use super::snapshot::{Place, Shape, Snapshot};
use super::system::{Atom, Call, Clause, PredicateId, System};
use crate::job::{BranchKind, Feature, Property};
use crate::program::MethodId;
use crate::program::ir::{Insn, Pc};
use crate::strategy::Context;
use crate::strategy::fork::{Manner, Path};
use crate::term::Term;
use crate::vm::{Frame, Mode, Site, State, Step, Stop};

/// The instructions of one step, and those that a loop or call gets to finish without a branch.
const FUEL: u64 = 100_000;
/// A heap that takes more shapes than this at one place probably grows without end.
const MOST_SHAPES: usize = 8;
/// A path that passes loop heads this often is cut after all.
const MOST_ROUNDS: u32 = 80;
/// A path with this many choice branches is pinning a value that has no useful bound.
const MOST_CHOICES: u32 = 24;

/// Two versions take so many times the steps, for their turns and for comparing what they show.
const LOCKSTEP_FACTOR: u32 = 12;

/// How finely paths are kept apart.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Whether to run a loop of the program round by round while its test is concrete.
    pub unrolls: bool,
    /// How many ways into a loop get a node of their own.
    pub entries: usize,
    pub steps: u32,
}

/// A path from a node.
#[derive(Clone)]
pub struct Segment {
    pub path: Box<Path>,
    pub premises: Vec<Atom>,
    pub calls: Vec<Call>,
    pub own_calls: Vec<OwnCall>,
    rounds: u32,
    choices: u32,
}

/// Why there is no system.
pub struct GaveUp(pub &'static str);

pub struct Unfolding {
    policy: Policy,
    pub(super) nodes: Vec<Node>,
    clauses: Vec<Clause>,
    /// The nodes whose paths are yet to be followed.
    pending: BTreeSet<usize>,
    /// The node whose paths are being followed.
    pub(super) source: usize,
    pub(super) segments: Vec<Segment>,
    /// The oldest node that was widened meanwhile.
    stale: Option<usize>,
    /// What loops were seen to write, so that a node that is made again starts from there.
    writes: FxHashMap<Shape, BTreeSet<usize>>,
    pub(super) recursive: FxHashSet<MethodId>,
    unbounded: FxHashSet<Site>,
    /// The loop heads and method entries that some path has passed without a cut. Their nodes stand for only some of
    /// the visits, so what holds of them is no invariant of the program.
    passed: FxHashSet<Site>,
    may_return: bool,
    steps: u32,
    /// If every end is forbidden, and every input: the number of frames that a path must keep.
    stays_at: Option<usize>,
    is_in_lockstep: bool,
    pub(super) has_shared_calls: bool,
}

impl Unfolding {
    pub fn new(cx: &mut Context, policy: Policy) -> Self {
        let start = Node::new(Kind::Start, None, Path::root(cx), Snapshot::default(), Vec::new());
        let (clauses, segments, stale, writes, recursive, unbounded, passed, may_return) = Default::default();
        let (nodes, pending) = (vec![start], BTreeSet::from([0]));
        let is_in_lockstep = cx.spec.property == Property::SameBehaviour;
        Self {
            policy: Policy { steps: policy.steps * if is_in_lockstep { LOCKSTEP_FACTOR } else { 1 }, ..policy },
            nodes,
            clauses,
            pending,
            source: 0,
            segments,
            stale,
            writes,
            recursive,
            unbounded,
            passed,
            may_return,
            steps: 0,
            stays_at: None,
            is_in_lockstep,
            has_shared_calls: false,
        }
    }

    /// For a proof that a run from `state` never ends.
    pub fn staying(cx: &mut Context, policy: Policy, state: State, depth: usize) -> Self {
        let mut unfolding = Self { policy, stays_at: Some(depth), is_in_lockstep: false, ..Self::new(cx, policy) };
        unfolding.nodes[0].first.state = State { inputs: Default::default(), ..state };
        unfolding
    }

    /// Takes one path to its next stop. Returns the system once no path is left.
    pub fn step(&mut self, cx: &mut Context) -> Result<Option<System>, GaveUp> {
        let malformed = |_| GaveUp("a state that cannot be generalised");
        self.steps += 1;
        if self.steps > self.policy.steps {
            return Err(GaveUp("too many paths"));
        }
        if let Some(mut segment) = self.segments.pop() {
            let stop = self.run(cx, &mut segment.path.state, FUEL);
            return self.handle(cx, segment, stop).map(|()| None);
        }
        if let Some(stale) = self.stale.take() {
            self.discard(stale);
        }
        let Some(source) = self.pending.pop_first() else {
            let predicates = self.nodes.iter().map(|node| node.predicates(cx, &self.passed)).collect::<Step<Vec<_>>>();
            let (predicates, clauses) = (predicates.map_err(malformed)?.concat(), std::mem::take(&mut self.clauses));
            return Ok(Some(System { predicates, clauses, may_return: self.may_return }));
        };
        let node = &mut self.nodes[source];
        let (path, mut premises) = (node.generalise(cx).map_err(malformed)?, node.premises.clone());
        premises.push(node.atom(cx, source).map_err(malformed)?);
        self.source = source;
        self.segments.push(Segment { path, premises, calls: Vec::new(), own_calls: Vec::new(), rounds: 0, choices: 0 });
        Ok(None)
    }

    fn run(&mut self, cx: &mut Context, state: &mut State, fuel: u64) -> Stop {
        let mut mode = Mode::Proof { summaries: cx.has(Feature::Summaries), whole_stack: self.method().is_none() };
        state.rendezvous.depth = self.stays_at.filter(|_| self.method().is_none()).unwrap_or(0);
        cx.machine.run(state, &mut mode, fuel)
    }

    pub(super) fn mark_stale(&mut self, node: usize) {
        self.stale = Some(self.stale.map_or(node, |stale| stale.min(node)));
    }

    /// Drops the nodes made after one that has changed, and the paths that touch any of them.
    fn discard(&mut self, changed: usize) {
        self.nodes.truncate(changed + 1);
        self.pending.insert(changed);
        for clause in &self.clauses {
            if clause.head.iter().chain(&clause.premises).any(|atom| atom.predicate.node() >= changed) {
                self.pending.insert(clause.source.node());
            }
        }
        self.pending.insert(self.source);
        self.pending.retain(|&node| node <= changed);
        let is_kept = |node: usize| node < changed && !self.pending.contains(&node);
        self.clauses.retain(|clause| is_kept(clause.source.node()));
    }

    pub(super) fn handle(&mut self, cx: &mut Context, mut segment: Segment, stop: Stop) -> Result<(), GaveUp> {
        let in_method = self.method().is_some();
        let is_cut = matches!(stop, Stop::Loop | Stop::Entered) || in_method && matches!(stop, Stop::Returned);
        if is_cut && self.source != 0 && self.stays_at.is_none() && self.hoist_initialisers(cx, &segment.path.state)? {
            return Ok(());
        }
        let is_end = matches!(stop, Stop::Exited | Stop::Uncaught | Stop::AssumptionFailed)
            || matches!(stop, Stop::Returned) && !in_method;
        match stop {
            _ if segment.path.state.guessed.is_some() => self.forbid(segment, &stop),
            _ if self.stays_at.is_some() && (is_end || !segment.path.state.inputs.is_empty()) => {
                self.forbid(segment, &stop)
            }
            Stop::Returned if !segment.own_calls.is_empty() => self.forbid(segment, &stop),
            Stop::Branch(..) if segment.choices > MOST_CHOICES => self.forbid(segment, &stop),
            Stop::Branch(condition, kind) => {
                let Segment { path, premises, calls, own_calls, rounds, choices } = segment;
                let choices = choices + u32::from(kind == BranchKind::Choice);
                for path in path.fork(cx, condition, kind, Manner::Checked).into_iter().flatten() {
                    self.segments.push(Segment {
                        path,
                        premises: premises.clone(),
                        calls: calls.clone(),
                        own_calls: own_calls.clone(),
                        rounds,
                        choices,
                    });
                }
            }
            Stop::Assume(condition) => {
                if segment.path.assume(cx, condition) {
                    self.segments.push(segment);
                }
            }
            Stop::Paused | Stop::Redirected => self.segments.push(segment),
            Stop::Loop if self.has_both_versions() => {
                return self.at_own_loop(cx, segment)?.map_or(Ok(()), |segment| self.at_loop(cx, segment));
            }
            Stop::Entered if self.has_both_versions() => {
                return self.at_own_call(cx, segment)?.map_or(Ok(()), |segment| self.at_call(cx, segment));
            }
            Stop::Loop => return self.at_loop(cx, segment),
            Stop::Entered => return self.at_call(cx, segment),
            Stop::Returned if in_method => self.at_return(cx, segment),
            Stop::Returned => self.may_return = true,
            Stop::Exited | Stop::AssumptionFailed => {}
            // A summary tells of normal returns only, so nothing may be thrown out of its method.
            Stop::Uncaught if !in_method => {}
            stop => self.forbid(segment, &stop),
        }
        Ok(())
    }

    /// Begins again if a path from a cut has initialised classes that could have been from the start.
    fn hoist_initialisers(&mut self, cx: &mut Context, state: &State) -> Result<bool, GaveUp> {
        let classes = inert::begun(&cx.machine.program, &self.nodes[self.source].general, state);
        if classes.is_empty() {
            return Ok(false);
        }
        self.restart();
        let root = &mut self.nodes[0].first.state;
        classes
            .into_iter()
            .all(|class| inert::initialise(cx, root, class))
            .then_some(true)
            .ok_or(GaveUp("an initialiser"))
    }

    fn has_both_versions(&self) -> bool {
        self.is_in_lockstep && self.method().is_none()
    }

    /// The method node whose body the current paths are in.
    pub(super) fn method(&self) -> Option<usize> {
        let source = &self.nodes[self.source];
        if source.kind == Kind::Method { Some(self.source) } else { source.owner }
    }

    /// The conjuncts that a path has added since its node.
    pub(super) fn guard(&self, segment: &Segment) -> Vec<Term> {
        let before = &self.nodes[self.source].general.path;
        segment.path.state.path.conjuncts().filter(|&conjunct| !before.contains(conjunct)).collect()
    }

    pub(super) fn conclude(&mut self, segment: &Segment, head: Option<Atom>) {
        let enters =
            |head: &Atom| !head.predicate.is_summary() && self.nodes[head.predicate.node()].kind == Kind::Method;
        self.clauses.push(Clause {
            source: PredicateId::at(self.source),
            premises: segment.premises.clone(),
            calls: segment.calls.clone(),
            path: segment.path.state.path.clone(),
            guard: self.guard(segment),
            enters_call: head.as_ref().is_some_and(enters),
            head,
            hint: segment.path.model.clone(),
        });
    }

    /// The proof must show that this path is never taken.
    pub(super) fn forbid(&mut self, segment: Segment, why: &Stop) {
        tracing::trace!(?why, source = self.source, "a path must be refuted");
        self.conclude(&segment, None);
    }

    /// Runs a copy of the state for as long as it is `inside`. Returns it if it got out without a branch.
    pub(super) fn run_through(
        &mut self,
        cx: &mut Context,
        state: &State,
        inside: impl Fn(&State) -> bool,
    ) -> Result<(State, Stop), Stop> {
        let (mut state, limit) = (state.clone(), cx.machine.session.instructions + FUEL);
        let mut passed = FxHashSet::default();
        loop {
            passed.extend(state.thread.frames.last().map(Frame::site));
            let stop = self.run(cx, &mut state, limit.saturating_sub(cx.machine.session.instructions));
            match stop {
                Stop::Returned | Stop::Exited | Stop::Uncaught | Stop::AssumptionFailed => {}
                _ if !inside(&state) => {}
                Stop::Loop | Stop::Entered => continue,
                _ => return Err(stop),
            }
            self.passed.extend(passed);
            return Ok((state, stop));
        }
    }

    fn at_loop(&mut self, cx: &mut Context, mut segment: Segment) -> Result<(), GaveUp> {
        let (program, state) = (cx.machine.program.clone(), &segment.path.state);
        let (depth, frame) = (state.thread.frames.len(), *state.thread.frames.last().expect("a loop has a frame"));
        let code = program.code(program.method(frame.method)).map_err(|_| GaveUp("a method without code"))?;
        let head = frame.pc - 1;
        let body = code.flow().loops.iter().find(|body| body.start == head).cloned().unwrap_or(head..frame.pc + 1);
        let is_here = |node: &Node| {
            node.kind == Kind::Loop
                && match self.is_in_lockstep {
                    true => node.sites().any(|site| site == frame.site()),
                    false => node.sites().eq(state.thread.frames.iter().map(|it| it.site())),
                }
        };
        if !segment.premises.iter().any(|premise| is_here(&self.nodes[premise.predicate.node()])) {
            let is_at = |state: &State, pcs: &std::ops::Range<Pc>| {
                state.thread.frames.get(depth - 1).is_some_and(|it| it.method == frame.method && pcs.contains(&it.pc))
            };
            match self.run_through(cx, state, |state| is_at(state, &body)) {
                Ok((state, stop)) => {
                    segment.path.state = state;
                    // Another step deals with a further loop or call, so that this one stays short.
                    return self.resume(cx, segment, stop);
                }
                Err(Stop::Paused) => {}
                Err(_) if self.unbounded.contains(&frame.site()) => {}
                Err(_) if self.policy.unrolls || !frame.method.class.is_user() => {
                    let leaves = |pc: &Pc| code.successors(*pc).any(|next| !body.contains(&next));
                    let test = head..body.clone().find(leaves).map_or(head, |pc| pc + 1);
                    let mut ahead = state.clone();
                    let branches = matches!(self.run(cx, &mut ahead, FUEL), Stop::Branch(..));
                    if !(test.is_empty() || branches && is_at(&ahead, &test)) {
                        segment.rounds += 1;
                        if segment.rounds <= MOST_ROUNDS {
                            self.passed.insert(frame.site());
                            self.segments.push(segment);
                        } else {
                            self.unbounded.insert(frame.site());
                            self.restart();
                        }
                        return Ok(());
                    }
                }
                Err(_) => {}
            }
        }
        if !cx.has(Feature::Induction) {
            return Err(GaveUp("a loop"));
        }
        if self.has_both_versions() {
            return self.meet(cx, segment);
        }
        let written = code.insns[body.start as usize..body.end as usize].iter().filter_map(Insn::dst);
        let written: Vec<_> = written.map(|register| Place::Register((frame.base + register.0) as usize)).collect();
        self.cut(cx, segment, &written)
    }

    pub(super) fn resume(&mut self, cx: &mut Context, segment: Segment, stop: Stop) -> Result<(), GaveUp> {
        self.steps += 1;
        if self.steps > self.policy.steps { Err(GaveUp("too many paths")) } else { self.handle(cx, segment, stop) }
    }

    /// Begins again from the entry.
    pub(super) fn restart(&mut self) {
        self.segments.clear();
        self.passed.clear();
        self.mark_stale(0);
    }

    pub(super) fn cut(&mut self, cx: &mut Context, mut segment: Segment, written: &[Place]) -> Result<(), GaveUp> {
        let owner = self.method();
        // A method's objects keep their ids in its loops, as its summary names them.
        let kept = owner.map(|owner| self.nodes[owner].objects()).unwrap_or_default();
        let arrival = match Snapshot::loosened(cx, &mut segment.path.state, &kept) {
            Ok(arrival) => arrival,
            Err(stop) => {
                self.forbid(segment, &stop);
                return Ok(());
            }
        };
        let made = self.nodes.len();
        let node = self.join(cx, Kind::Loop, owner, &segment, &segment.path, &arrival)?;
        if node == made {
            let slots = (0..arrival.slots.len()).filter(|&slot| written.contains(&arrival.slots[slot].0));
            self.nodes[node].forgotten.extend(slots);
        }
        let arguments = self.nodes[node].arguments(cx, &mut segment.path.state, &arrival);
        let arguments = arguments.map_err(|_| GaveUp("a slot without a term"))?.into();
        self.conclude(&segment, Some(Atom { predicate: PredicateId::at(node), arguments }));
        Ok(())
    }

    /// The node that stands for an arrival, made or widened as needed.
    pub(super) fn join(
        &mut self,
        cx: &mut Context,
        kind: Kind,
        owner: Option<usize>,
        segment: &Segment,
        path: &Path,
        arrival: &Snapshot,
    ) -> Result<usize, GaveUp> {
        let (state, premises) = (&path.state, &segment.premises);
        let is_here = |node: &Node| {
            node.kind == kind
                && node.owner == owner
                && node.sites().eq(state.thread.frames.iter().map(|frame| frame.site()))
        };
        let here: Vec<_> = (0..self.nodes.len()).filter(|&node| is_here(&self.nodes[node])).collect();
        let alike: Vec<_> = here.iter().copied().filter(|&it| self.nodes[it].snapshot.shape == arrival.shape).collect();
        let is_behind = |node: &usize| premises.iter().any(|premise| premise.predicate == PredicateId::at(*node));
        let behind = alike.iter().copied().rfind(is_behind);
        let covering = || alike.iter().copied().find(|&node| self.nodes[node].covers(cx, state, arrival, premises));
        let last = alike.last().copied().filter(|_| alike.len() >= self.policy.entries);
        if let Some(node) = behind.or_else(covering).or(last) {
            if !self.nodes[node].covers(cx, state, arrival, premises) {
                if behind.is_some() {
                    self.writes.entry(arrival.shape.clone()).or_default().extend(self.nodes[node].differing(arrival));
                }
                self.nodes[node].widen(cx, state, arrival, premises);
                self.mark_stale(node);
            }
            return Ok(node);
        }
        if here.len() >= MOST_SHAPES * self.policy.entries {
            return Err(GaveUp("a heap that keeps changing its shape"));
        }
        let mut node = Node::new(kind, owner, Box::new(path.clone()), arrival.clone(), premises.clone());
        node.widened_by = self.is_in_lockstep.then(Vec::new);
        node.forgotten = self.writes.get(&arrival.shape).cloned().unwrap_or_default();
        self.pending.insert(self.nodes.len());
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }
}
