//! What the interpreter keeps for a whole job, outside its states.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Mode, ObjId, Step, Stop, Stubs, Value};
use crate::intent::Intent;
use crate::job::{Assumptions, Property};
use crate::program::{ClassId, LinkError, Linked, MethodId, Program};
use crate::term::Term;

/// The classes and members that the interpreter itself relies on.
#[derive(Clone, Copy)]
pub struct Known {
    pub string: ClassId,
    pub class: ClassId,
    pub object: ClassId,
    pub bytes: ClassId,
    pub throwable: ClassId,
    pub assertion_error: ClassId,
    pub runtime_exception: ClassId,
    /// The slot of `String.value`.
    pub string_value: usize,
    pub string_coder: usize,
    /// `AbstractStringBuilder`, and the slots of its `value` and `count`.
    pub builder: ClassId,
    pub builder_value: usize,
    pub builder_count: usize,
    pub initialise: MethodId,
}

impl Known {
    pub fn find(program: &Program) -> Linked<Self> {
        let missing = |name: &str| Box::new(LinkError::Unsupported(format!("this JDK has no {name}")));
        let string = program.load("java/lang/String")?;
        let builder = program.load("java/lang/AbstractStringBuilder")?;
        let slot = |class, name: &str| {
            program.find_field(class, &|field| field.name == name).map(|field| field.slot as usize).ok_or(missing(name))
        };
        let classes = program.class(program.load("cupper/models/Classes")?);
        Ok(Self {
            string,
            class: program.load("java/lang/Class")?,
            object: program.load("java/lang/Object")?,
            bytes: program.load("[B")?,
            throwable: program.load("java/lang/Throwable")?,
            assertion_error: program.load("java/lang/AssertionError")?,
            runtime_exception: program.load("java/lang/RuntimeException")?,
            string_value: slot(string, "value")?,
            string_coder: slot(string, "coder")?,
            builder,
            builder_value: slot(builder, "value")?,
            builder_count: slot(builder, "count")?,
            initialise: classes.method("initialise", "(I)V").ok_or(missing("initialise"))?.id,
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fixed {
    /// A string literal; its array has the next id.
    Literal(Arc<[u16]>),
    Mirror(ClassId),
    Statics(ClassId),
    /// A box that the JDK caches.
    Box(ClassId, i8),
}

/// Hands out the ids that are the same in every state.
#[derive(Clone, Default)]
pub struct FixedIds(FxHashMap<Fixed, ObjId>);

impl FixedIds {
    pub fn get(&self, what: &Fixed) -> Option<ObjId> {
        self.0.get(what).copied()
    }

    pub fn id(&mut self, what: Fixed) -> Step<ObjId> {
        let next = ObjId(2 * (self.0.len() as u32 + 1));
        let id = *self.0.entry(what).or_insert(next);
        if id < ObjId::FIRST_DYNAMIC { Ok(id) } else { Err(Stop::unsupported("more than 32,000 classes and literals")) }
    }
}

/// References with guards that exclude each other and together always hold.
pub type Alternatives = Arc<[(Term, ObjId)]>;

const SELECTIONS: usize = 512;

pub struct Session {
    pub known: Known,
    pub property: Property,
    pub intent: Intent,
    pub stubs: Option<Stubs>,
    /// Whether the environment, system properties and files are inputs.
    pub open_world: bool,
    /// The package of the entry's client, if that has access to more than what is public.
    pub client_package: Option<String>,
    pub fixed: FixedIds,
    pub mode: Mode,
    /// What a safe verdict will rest on.
    pub assumptions: Assumptions,
    pub instructions: u64,
    /// Absent while the JDK boots, and in the machine that it holds itself.
    pub(super) concrete: Option<Arc<super::models::Concrete>>,
    /// Which parts of the library its start state has initialised.
    pub(super) parts: usize,
    /// Whether some state has called a method that has a summary.
    pub met_summary: bool,
    pub coverage: Option<Box<super::RunCoverage>>,
    pub probe: Option<Box<super::Probe>>,
    pub turn: super::threads::Turn,
    alternatives: Vec<Alternatives>,
    /// Recent virtual calls: the receiver's class, the method named and the method selected.
    selections: Vec<Option<(ClassId, MethodId, MethodId)>>,
}

impl Session {
    pub(super) fn new(known: Known, fixed: FixedIds, property: Property) -> Self {
        Self {
            known,
            property,
            fixed,
            intent: Intent::default(),
            stubs: None,
            open_world: false,
            client_package: None,
            mode: Mode::default(),
            assumptions: Assumptions::new(),
            instructions: 0,
            concrete: None,
            parts: 0,
            met_summary: false,
            coverage: None,
            probe: None,
            turn: Default::default(),
            alternatives: Vec::new(),
            selections: vec![None; SELECTIONS],
        }
    }

    /// For a model that tells the program about its callers.
    pub fn need_whole_stack(&self) -> Step<()> {
        if let Mode::Proof { whole_stack: false, .. } = self.mode {
            Err(Stop::unsupported("a summary of a method that looks at its callers"))
        } else {
            Ok(())
        }
    }

    pub fn alternatives(&self, index: u32) -> &Alternatives {
        &self.alternatives[index as usize]
    }

    pub fn either(&mut self, alternatives: Alternatives) -> Value {
        if let [(_, only)] = *alternatives {
            return Value::Ref(only);
        }
        self.alternatives.push(alternatives);
        Value::Either(self.alternatives.len() as u32 - 1)
    }

    /// The objects that a value may refer to, null included.
    pub fn for_each_object(&self, value: Value, mut visit: impl FnMut(ObjId)) {
        match value {
            Value::Ref(id) => visit(id),
            Value::Either(index) => self.alternatives(index).iter().for_each(|alternative| visit(alternative.1)),
            _ => {}
        }
    }

    #[inline]
    pub fn select(&mut self, program: &Program, receiver: ClassId, named: MethodId) -> Linked<MethodId> {
        let index = (receiver.0 as usize * 61 + named.class.0 as usize * 17 + named.index as usize) % SELECTIONS;
        match self.selections[index] {
            Some((class, method, selected)) if class == receiver && method == named => Ok(selected),
            _ => {
                let selected = program.select(receiver, named)?;
                self.selections[index] = Some((receiver, named, selected));
                Ok(selected)
            }
        }
    }
}
