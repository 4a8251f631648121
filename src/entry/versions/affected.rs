//! Which methods a change can affect: those whose code differs, or that of a callee, or of a writer of what they read.
//!
//! Members are matched by name, over both versions at once, so a call stands for every method that it could run.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::entry::api::{Client, is_value};
use crate::entry::reach;
use crate::program::former::{AFFECTED, FORMER, unmoved};
use crate::program::ir::{Check, Dispatch, Insn};
use crate::program::{Class, ClassId, Field, Flags, Method, MethodId, Program, Shape, Type, descriptor};

/// Something through which one method's behaviour bears on another's.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Link {
    /// A class, and a name with its descriptor.
    Method(String, String),
    /// Any instance method of this name and descriptor.
    Virtual(String),
    Field(String, String),
    /// What is above a class, and whether it can be initialised.
    Class(String),
    /// The methods that are called on a class's instances out of sight, as by the JDK.
    Instances(String),
    /// Which classes are below which.
    Hierarchy,
    /// Code that no instruction names.
    Reflection,
    Resources,
}

#[derive(Default)]
struct Node {
    uses: Vec<Link>,
    /// What it affects, if it is affected.
    gives: Vec<Link>,
}

struct Graph<'p> {
    program: &'p Program,
    pending: Vec<&'p Class>,
    seen: FxHashSet<ClassId>,
    nodes: FxHashMap<MethodId, Node>,
    changed: Vec<Link>,
}

/// The resources that [`Program::affected_methods`] reads. `moved` are the old classes, by their new names.
pub fn notes<'a>(
    program: &Program,
    moved: impl Iterator<Item = &'a String>,
    resources_differ: bool,
) -> Vec<(String, Vec<u8>)> {
    let (pending, seen, nodes) = Default::default();
    let mut graph =
        Graph { program, pending, seen, nodes, changed: Vec::from_iter(resources_differ.then_some(Link::Resources)) };
    let names = moved.flat_map(|name| [name.clone(), format!("{FORMER}{name}")]).chain(program.files().own_classes());
    names.filter_map(|name| program.load(&name).ok()).for_each(|class| graph.meet(class));
    while let Some(class) = graph.pending.pop() {
        graph.add_class(class);
    }
    let mut lines: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for method in graph.affected().into_iter().map(|id| program.method(id)) {
        let class = program.class(method.id.class);
        if !class.is_former() && !class.hidden {
            lines.entry(&class.name).or_default().insert(signature(method) + "\n");
        }
    }
    lines.into_iter().map(|(class, lines)| (format!("{AFFECTED}{class}"), String::from_iter(lines).into())).collect()
}

fn signature(method: &Method) -> String {
    format!("{}{}", method.name, unmoved(&method.descriptor))
}

impl<'p> Graph<'p> {
    fn meet(&mut self, class: ClassId) {
        if class.is_user() && self.seen.insert(class) {
            self.pending.push(self.program.class(class));
        }
    }

    fn name(&self, class: ClassId) -> String {
        unmoved(&self.program.class(class).name)
    }

    fn add_class(&mut self, class: &'p Class) {
        let program = self.program;
        // What javac makes for a lambda is part of the instruction that makes it.
        let other = if class.hidden { Some(class) } else { program.counterpart(class.id) };
        let above = |class: &Class| -> BTreeSet<_> { class.supertypes.iter().map(|&it| self.name(it)).collect() };
        match other {
            Some(other) if above(other) == above(class) => {}
            _ => self
                .changed
                .extend([Link::Class(self.name(class.id))].into_iter().chain(other.map(|_| Link::Hierarchy))),
        }
        for field in &class.fields {
            let constant = |field: &Field| format!("{:?}", program.class(field.id.class).constant_value(field));
            if program.counterpart_of_field(field).is_none_or(|other| constant(other) != constant(field))
                && !class.hidden
            {
                self.changed.push(Link::Field(self.name(class.id), field.name.clone()));
            }
        }
        for method in &class.methods {
            let digest = |method: &Method| program.class(method.id.class).version_digest(method).ok();
            let is_own = |it: &&Method| other.is_some_and(|other| other.id == it.id.class);
            let same = || program.counterpart_of_method(method).filter(is_own).and_then(digest);
            let mut node = Node { uses: Vec::new(), gives: self.ways_in(class, method) };
            node.uses
                .extend(self.classes_above(class.id).chain([Link::Method(self.name(class.id), signature(method))]));
            node.uses.extend(self.given_to(method));
            let insns =
                method.has_code().then(|| program.code(method).ok()).flatten().into_iter().flat_map(|it| &it.insns);
            insns.for_each(|insn| _ = self.scan(method, insn, &mut node));
            if other.is_none_or(|other| other.id != class.id) && (digest(method).is_none() || same() != digest(method))
            {
                self.changed.extend(node.gives.iter().cloned().chain([Link::Reflection]));
            }
            self.nodes.insert(method.id, node);
        }
    }

    fn classes_above(&self, class: ClassId) -> impl Iterator<Item = Link> {
        self.program.class(class).supertypes.iter().filter(|it| it.is_user()).map(|&it| Link::Class(self.name(it)))
    }

    /// The program's classes in a type, its arguments too.
    fn classes_in(&self, ty: &Type) -> Vec<ClassId> {
        match ty {
            Type::Class(class, arguments) => {
                arguments.iter().flat_map(|it| self.classes_in(it)).chain(class.is_user().then_some(*class)).collect()
            }
            Type::Array(inner) | Type::Wildcard(Some(inner)) => self.classes_in(inner),
            _ => Vec::new(),
        }
    }

