//! What a field or parameter may hold, found by following each value back to where it is made or comes in.

use rustc_hash::FxHashSet;

use super::construction::Relation;
use super::kinds::Found;
use super::results::LibraryResult;
use super::sources::Source;
use super::{Container, Contents, Generic, Kind, Usage, is_virtual, memoised, stored_value};
use crate::program::ir::{Arg, Call, Check, Dispatch, Handler, Insn};
use crate::program::{ClassId, Field, FieldId, Flags, Method, MethodId, Site, descriptor};

/// How many values one question may follow.
const MOST_FOLLOWED: usize = 1200;
/// How many calls deep a result is followed with the arguments of those very calls.
const DEEPEST: usize = 5;
/// How many implementations of a method have their results followed.
const MOST_CALLEES: usize = 64;

/// A method, and the calls that lead to it where they are known; the last is its own.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Frame {
    method: MethodId,
    calls: Vec<Site>,
    /// A class that the receiver of the outermost of them is known to be an instance of.
    receiver: Option<ClassId>,
}

impl Frame {
    fn any(method: MethodId) -> Self {
        Self { method, calls: Vec::new(), receiver: None }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Local(Frame, Source),
    /// With a class that the object is known to be an instance of.
    Field(FieldId, Option<ClassId>),
}

/// Collects the values that reach some sites. Each node comes with whether null is ruled out between it and them, and
/// with the narrowest type that is declared on the way.
pub(super) struct Flow<'u, 'p> {
    usage: &'u Usage<'p>,
    pending: Vec<(Node, bool, Option<ClassId>)>,
    seen: FxHashSet<(Node, bool, Option<ClassId>)>,
    /// That type, for the node that is being followed.
    bound: Option<ClassId>,
    pub found: Found<'p>,
}

impl<'u, 'p> Flow<'u, 'p> {
    pub fn new(usage: &'u Usage<'p>) -> Self {
        Self { usage, pending: Vec::new(), seen: FxHashSet::default(), bound: None, found: Found::new(usage.program) }
    }

    pub fn add_operand(&mut self, site: Site, operand: Arg, tested: bool) {
        self.operand(&Frame::any(site.method), site.pc, operand, tested);
    }

    pub fn add_results(&mut self, method: MethodId, tested: bool) {
        self.results(&Frame::any(method), tested);
    }

    pub fn finish(mut self) -> Contents {
        let mut followed = 0;
        while let Some((node, tested, bound)) = self.pending.pop() {
            self.usage.spend(8);
            self.bound = bound;
            if self.found.has_all_of(bound) && (tested || self.found.null) {
                continue;
            }
            followed += 1;
            if followed > MOST_FOLLOWED || self.follow(node, tested).is_none() {
                self.unknown(tested);
            }
        }
        self.found.finish()
    }

    pub fn add(&mut self, kind: Kind) {
        self.found.add(kind, self.bound);
    }

    pub fn unknown(&mut self, tested: bool) {
        self.add(Kind::Unknown);
        self.found.null |= !tested;
    }

    /// The value that is being followed has passed a place of this type.
    fn confine(&mut self, ty: &str) {
        if let Ok(class) = self.usage.program.load(descriptor::class_name(ty)) {
            self.confine_to(class);
        }
    }

    fn confine_to(&mut self, class: ClassId) {
        let program = self.usage.program;
        if program.class(class).superclass.is_some() && self.bound.is_none_or(|bound| program.is_subtype(class, bound))
        {
            self.bound = Some(class);
        }
    }

    /// Nothing is known of the result of an instruction, but for a cast that it must pass.
    fn unknown_result(&mut self, site: Site, tested: bool) {
        self.usage.cast_after(site).into_iter().for_each(|class| self.confine_to(class));
        self.unknown(tested);
    }

    fn push(&mut self, node: Node, tested: bool) {
        if self.seen.insert((node.clone(), tested, self.bound)) {
            self.pending.push((node, tested, self.bound));
        }
    }

    fn operand(&mut self, frame: &Frame, pc: u32, operand: Arg, tested: bool) {
        let Some(sources) = self.usage.sources(frame.method) else { return self.unknown(tested) };
        for operand in sources.at(pc, operand) {
            self.push(Node::Local(frame.clone(), operand.source), tested || operand.tested);
        }
    }

