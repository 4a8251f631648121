//! Proves `thread-safe` for any number of threads and calls: the class has no mutable state, or each call touches that
//! in one critical section of one lock. The calls then take effect in the order of their sections.
//!
//! It follows each method with what kind of thing each register holds, and declines whatever it does not know.

mod calls;
mod flow;

use rustc_hash::FxHashMap;

use crate::job::{Assumption, Assumptions, Proof, ProofMethod, Work};
use crate::program::{Class, FieldId, Flags, Method, Program};
use crate::strategy::{Context, Progress, Strategy};

/// Why there is no proof.
type Declined = &'static str;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    /// A primitive, null, or an object of the JDK that cannot change.
    Value,
    /// An object of a client's, which is only passed on.
    Opaque,
    /// The object that is called, or another of its class.
    This,
    /// What this call has made, and no other thread can reach.
    Fresh,
    NewLock,
    /// What a final field holds that was made for it and has no state but a monitor's or a lock's.
    Lock(FieldId),
    /// Mutable state that belongs to the object, or a view of it.
    Owned,
    /// The entries of an owned map, which even a copy would share.
    Entries,
    /// One of several kinds.
    Unknown,
}

impl Kind {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Value, kind) | (kind, Self::Value) => kind,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    Before,
    /// How often the lock has been taken.
    Inside(u8),
    After,
    /// No other thread has the object yet.
    Constructing,
}

struct Prover<'p> {
    program: &'p Program,
    class: &'p Class,
    /// What each field has been given so far.
    fields: FxHashMap<FieldId, Kind>,
    /// `This`, or the `Lock` of a field.
    lock: Option<Kind>,
    /// Whether a call uses other objects of the class, whose lock would be another.
    uses_others: bool,
    assumptions: Assumptions,
}

pub struct Confinement;

impl Strategy for Confinement {
    fn work(&mut self, cx: &mut Context, _: Work) -> Progress {
        let program = &cx.machine.program;
        match prove(program, program.class(cx.entry.target.class)) {
            Ok(assumptions) => {
                cx.machine.session.assumptions.extend(assumptions);
                Progress::Proved {
                    proof: Proof { method: ProofMethod::Confinement, invariants: Vec::new() },
                    may_return: true,
                }
            }
            Err(why) => {
                tracing::debug!(entry = cx.entry.name, "its state is not confined: {why}");
                Progress::Exhausted
            }
        }
    }
}

fn prove(program: &Program, class: &Class) -> Result<Assumptions, Declined> {
    let (own, jdks): (Vec<_>, Vec<_>) = program.lineage(class.id).partition(|it| it.id.is_user());
    if jdks.iter().any(|it| !["java/lang/Object", "java/lang/Record"].contains(&&*it.name))
        || class.flags.has(Flags::ABSTRACT)
    {
        return Err("it is abstract, or extends a class of the JDK");
    }
    if program.subtypes(class).iter().any(|it| it.id != class.id) {
        return Err("it has subclasses");
    }
    let fields = || own.iter().flat_map(|it| &it.fields).filter(|field| !field.is_static());
    let is_open = |flags: Flags| !flags.has(Flags::PRIVATE) || own.iter().any(|it| has_nestmates(it));
    let mut prover = Prover {
        program,
        class,
        fields: FxHashMap::default(),
        lock: None,
        uses_others: false,
        assumptions: Assumptions::new(),
    };
    let methods = class.supertypes.iter().filter(|it| it.is_user()).flat_map(|&it| &program.class(it).methods);
    let is_entry = |it: &&Method| it.has_code() && it.name != "<clinit>" && (is_open(it.flags) || it.name == "<init>");
    let mut methods: Vec<_> = methods.filter(is_entry).collect();
    methods.sort_by_key(|it| it.name != "<init>");
    // What a field holds is known only once every store has been seen.
    loop {
        let before = prover.fields.clone();
        methods.iter().try_for_each(|method| prover.check_entry(method))?;
        if prover.fields == before {
            break;
        }
    }
    let is_constant = |field: &crate::program::Field| {
        field.flags.has(Flags::FINAL) && matches!(prover.fields.get(&field.id), None | Some(Kind::Value | Kind::Opaque))
    };
    if fields().any(|field| is_open(field.flags) && !is_constant(field)) {
        return Err("other code can reach its mutable state");
    }
    if prover.uses_others && prover.lock.is_some() {
        return Err("a call uses two objects of the class");
    }
    prover.assumptions.extend((!class.flags.has(Flags::FINAL)).then_some(Assumption::NoOtherSubclasses));
    prover.assumptions.insert(Assumption::NoReflectiveWrites);
    Ok(prover.assumptions)
}

/// They can use its private members.
fn has_nestmates(class: &Class) -> bool {
    ["NestMembers", "NestHost"].into_iter().any(|name| class.file.attribute(name).is_some())
}
