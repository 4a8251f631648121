//! What the initialisation of a class may do, judged by the code that it can reach.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Usage, is_virtual, memoised};
use crate::program::descriptor::Storage;
use crate::program::ir::{Call, Dispatch, Insn};
use crate::program::{ClassId, Field, FieldId, Flags, MethodId};

const MOST_METHODS: usize = 250;

#[derive(Default)]
pub struct Initialiser {
    /// Whether it may reach objects or static fields that were there before it began.
    pub meddles: bool,
    /// Whether it may throw an `AssertionError`.
    pub asserts: bool,
    /// The static fields of the class that are used during it, by other code than the class's initialiser itself.
    pub read_elsewhere: FxHashSet<FieldId>,
}

struct Reach<'u, 'p> {
    usage: &'u Usage<'p>,
    class: ClassId,
    /// Those before `scanned` have been read.
    methods: Vec<MethodId>,
    scanned: usize,
    initialised: FxHashSet<ClassId>,
    instantiated: Vec<ClassId>,
    called: FxHashSet<&'p str>,
    /// Whether the JDK has been handed an object, on which it may then call the methods that it declares.
    calls_back: bool,
    found: Initialiser,
}

impl Usage<'_> {
    /// `None` if it may do anything.
    pub fn initialiser(&self, class: ClassId) -> Option<Rc<Initialiser>> {
        memoised(&self.initialisers, class, || {
            let (methods, scanned, initialised, instantiated, called, calls_back, found) = Default::default();
            let mut reach =
                Reach { usage: self, class, methods, scanned, initialised, instantiated, called, calls_back, found };
            reach.initialise(class);
            while let Some(&method) = reach.methods.get(reach.scanned) {
                reach.scanned += 1;
                (reach.scanned <= MOST_METHODS).then(|| reach.scan(method))??;
                if reach.scanned == reach.methods.len() {
                    reach.add_virtual_methods();
                }
            }
            Some(Rc::new(reach.found))
        })
    }
}

impl<'p> Reach<'_, 'p> {
    fn add(&mut self, method: MethodId) {
        if method.class.is_user() && !self.methods.contains(&method) {
            self.methods.push(method);
        }
    }

    fn initialise(&mut self, class: ClassId) {
        let program = self.usage.program;
        if class.is_user() && self.initialised.insert(class) {
            program.initialised_before(class).into_iter().for_each(|parent| self.initialise(parent));
            program.class(class).initialiser().into_iter().for_each(|initialiser| self.add(initialiser.id));
        }
    }

    fn add_virtual_methods(&mut self) {
        let program = self.usage.program;
        for class in self.instantiated.clone() {
            let mut types: Vec<_> =
                program.class(class).supertypes.iter().map(|&parent| program.class(parent)).collect();
            types.sort_by_key(|parent| &parent.name);
            for method in types.iter().flat_map(|parent| &parent.methods).filter(|method| is_virtual(method)) {
                self.usage.spend(1);
                if self.called.contains(method.name.as_str()) || self.calls_back && !method.id.class.is_user() {
                    program.select(class, method.id).into_iter().for_each(|selected| self.add(selected));
                }
            }
        }
    }

    fn scan(&mut self, method: MethodId) -> Option<()> {
        let (program, code) = (self.usage.program, self.usage.code(method)?);
        self.usage.spend(code.insns.len());
        for insn in &code.insns {
            match insn {
                Insn::New { class, .. } => {
                    let class = program.resolve_class(method.class, class).ok()?;
                    self.found.asserts |= program.is_subtype(class, program.load("java/lang/AssertionError").ok()?);
                    self.initialise(class);
                    self.instantiated.extend((class.is_user() && !self.instantiated.contains(&class)).then_some(class));
                }
                Insn::GetStatic { field, .. } | Insn::PutStatic { field, .. } => {
                    let field = program.field(program.resolve_field(method.class, field).ok()?.0);
                    self.use_static(method, field);
                }
                Insn::Invoke(call) => self.call(call, program.resolve_call(method.class, call).ok()?)?,
                Insn::Unsupported(_) => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn use_static(&mut self, user: MethodId, field: &Field) {
        let (program, owner) = (self.usage.program, field.id.class);
        let is_own_initialiser = user.class == owner && program.method(user).name == "<clinit>";
        if owner == self.class && !is_own_initialiser {
            self.found.read_elsewhere.insert(field.id);
        }
        if owner.is_user() && owner != self.class && !is_own_initialiser && !program.class(owner).hidden {
            let is_constant = field.flags.has(Flags::ENUM) || field.name == "$VALUES";
            let is_immutable = |field: &Field| {
                field.is_static()
                    || field.flags.has(Flags::FINAL)
                        && (field.storage != Storage::Ref || field.descriptor == "Ljava/lang/String;")
            };
            self.found.meddles |= !(is_constant && program.class(owner).fields.iter().all(is_immutable));
        }
        self.initialise(owner);
    }

    fn call(&mut self, call: &'p Call, callee: MethodId) -> Option<()> {
        let (program, class) = (self.usage.program, self.usage.program.class(callee.class));
        if call.dispatch == Dispatch::Static {
            self.initialise(callee.class);
        }
        if call.dispatch == Dispatch::Virtual && is_virtual(program.method(callee)) {
            self.called.insert(&call.name);
        } else {
            self.add(callee);
        }
        if !callee.class.is_user() {
            let by_name = class.package().starts_with("java/lang/reflect")
                || matches!(call.name.as_str(), "forName" | "newInstance" | "load");
            (!by_name || class.name == "java/lang/reflect/Array").then_some(())?;
            let is_object = |ty: &&str| Storage::of(ty) == Storage::Ref && *ty != "Ljava/lang/String;";
            let is_inherited = call.dispatch == Dispatch::Virtual && !class.flags.has(Flags::FINAL);
            self.calls_back |= call.name != "requireNonNull"
                && (is_inherited && call.name != "clone" && call.name != "ordinal"
                    || program.method(callee).signature().parameters.iter().any(is_object));
        }
        Some(())
    }
}
