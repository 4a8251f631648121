//! What some methods may do, with all the program's code that they may call: which fields they read and write.
//!
//! A virtual call goes to the classes that the code instantiates (rapid type analysis). The JDK is not looked into.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::api::{is_logger, is_value};
use crate::program::descriptor;
use crate::program::ir::{Arg, Call, Check, Dispatch, Insn, Reg, Ty};
use crate::program::{Class, ClassId, Field, FieldId, Flags, Method, MethodId, Program};

/// How many methods one addition may scan.
const MOST_METHODS: usize = 300;
const MOST_METHODS_NEARBY: usize = 30;

pub const THIS: Arg = Arg::Reg(Reg(0));

/// The beginnings of the names of methods that by custom change nothing. It only steers the search.
const QUERIES: &str = "<init> apply charAt compare contains entrySet equals first forEach get has index is iterator \
    keySet last length peek size stream test to value";

/// The beginnings of the names of other methods that run code of the program which no instruction names.
const FINDING_CODE: [&str; 7] = [
    "java.io.ObjectInput",
    "java.io.ObjectOutput",
    "java.lang.Class.forName",
    "java.lang.Class.newInstance",
    "java.util.ResourceBundle",
    "java.util.ServiceLoader",
    "javax.xml.",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// All that may run, class initialisers and calls back from the JDK too.
    Whole,
    /// The first few methods that are called directly.
    Nearby,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Caller {
    Client,
    Initialiser(ClassId),
}

#[derive(Default)]
pub struct Effects {
    pub reads: BTreeSet<FieldId>,
    /// Leaving out what class initialisers write, and constructors to their own object.
    pub writes: BTreeSet<FieldId>,
    /// The static fields that the initialiser of another class reads.
    pub read_by_initialisers: BTreeSet<FieldId>,
    pub writes_arrays: bool,
    pub stores_references: bool,
    pub compares_references: bool,
    /// Whether the JDK gets an object that it might change, compare or call.
    pub passes_objects: bool,
    /// The classes without code here on which a method is called that may change its receiver.
    pub changed: BTreeSet<ClassId>,
    /// The classes that it tests objects for, in the order that they were met.
    pub tested: Vec<ClassId>,
    pub instantiated: Vec<ClassId>,
    /// The methods that virtual calls name.
    pub virtual_calls: Vec<MethodId>,
    /// The methods outside the program that it calls.
    pub external_calls: BTreeSet<MethodId>,
    /// Whether code may run that was not scanned.
    pub is_partial: bool,
    /// Whether it may reach code or fields by reflection, which were then not scanned either.
    pub reflects: bool,
}

impl Effects {
    /// The program's own fields among `reads`, in an order that does not depend on which class was loaded first.
    pub fn own_reads<'p>(&self, program: &'p Program) -> Vec<&'p Field> {
        let own = self.reads.iter().filter(|field| field.class.is_user());
        let mut fields: Vec<_> = own.map(|&id| program.field(id)).collect();
        fields.sort_by_key(|field| &program.class(field.id.class).name);
        fields
    }
}

pub struct Reach<'p> {
    program: &'p Program,
    extent: Extent,
    seen: FxHashSet<(MethodId, bool)>,
    pending: VecDeque<(MethodId, Caller)>,
    calls_back: bool,
    /// Whether the client's calls are made in both versions of the program.
    is_paired: bool,
    pub effects: Effects,
}

impl<'p> Reach<'p> {
    pub fn new(program: &'p Program, extent: Extent) -> Self {
        let (seen, pending, effects) = Default::default();
        Self { program, extent, seen, pending, calls_back: false, is_paired: false, effects }
    }

    pub fn of_both(program: &'p Program, extent: Extent) -> Self {
        Self { is_paired: true, ..Self::new(program, extent) }
    }

    /// Adds a call of a method by the client, and scans what follows from it.
    pub fn add_call(&mut self, method: &Method) {
        self.add_one_call(method);
        let other = self.is_paired.then(|| self.program.counterpart_of_method(method)).flatten();
        other.inspect(|other| self.add_one_call(other));
    }