    /// A method may hand on to the JDK any object of these types, and ask an enum constant for its place.
    fn holding(&self, types: impl IntoIterator<Item = Type>) -> Vec<Link> {
        let classes = types.into_iter().flat_map(|ty| self.classes_in(&ty));
        classes.flat_map(|class| [Link::Instances(self.name(class)), Link::Class(self.name(class))]).collect()
    }

    fn given_to(&self, method: &Method) -> Vec<Link> {
        self.holding(self.program.method_type(method).into_iter().flat_map(|ty| ty.parameters))
    }

    fn ways_in(&self, class: &Class, method: &Method) -> Vec<Link> {
        let (program, mut links) = (self.program, vec![Link::Method(self.name(class.id), signature(method))]);
        let is_virtual = !method.is_static() && method.name != "<init>" && !method.flags.has(Flags::PRIVATE);
        links.extend(is_virtual.then(|| Link::Virtual(signature(method))));
        let mut above = class.supertypes.iter().filter(|it| !it.is_user());
        let is_called_back = above.any(|&it| program.class(it).method(&method.name, &method.descriptor).is_some());
        // A method of a class without a name has no job of its own, so it counts for whoever makes an instance.
        let is_out_of_sight = is_called_back || class.hidden || !Client::Anywhere.can_name(program, class);
        let own = class.supertypes.iter().filter(|it| it.is_user() && is_virtual && is_out_of_sight);
        links.extend(own.map(|&it| Link::Instances(self.name(it))));
        // Whether it fails, what it prints and the order of an enum's constants bear on every use of the class.
        links.extend((method.name == "<clinit>").then(|| Link::Class(self.name(class.id))));
        links
    }

    fn scan(&mut self, method: &Method, insn: &Insn, node: &mut Node) -> Option<()> {
        let (program, from) = (self.program, method.id.class);
        match insn {
            Insn::New { class, .. } => {
                let class = program.resolve_class(from, class).ok()?;
                self.meet(class);
                let above = program.class(class).supertypes.iter().filter(|it| it.is_user());
                node.uses.extend(above.map(|&it| Link::Instances(self.name(it))));
            }
            Insn::InstanceOf { .. } | Insn::Check(Check::Cast(..)) => node.uses.push(Link::Hierarchy),
            Insn::Invoke(call) => {
                let callee = program.method(program.resolve_call(from, call).ok()?);
                self.meet(callee.id.class);
                node.uses.push(Link::Method(self.name(callee.id.class), signature(callee)));
                node.uses.extend((call.dispatch == Dispatch::Virtual).then(|| Link::Virtual(signature(callee))));
                node.uses.extend(self.unseen_by(callee));
                let passes_receiver =
                    !method.is_static() && method.name != "<init>" && call.args.contains(&reach::THIS);
                node.uses.extend(
                    (passes_receiver && (!callee.id.class.is_user() || call.is_dynamic()))
                        .then(|| Link::Instances(self.name(from))),
                );
            }
            _ => {
                let field = program.field(program.resolve_field(from, insn.field()?).ok()?.0);
                let link =
                    field.id.class.is_user().then(|| Link::Field(self.name(field.id.class), field.name.clone()))?;
                let held = program.load(descriptor::class_name(&field.descriptor)).ok();
                // What a field of the program's own type holds is changed through that type's fields.
                let holds_contents = held.is_none_or(|it| !is_value(program.class(it)) && !self.is_own_class(it));
                let writes = insn.dst().is_none();
                node.gives.extend((writes || holds_contents && self.changes_contents(method)).then(|| link.clone()));
                node.uses.extend((!writes).then_some(link));
                node.uses.extend(self.holding(program.field_type(field).filter(|_| !writes)));
                self.meet(field.id.class);
            }
        }
        Some(())
    }

    fn is_own_class(&self, class: ClassId) -> bool {
        class.is_user() && self.program.class(class).shape == Shape::Object
    }

    /// Whether a method may store into an array or a collection, or hand one on.
    fn changes_contents(&self, method: &Method) -> bool {
        let may_change = |insn: &Insn| match insn {
            Insn::Store { .. } | Insn::PutField { .. } | Insn::PutStatic { .. } => true,
            Insn::Invoke(call) => call.dispatch != Dispatch::Static || call.descriptor.contains([';', '[']),
            Insn::Return(_) => method.descriptor.ends_with(';') || method.descriptor.contains(")["),
            _ => false,
        };
        self.program.code(method).map_or(true, |code| code.insns.iter().any(may_change))
    }

    fn unseen_by(&self, callee: &Method) -> Vec<Link> {
        let class = self.program.class(callee.id.class);
        let reads_resources = reach::reads_resources(class, callee).then_some(Link::Resources);
        let reflects = reach::reflects(self.program, class, callee).then_some(Link::Reflection);
        reads_resources.into_iter().chain(reflects).collect()
    }

    fn affected(mut self) -> FxHashSet<MethodId> {
        let mut users: FxHashMap<&Link, Vec<MethodId>> = FxHashMap::default();
        for (&method, node) in &self.nodes {
            node.uses.iter().for_each(|link| users.entry(link).or_default().push(method));
        }
        let mut affected = FxHashSet::default();
        while let Some(link) = self.changed.pop() {
            for method in users.remove(&link).into_iter().flatten().filter(|&it| affected.insert(it)) {
                self.changed.extend(self.nodes[&method].gives.iter().cloned());
            }
        }
        affected
    }
}