    fn results(&mut self, frame: &Frame, tested: bool) {
        let Some(code) = self.usage.code(frame.method) else { return self.unknown(tested) };
        for (insn, pc) in code.insns.iter().zip(0..) {
            if let Insn::Return(Some(result)) = *insn {
                self.operand(frame, pc, result, tested);
            }
        }
    }

    /// `None` if the value may be anything.
    fn follow(&mut self, node: Node, tested: bool) -> Option<()> {
        match node {
            Node::Field(field, owner) => {
                let field = self.usage.program.field(field);
                self.confine(&field.descriptor);
                self.found.null |= !tested && !self.usage.is_injected(field) && self.usage.shows_default(field, owner);
                self.stored(field, owner, tested)?;
            }
            Node::Local(_, Source::Null) => self.found.null |= !tested,
            Node::Local(_, Source::Caught) => self.unknown(true),
            Node::Local(frame, Source::Parameter(index)) => self.parameter(frame, index, tested)?,
            Node::Local(frame, Source::Made(pc)) => self.made(&frame, pc, tested)?,
        }
        Some(())
    }

    fn stored(&mut self, field: &Field, owner: Option<ClassId>, tested: bool) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        for site in usage.writes(field)? {
            let insn = usage.instruction(site)?;
            let object = if let Insn::PutField { object, .. } = *insn { Some(object) } else { None };
            self.operand_for(site, object.zip(owner), stored_value(insn)?, tested);
        }
        if program.class(field.id.class).constant_value(field).is_some() {
            self.exact("java/lang/String")?;
        }
        let is_written = usage.client_writes(field) && usage.client_reaches(field.flags, field.id.class, owner);
        if is_written || usage.is_injected(field) {
            self.add(Kind::Given(Generic::of_field(program, field, None)?));
            self.found.null |= !tested && is_written && !usage.is_injected(field);
        }
        Some(())
    }

    /// Follows an operand, unless the instruction acts on an object that is no instance of the class that matters.
    fn operand_for(&mut self, site: Site, object: Option<(Arg, ClassId)>, operand: Arg, tested: bool) {
        let receiver = match object.map(|(object, class)| (self.usage.relation(site, object, class), class)) {
            Some((Relation::Other, _)) => return,
            Some((Relation::This, class)) => Some(class),
            _ => None,
        };
        self.operand(&Frame { receiver, ..Frame::any(site.method) }, site.pc, operand, tested);
    }

    fn exact(&mut self, class: &str) -> Option<()> {
        self.add(Kind::Exact(self.usage.program.load(class).ok()?));
        Some(())
    }

    fn parameter(&mut self, mut frame: Frame, index: usize, tested: bool) -> Option<()> {
        let (usage, method) = (self.usage, self.usage.program.method(frame.method));
        let declared = index.checked_sub(usize::from(!method.is_static()));
        let tested = tested || declared.is_none();
        if let Some(declared) = declared {
            self.confine(method.signature().parameters[declared]);
        }
        let argument = |site: Site, index: usize| match usage.instruction(site) {
            Some(Insn::Invoke(call)) => call.args.get(index).copied(),
            _ => None,
        };
        if let Some(call) = frame.calls.pop() {
            self.operand(&Frame { method: call.method, ..frame }, call.pc, argument(call, index)?, tested);
            return Some(());
        }
        let Some(declared) = declared else {
            self.add(Kind::Given(Generic::raw(
                frame.receiver.filter(|&it| usage.program.is_subtype(it, method.id.class)).unwrap_or(method.id.class),
            )));
            return Some(());
        };
        if usage.has_unseen_callers(method) {
            return None;
        }
        if usage.client_calls_on(method, frame.receiver) {
            self.add(Kind::Given(Generic::of_parameter(usage.program, method, declared)?));
            self.found.null |= !tested && usage.client_passes_null(method, declared);
        }
        for &call in usage.callers(method)?.iter() {
            let receiver = argument(call, 0).zip(frame.receiver);
            self.operand_for(call, receiver, argument(call, index)?, tested);
        }
        Some(())
    }