    fn add_one_call(&mut self, method: &Method) {
        self.initialise(method.id.class);
        self.enter(method.id, Caller::Client);
        match &*method.name {
            "<init>" => self.add_instance(method.id.class),
            _ if !method.is_static() => self.dispatch(method.id),
            _ => {}
        }
        self.run();
    }

    /// Adds the client's read of a static field.
    pub fn add_constant(&mut self, field: FieldId) {
        let other = self.is_paired.then(|| self.program.counterpart_of_field(self.program.field(field))).flatten();
        for field in [field].into_iter().chain(other.map(|other| other.id)) {
            self.effects.reads.insert(field);
            self.initialise(field.class);
            self.run();
        }
    }

    pub fn add_instance(&mut self, class: ClassId) {
        if !class.is_user() || self.effects.instantiated.contains(&class) {
            return;
        }
        self.effects.instantiated.push(class);
        for called in self.effects.virtual_calls.clone() {
            self.select(class, called);
        }
        if self.calls_back || self.program.class(class).hidden {
            self.call_back(class);
        }
    }

    fn run(&mut self) {
        for _ in 0..if self.extent == Extent::Whole { MOST_METHODS } else { MOST_METHODS_NEARBY } {
            let Some((method, caller)) = self.pending.pop_front() else { return };
            // What cannot be linked ends a run that gets there, and so has no effects.
            let Ok(code) = self.program.code(self.program.method(method)) else { continue };
            code.insns.iter().for_each(|insn| _ = self.scan(self.program.method(method), insn, caller));
        }
        if !self.pending.is_empty() {
            // Nothing is covered from here on, so what is left only has to steer the search.
            (self.effects.is_partial, self.extent) = (true, Extent::Nearby);
            self.pending
                .drain(..)
                .for_each(|(method, caller)| _ = self.seen.remove(&(method, caller == Caller::Client)));
        }
    }

    fn enter(&mut self, method: MethodId, caller: Caller) {
        let has_code = method.class.is_user() && self.program.method(method).has_code();
        if has_code && self.seen.insert((method, caller == Caller::Client)) {
            self.pending.push_back((method, caller));
        }
    }

    fn initialise(&mut self, class: ClassId) {
        let program = self.program;
        for &class in program.class(class).supertypes.iter().filter(|class| class.is_user()) {
            if let Some(initialiser) = program.class(class).initialiser().filter(|_| self.extent == Extent::Whole) {
                self.enter(initialiser.id, Caller::Initialiser(class));
            }
        }
    }

    fn dispatch(&mut self, called: MethodId) {
        if !self.effects.virtual_calls.contains(&called) {
            self.effects.virtual_calls.push(called);
            self.effects.instantiated.clone().into_iter().for_each(|class| self.select(class, called));
        }
    }

    fn select(&mut self, class: ClassId, called: MethodId) {
        if self.program.is_subtype(class, called.class)
            && let Ok(selected) = self.program.select(class, called)
        {
            self.enter(selected, Caller::Client);
        }
    }

    /// Adds the methods that the JDK can call on an instance.
    fn call_back(&mut self, class: ClassId) {
        let program = self.program;
        let above = program.class(class).supertypes.iter().filter(|it| !it.is_user());
        for method in above.flat_map(|&it| &program.class(it).methods).filter(|it| !it.is_static()) {
            self.select(class, method.id);
        }
    }

    fn scan(&mut self, method: &Method, insn: &Insn, caller: Caller) -> Option<()> {
        let (program, from, counts) = (self.program, method.id.class, caller == Caller::Client);
        match insn {
            Insn::GetField { field, .. } => _ = self.effects.reads.insert(program.resolve_field(from, field).ok()?.0),
            Insn::GetStatic { field, .. } => {
                let field = program.resolve_field(from, field).ok()?.0;
                self.effects.reads.insert(field);
                if !counts && caller != Caller::Initialiser(field.class) {
                    self.effects.read_by_initialisers.insert(field);
                }
                self.initialise(field.class);
            }
            Insn::PutField { object: THIS, .. } if method.name == "<init>" => {}
            Insn::PutField { field, .. } | Insn::PutStatic { field, .. } => {
                let field = program.resolve_field(from, field).ok()?.0;
                self.effects.writes.extend((counts && !program.class(from).hidden).then_some(field));
                self.initialise(field.class);
            }
            Insn::Store { .. } => self.effects.writes_arrays |= counts,
            Insn::Check(Check::Store { .. }) => self.effects.stores_references |= counts,
            Insn::If { ty: Ty::Ref, a: Arg::Reg(_), b: Arg::Reg(_), .. } => self.effects.compares_references |= counts,
            Insn::InstanceOf { class, .. } if counts => {
                self.effects.tested.push(program.resolve_class(from, class).ok()?)
            }
            Insn::New { class, .. } => {
                let class = program.resolve_class(from, class).ok()?;
                self.initialise(class);
                self.add_instance(class);
            }
            Insn::Invoke(call) => self.call(from, call, program.resolve_call(from, call).ok()?, caller),
            _ => {}
        }
        Some(())
    }

