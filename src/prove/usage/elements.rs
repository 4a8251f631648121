//! What the collection in a field may hold, and whether its object owns it.
//!
//! The walk visits every value that may be the same collection, or one that it copies from: backwards to where each
//! comes from, and forwards to all its uses. What any of them is given may be an element.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::contents::Flow;
use super::sources::Source;
use super::{Container, Contents, Generic, Kind, Part, Usage, memoised, stored_value};
use crate::program::ir::{Arg, Call, Dispatch, Insn};
use crate::program::{Field, FieldId, Method, MethodId, Site};

const MOST_VISITED: usize = 200;

/// The methods that change nothing, and keep no hold on their receiver.
const QUERIES: &str = "size isEmpty contains containsAll containsKey containsValue get getOrDefault getFirst getLast \
    indexOf lastIndexOf peek peekFirst peekLast element first last firstKey lastKey forEach toArray toString hashCode \
    equals getClass hasNext next forEachRemaining";
const REMOVALS: &str =
    "remove removeFirst removeLast removeIf removeAll retainAll poll pollFirst pollLast pop clear sort";
/// The methods whose last argument becomes an element.
const ADDITIONS: &str = "add addFirst addLast offer offerFirst offerLast push set";
/// The methods that return a view through which elements can be removed, but not added.
const VIEWS: &str = "iterator keySet values entrySet";
/// The JDK's methods that only read a collection that is their argument.
const READERS: &str = "<init> addAll putAll copyOf containsAll removeAll retainAll equals join valueOf append hashCode";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub struct Keeping {
    /// By [`Part`].
    pub elements: [Contents; 2],
    /// If each object has a collection of its own that only certain methods resize, those methods.
    pub resizers: Option<Vec<MethodId>>,
    /// Whether another reference may show the collection, as an unmodifiable view of it does.
    pub is_seen_elsewhere: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Local(MethodId, Source),
    Field(FieldId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// It may be the field's collection.
    Same,
    /// Its elements are copied into that.
    Copied,
}

struct Walk<'u, 'p> {
    usage: &'u Usage<'p>,
    field: &'p Field,
    pending: Vec<(Node, Role)>,
    seen: FxHashSet<(Node, Role)>,
    elements: [Flow<'u, 'p>; 2],
    is_owned: bool,
    is_seen_elsewhere: bool,
    resizers: Vec<MethodId>,
}

impl<'p> Usage<'p> {
    pub fn keeping(&self, field: &'p Field) -> Rc<Keeping> {
        memoised(&self.keepings, field.id, || {
            let (pending, seen, is_seen_elsewhere, resizers) = Default::default();
            let (elements, is_owned) = ([Flow::new(self), Flow::new(self)], !self.may_be_cloned(field));
            let mut walk = Walk { usage: self, field, pending, seen, elements, is_owned, is_seen_elsewhere, resizers };
            walk.push(Node::Field(field.id), Role::Same);
            walk.run();
            Rc::new(Keeping {
                elements: walk.elements.map(Flow::finish),
                resizers: walk.is_owned.then_some(walk.resizers),
                is_seen_elsewhere: walk.is_seen_elsewhere || !walk.is_owned,
            })
        })
    }

    /// A clone shares what its original's fields refer to.
    fn may_be_cloned(&self, field: &Field) -> bool {
        let Ok(cloneable) = self.program.load("java/lang/Cloneable") else { return true };
        let mut classes = self.subtypes(field.id.class).iter().chain([&field.id.class]);
        !field.is_static() && classes.any(|&class| self.program.is_subtype(class, cloneable))
    }

    /// Whether a static method only tests its first argument and returns it, as `requireNonNull` does.
    fn passes_on(&self, method: &Method) -> bool {
        if !method.id.class.is_user() {
            return self.program.describe(method.id) == "java.util.Objects.requireNonNull";
        }
        let (Some(code), Some(sources)) = (self.code(method.id), self.sources(method.id)) else { return false };
        let first = Source::Parameter(0);
        let returns_it = |(insn, pc): (&Insn, u32)| match *insn {
            Insn::Return(result) => result.is_some_and(|result| sources.must_be(pc, result, first)),
            _ => true,
        };
        let only_tests =
            |(pc, _)| matches!(code.insns[pc as usize], Insn::If { .. } | Insn::Move { .. } | Insn::Return(_));
        method.is_static() && code.insns.iter().zip(0..).all(returns_it) && sources.uses(first).all(only_tests)
    }
}

impl Walk<'_, '_> {
    fn run(&mut self) {
        while let Some((node, role)) = self.pending.pop() {
            self.usage.spend(16);
            let visited = match node {
                _ if self.seen.len() > MOST_VISITED => None,
                Node::Field(field) => self.field(field, role),
                Node::Local(method, source) => {
                    self.backwards(method, source, role).and_then(|()| self.forwards(method, source, role))
                }
            };
            if visited.is_none() {
                self.share(role);
                self.elements.iter_mut().for_each(|part| part.unknown(false));
            }
        }
    }

    fn push(&mut self, node: Node, role: Role) {
        if self.seen.insert((node, role)) {
            self.pending.push((node, role));
        }
    }

    fn operand(&mut self, site: Site, operand: Arg, role: Role) -> Option<()> {
        let sources = self.usage.sources(site.method)?;
        sources.at(site.pc, operand).iter().for_each(|it| self.push(Node::Local(site.method, it.source), role));
        Some(())
    }

    fn share(&mut self, role: Role) {
        self.is_owned &= role != Role::Same;
    }

    /// A client has the collection, as one of this type, and may add to it.
    fn hand_to_client(&mut self, ty: &Generic, role: Role) -> Option<()> {
        self.share(role);
        let program = self.usage.program;
        for part in Part::BOTH {
            let object = Generic::raw(program.load("java/lang/Object").ok()?);
            self.elements[part as usize].add(Kind::Given(part.type_in(program, ty).unwrap_or(object)));
        }
        Some(())
    }

    fn field(&mut self, id: FieldId, role: Role) -> Option<()> {
        let (usage, field) = (self.usage, self.usage.program.field(id));
        if id != self.field.id {
            self.share(role);
        }
        usage.writes(field)?;
        if usage.client_reads(field) || usage.is_injected(field) {
            self.hand_to_client(&Generic::of_field(usage.program, field, None)?, role)?;
        }
        // What a lambda captures and the components of a record are read by code that is made for a call site.
        (!usage.program.class(id.class).hidden).then_some(())?;
        for &site in usage.accesses(field)?.iter() {
            match stored_value(usage.instruction(site)?) {
                Some(value) => self.operand(site, value, role)?,
                None => self.push(Node::Local(site.method, Source::Made(site.pc)), role),
            }
        }
        Some(())
    }

    fn backwards(&mut self, method: MethodId, source: Source, role: Role) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        let pc = match source {
            Source::Null => return Some(()),
            Source::Caught => return None,
            Source::Parameter(index) => return self.callers_pass(program.method(method), index, role),
            Source::Made(pc) => pc,
        };
        let site = Site { method, pc };
        match usage.instruction(site)? {
            Insn::New { class, .. } => {
                let container = Container::of(&program.class(program.resolve_class(method.class, class).ok()?).name)?;
                container.is_made_by(&usage.constructor_at(site)?.descriptor).then_some(())
            }
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
                self.push(Node::Field(program.resolve_field(method.class, field).ok()?.0), role);
                Some(())
            }
            Insn::Invoke(call) => {
                self.share(role);
                self.returned_by(site, call, role)
            }
            _ => None,
        }
    }

    fn callers_pass(&mut self, method: &Method, index: usize, role: Role) -> Option<()> {
        let usage = self.usage;
        self.share(role);
        let declared =
            index.checked_sub(usize::from(!method.is_static())).filter(|_| !usage.has_unseen_callers(method))?;
        if usage.client_calls(method) {
            self.hand_to_client(&Generic::of_parameter(usage.program, method, declared)?, role)?;
        }
        usage.callers(method)?.iter().try_for_each(|&site| match usage.instruction(site)? {
            Insn::Invoke(call) => self.operand(site, call.args[index], role),
            _ => None,
        })
    }

    fn returned_by(&mut self, site: Site, call: &Call, role: Role) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        let callee = program.method(program.resolve_call(site.method.class, call).ok()?);
        if usage.passes_on(callee) {
            return self.operand(site, call.args[0], role);
        }
        if !callee.id.class.is_user() {
            Container::returned_by(&program.class(callee.id.class).name, &callee.name)?;
            if callee.name == "copyOf" {
                return self.operand(site, call.args[0], Role::Copied);
            }
            (!callee.descriptor.contains('[')).then_some(())?;
            let parts = if call.class == "java/util/Map" { 2 } else { 1 };
            for (index, &argument) in call.args.iter().enumerate() {
                self.elements[index % parts].add_operand(site, argument, true);
            }
            return Some(());
        }
        let callee = self.only_callee(call, callee)?;
        for (insn, pc) in usage.code(callee)?.insns.iter().zip(0..) {
            if let Insn::Return(Some(result)) = *insn {
                self.operand(Site { method: callee, pc }, result, role)?;
            }
        }
        Some(())
    }

    fn only_callee(&self, call: &Call, named: &Method) -> Option<MethodId> {
        let is_only = call.dispatch != Dispatch::Virtual || self.usage.overriders(named)?.len() == 1;
        (is_only && named.has_code()).then_some(named.id)
    }

    fn forwards(&mut self, method: MethodId, source: Source, role: Role) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        if source == Source::Null {
            return Some(());
        }
        let (code, sources) = (usage.code(method)?, usage.sources(method)?);
        let mut stores = 0;
        for (pc, operand) in sources.uses(source) {
            let site = Site { method, pc };
            match &code.insns[pc as usize] {
                Insn::Move { .. }
                | Insn::Check(_)
                | Insn::If { .. }
                | Insn::InstanceOf { .. }
                | Insn::Monitor { .. } => {}
                Insn::PutField { field, .. } | Insn::PutStatic { field, .. } => {
                    // Two objects would share a collection that is stored twice.
                    let is_new =
                        matches!(source, Source::Made(made) if matches!(code.insns[made as usize], Insn::New { .. }));
                    stores += 1;
                    if !is_new || stores > 1 || code.flow().innermost_loop(pc).is_some() {
                        self.share(role);
                    }
                    self.push(Node::Field(program.resolve_field(method.class, field).ok()?.0), role);
                }
                Insn::Return(_) => self.callers_receive(program.method(method), role)?,
                Insn::Invoke(call) => {
                    for (index, _) in call.args.iter().enumerate().filter(|(_, argument)| **argument == operand) {
                        self.passed(site, call, index, role)?;
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn callers_receive(&mut self, method: &Method, role: Role) -> Option<()> {
        let usage = self.usage;
        self.share(role);
        (!usage.has_unseen_callers(method)).then_some(())?;
        if usage.client_calls(method) {
            self.hand_to_client(&Generic::of_result(usage.program, method, None)?, role)?;
        }
        usage.callers(method)?.iter().for_each(|call| self.push(Node::Local(call.method, Source::Made(call.pc)), role));
        Some(())
    }

    fn passed(&mut self, site: Site, call: &Call, index: usize, role: Role) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        let callee = program.method(program.resolve_call(site.method.class, call).ok()?);
        if index == 0 && usage.passes_on(callee) {
            self.push(Node::Local(site.method, Source::Made(site.pc)), role);
        } else if callee.id.class.is_user() {
            self.share(role);
            let callee = self.only_callee(call, callee)?;
            self.push(Node::Local(callee, Source::Parameter(index)), role);
        } else if index == 0 && !callee.is_static() {
            self.received(site, call, role)?;
        } else if call.class == "java/util/Collections" && callee.name.starts_with("unmodifiable") {
            self.is_seen_elsewhere = true;
        } else {
            let is_copy = callee.name != "<init>" || Container::of(&call.class).is_some();
            (lists(READERS, &callee.name) && is_copy).then_some(())?;
        }
        Some(())
    }

    /// A call of one of the collection's own methods.
    fn received(&mut self, site: Site, call: &Call, role: Role) -> Option<()> {
        let (name, last) = (call.name.as_str(), *call.args.last()?);
        match name {
            _ if lists(QUERIES, name) => return Some(()),
            _ if lists(VIEWS, name) => return self.view(site, name, role),
            "stream" => {
                self.is_seen_elsewhere = true;
                return Some(());
            }
            _ if lists(REMOVALS, name) => {}
            _ if lists(ADDITIONS, name) => self.elements[0].add_operand(site, last, false),
            "<init>" if !call.descriptor.contains('L') => {}
            "<init>" | "addAll" | "putAll" => self.operand(site, last, Role::Copied)?,
            "put" | "putIfAbsent" | "replace" => {
                self.elements[0].add_operand(site, call.args[1], false);
                self.elements[1].add_operand(site, last, false);
            }
            // Where the function gives null, there is no entry.
            "merge" | "compute" | "computeIfAbsent" | "computeIfPresent" => {
                self.elements[0].add_operand(site, call.args[1], false);
                if name == "merge" {
                    self.elements[1].add_operand(site, call.args[2], true);
                }
                self.values_from(site, last)?;
            }
            _ => return None,
        }
        self.resizes(site.method, role);
        Some(())
    }

    fn resizes(&mut self, method: MethodId, role: Role) {
        if role == Role::Same && !self.resizers.contains(&method) {
            self.resizers.push(method);
        }
    }

    fn values_from(&mut self, site: Site, function: Arg) -> Option<()> {
        let usage = self.usage;
        for operand in usage.sources(site.method)?.at(site.pc, function) {
            let Source::Made(pc) = operand.source else { return None };
            let lambda = usage.program.class(usage.lambda_at(Site { pc, ..site })?);
            let bodies = lambda.methods.iter().filter(|method| !method.is_static());
            bodies.for_each(|body| self.elements[1].add_results(body.id, true));
        }
        Some(())
    }

    /// Follows the view that a call returns.
    fn view(&mut self, site: Site, name: &str, role: Role) -> Option<()> {
        let usage = self.usage;
        if name == "entrySet" {
            // An entry can be given a new value, by the program or by a client that it is shown to.
            (!usage.mentions("setValue")).then_some(())?;
            let ty = Generic::of_field(usage.program, self.field, None)?;
            self.elements[1].add(Kind::Given(Part::Values.type_in(usage.program, &ty)?));
        }
        for (pc, operand) in usage.sources(site.method)?.uses(Source::Made(site.pc)) {
            let used = Site { pc, ..site };
            match usage.instruction(used)? {
                Insn::Move { .. } | Insn::Check(_) => {}
                Insn::Invoke(call) if call.class.starts_with("java/") => {
                    let is_receiver = call.dispatch == Dispatch::Virtual && call.args[0] == operand;
                    match call.name.as_str() {
                        "iterator" if is_receiver && name != "iterator" => self.view(used, "iterator", role)?,
                        "stream" if is_receiver => self.is_seen_elsewhere = true,
                        query if is_receiver && lists(QUERIES, query) => {}
                        removal if is_receiver && lists(REMOVALS, removal) => self.resizes(site.method, role),
                        "<init>" if Container::of(&call.class).is_some() => {}
                        "copyOf" | "addAll" => {}
                        _ => self.share(role),
                    }
                }
                _ => self.share(role),
            }
        }
        Some(())
    }
}