    fn made(&mut self, frame: &Frame, pc: u32, tested: bool) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        let site = Site { method: frame.method, pc };
        match usage.instruction(site)? {
            Insn::New { class, .. } | Insn::NewArray { class, .. } => {
                let class = program.resolve_class(frame.method.class, class).ok()?;
                let is_summarised = |container: Container| {
                    usage.constructor_at(site).is_some_and(|it| container.is_made_by(&it.descriptor))
                };
                match Container::of(&program.class(class).name) {
                    Some(container) if !is_summarised(container) => self.unknown(true),
                    _ => self.add(Kind::Exact(class)),
                }
            }
            Insn::Text { .. } => self.exact("java/lang/String")?,
            Insn::Mirror { .. } => self.exact("java/lang/Class")?,
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
                let field = program.field(program.resolve_field(frame.method.class, field).ok()?.0);
                self.confine(&field.descriptor);
                match field.id.class.is_user() {
                    true => self.push(Node::Field(field.id, None), tested),
                    false => self.unknown(tested || usage.is_library_constant(field)),
                }
            }
            Insn::Invoke(call) => self.result(frame, site, call, tested)?,
            _ => self.unknown_result(site, tested),
        }
        Some(())
    }

    fn result(&mut self, frame: &Frame, site: Site, call: &Call, tested: bool) -> Option<()> {
        let (usage, program) = (self.usage, self.usage.program);
        if let Some(lambda) = usage.lambda_at(site) {
            self.add(Kind::Exact(lambda));
            return Some(());
        }
        let named = program.method(program.resolve_call(frame.method.class, call).ok()?);
        self.confine(named.signature().result?);
        let callees = match named.id.class.is_user() {
            true if call.dispatch == Dispatch::Virtual => usage.overriders(named)?,
            true => vec![named.id],
            false => self.library_result(frame, site.pc, call, named, tested)?,
        };
        (callees.len() <= MOST_CALLEES).then_some(())?;
        for callee in callees.into_iter().map(|callee| program.method(callee)) {
            callee.id.class.is_user().then_some(())?;
            if callee.flags.has(Flags::ABSTRACT) {
                self.add(Kind::Given(Generic::of_result(program, callee, None)?));
                self.found.null |= !tested && usage.stranger_returns_null(callee);
            } else if frame.calls.len() < DEEPEST && frame.calls.iter().all(|&outer| outer != site) {
                let calls = frame.calls.iter().copied().chain([site]).collect();
                self.results(&Frame { method: callee.id, calls, ..*frame }, tested);
            } else {
                self.results(&Frame::any(callee.id), tested);
            }
        }
        Some(())
    }

    /// Adds what the JDK may return, and gives the program's methods that may run in its place.
    fn library_result(
        &mut self,
        frame: &Frame,
        pc: u32,
        call: &Call,
        callee: &Method,
        tested: bool,
    ) -> Option<Vec<MethodId>> {
        match self.usage.library_result(call, callee)? {
            LibraryResult::Exact(class) => self.exact(class)?,
            LibraryResult::LikeFirstArgument => self.operand(frame, pc, call.args[0], true),
            LibraryResult::NotNull => self.unknown_result(Site { method: frame.method, pc }, true),
            LibraryResult::View => {
                self.unknown(true);
                return self.usage.checked_overriders(callee);
            }
            LibraryResult::Any => self.unknown_result(Site { method: frame.method, pc }, tested),
        }
        Some(Vec::new())
    }
}

impl<'p> Usage<'p> {
    /// What a reference field may hold, at any time at which code may read it.
    pub fn field_contents(&self, field: &Field) -> Contents {
        self.contents_in(field, field.id.class)
    }

    /// The same, in an instance of the field's class or of a given subclass.
    pub fn contents_in(&self, field: &Field, owner: ClassId) -> Contents {
        let owner = Some(owner)
            .filter(|&it| it != field.id.class && !field.is_static() && self.program.is_subtype(it, field.id.class));
        memoised(&self.fields, (field.id, owner), || {
            let mut flow = Flow::new(self);
            flow.push(Node::Field(field.id, owner), false);
            flow.finish()
        })
    }

    /// Whether a static field is not null once its class has been initialised.
    pub fn is_set_by_initialiser(&self, field: &Field) -> bool {
        let mut flow = Flow::new(self);
        self.initialiser_assigns(field) && flow.stored(field, None, false).is_some() && !flow.finish().null
    }

    /// What the client or the program may pass for a reference parameter. The receiver has index zero.
    pub fn parameter_contents(&self, method: MethodId, index: usize) -> Contents {
        let mut flow = Flow::new(self);
        flow.push(Node::Local(Frame::any(method), Source::Parameter(index)), false);
        flow.finish()
    }