    fn call(&mut self, from: ClassId, call: &Call, callee: MethodId, caller: Caller) {
        let (class, method) = (self.program.class(callee.class), self.program.method(callee));
        if is_logger(class) && !is_logger(self.program.class(from)) {
            return self.call_library(class, method, caller);
        }
        self.enter(callee, caller);
        match call.dispatch {
            Dispatch::Static => self.initialise(callee.class),
            Dispatch::Virtual => self.dispatch(callee),
            Dispatch::Special => {}
        }
        let is_query = QUERIES.split(' ').any(|it| method.name.starts_with(it)) && !method.name.starts_with("getAnd");
        if caller == Caller::Client && !is_query && (!class.id.is_user() || method.flags.has(Flags::ABSTRACT)) {
            let first = method.signature().parameters.first().map(|it| self.program.load(descriptor::class_name(it)));
            self.effects.changed.extend(if method.is_static() { first.and_then(Result::ok) } else { Some(class.id) });
        }
        if !class.id.is_user() {
            self.call_library(class, method, caller);
        }
    }

    fn call_library(&mut self, class: &Class, method: &Method, caller: Caller) {
        self.effects.external_calls.insert(method.id);
        self.effects.reflects |= reflects(self.program, class, method);
        if !gets_objects(self.program, class, method) {
            return;
        }
        if caller == Caller::Client {
            self.effects.passes_objects = true;
            self.effects.writes_arrays |= matches!(&*method.name, "arraycopy" | "fill" | "sort" | "getChars");
            self.effects.stores_references |= method.name == "arraycopy";
        }
        if self.extent == Extent::Whole && !std::mem::replace(&mut self.calls_back, true) {
            self.effects.instantiated.clone().into_iter().for_each(|class| self.call_back(class));
        }
    }
}

/// Whether a method of the JDK may reach code or fields that no instruction names.
pub fn reflects(program: &Program, class: &Class, method: &Method) -> bool {
    let is_reflection = matches!(class.package(), "java/lang/reflect" | "java/lang/invoke" | "sun/misc");
    is_reflection && class.name != "java/lang/reflect/Array"
        || FINDING_CODE.iter().any(|start| program.describe(method.id).starts_with(start))
}

pub fn reads_resources(class: &Class, method: &Method) -> bool {
    !class.id.is_user() && method.name.contains("Resource")
        || matches!(&*class.name, "java/util/ResourceBundle" | "java/util/ServiceLoader")
}

/// Whether a method of the JDK can do more with its receiver and arguments than read them as values.
fn gets_objects(program: &Program, class: &Class, method: &Method) -> bool {
    if matches!(
        (&*class.name, &*method.name),
        ("java/lang/Object", "getClass") | ("java/util/Objects", "requireNonNull")
    ) {
        return false;
    }
    let is_value_type =
        |ty: &&str| program.load(descriptor::class_name(ty)).is_ok_and(|it| is_value(program.class(it)));
    // A subclass's instance gets to the JDK's code through its constructor.
    let is_made = method.name == "<init>"
        && (class.package() == "java/lang" || class.name.ends_with("Exception"))
        && !class.name.contains("Thread");
    let has_plain_receiver =
        method.is_static() || is_made || is_value(class) || class.name == "java/lang/StringBuilder";
    !has_plain_receiver || !method.signature().parameters.iter().all(is_value_type)
}