    /// What a method may return, whoever calls it.
    pub fn result_contents(&self, method: MethodId) -> Contents {
        let mut flow = Flow::new(self);
        flow.add_results(method, false);
        flow.finish()
    }

    pub fn client_passes_null(&self, method: &Method, index: usize) -> bool {
        self.client.passes_null || self.program.class(method.id.class).nullable_parameters(method)[index]
    }

    /// Whether a client's implementation of an abstract method may return null.
    pub fn stranger_returns_null(&self, method: &Method) -> bool {
        let inherited = |parent: &ClassId| {
            !parent.is_user() && self.program.class(*parent).methods.iter().any(|it| it.name == method.name)
        };
        let class = self.program.class(method.id.class);
        // The contract of the JDK's method may allow it, as that of `Map.get` does.
        let may_by_contract =
            class.supertypes.iter().any(inherited) && method.descriptor.ends_with("Ljava/lang/Object;");
        class.is_nullable(&method.attributes) || method.id.class.is_user() && may_by_contract
    }

    /// Whether a container fills the field of each instance before it is used. It does not if the program makes one.
    pub fn is_injected(&self, field: &Field) -> bool {
        let class = self.program.class(field.id.class);
        let mut classes = self.subtypes(class.id).iter().chain([&class.id]).map(|&it| self.program.class(it));
        let is_made = |constructor: &Method| {
            let callers = self.callers(constructor);
            let makes = |call: &Site| match (self.instruction(*call), self.sources(call.method)) {
                (Some(Insn::Invoke(made)), Some(sources)) => {
                    self.program.method(call.method).name != "<init>"
                        || !sources.must_be(call.pc, made.args[0], Source::Parameter(0))
                }
                _ => true,
            };
            self.has_unseen_callers(constructor) || callers.is_none_or(|callers| callers.iter().any(makes))
        };
        class.is_injected(&field.attributes)
            && !classes.any(|it| it.methods.iter().filter(|it| it.name == "<init>").any(is_made))
    }

    /// Whether a field is one of the JDK's constants, none of which is null.
    pub fn is_library_constant(&self, field: &Field) -> bool {
        [Flags::PUBLIC, Flags::STATIC, Flags::FINAL].into_iter().all(|flag| field.flags.has(flag))
    }

    /// The class to which the result of an instruction is cast before any other code can see it.
    fn cast_after(&self, site: Site) -> Option<ClassId> {
        let (code, next) = (self.code(site.method)?, site.pc + 1);
        let result = code.insns[site.pc as usize].dst()?;
        let Insn::Check(Check::Cast(object, class)) = code.insns.get(next as usize)? else { return None };
        let sees_it = |handler: &Handler| handler.dst != result && code.flow().is_live(handler.target, result);
        (*object == Arg::Reg(result) && !code.handlers_at(next).any(sees_it)).then_some(())?;
        self.program.resolve_class(site.method.class, class).ok()
    }

    /// The call that initialises the object of a `new`.
    pub(super) fn constructor_at(&self, site: Site) -> Option<&'p Call> {
        let sources = self.sources(site.method)?;
        sources.uses(Source::Made(site.pc)).find_map(|(pc, operand)| match self.instruction(Site { pc, ..site })? {
            Insn::Invoke(call) if call.name == "<init>" && call.args[0] == operand => Some(&**call),
            _ => None,
        })
    }

    /// The methods that a virtual call of one of the program's methods may run. An abstract one stands for a client's.
    pub fn overriders(&self, named: &Method) -> Option<Vec<MethodId>> {
        let mut found = vec![named.id];
        if is_virtual(named) {
            let lambdas = self
                .lambdas(named.id.class)
                .filter(|_| !named.id.class.is_user() || self.knows_subtypes(named.id.class))?;
            self.spend(self.subtypes(named.id.class).len());
            for &class in self.subtypes(named.id.class).iter().chain(lambdas.iter()) {
                // A class that declares the method abstract again leaves it to a client.
                let again = || self.program.find_method(class, &named.name, &named.descriptor).map(|it| it.id);
                found.extend(self.program.select(class, named.id).ok().or_else(again).filter(|it| !found.contains(it)));
            }
        }
        Some(found)
    }
}
