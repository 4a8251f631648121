//! The register IR that the interpreter and every analysis read.
//!
//! Registers below a method's `max_locals` are the JVM's local variables, under the same numbers; a long or double
//! takes the first of its two. The rest are temporaries. Every implicit exception is an explicit [`Check`] before the
//! instruction that needs it, so apart from linking and class initialisation, only checks, calls and `Throw` throw.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::descriptor::Storage;
use super::fused::Fused;
use super::{ClassId, FieldId, Flow, Linked, MethodId};

pub type Pc = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Reg(Reg),
    Int(i32),
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int,
    Long,
    Float,
    Double,
    Ref,
}

impl Ty {
    /// How many JVM local variables or stack words it takes.
    pub fn words(self) -> u32 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Long(i64),
    Float(f32),
    Double(f64),
}

/// A shift takes an int distance, of which the low five or six bits count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

/// Its number has a bit for each order that it accepts, from the lowest: below, equal, above and unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Eq = 0b0010,
    Ne = 0b1101,
    Lt = 0b0001,
    Ge = 0b0110,
    Gt = 0b0100,
    Le = 0b0011,
}

impl Cond {
    #[inline]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let order = a.partial_cmp(&b).map_or(3, |order| order as i8 + 1);
        self as u8 >> order & 1 != 0
    }
}

#[derive(Debug)]
pub struct ClassRef {
    pub name: String,
    pub(super) resolved: OnceLock<Linked<ClassId>>,
}

impl ClassRef {
    pub fn new(name: impl Into<String>) -> Box<Self> {
        Box::new(Self { name: name.into(), resolved: OnceLock::new() })
    }
}

#[derive(Debug)]
pub struct FieldRef {
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub storage: Storage,
    pub is_static: bool,
    pub(super) resolved: OnceLock<Linked<(FieldId, u32)>>,
}

impl FieldRef {
    pub fn new(class: &str, name: &str, descriptor: &str, is_static: bool) -> Box<Self> {
        let (storage, resolved) = (Storage::of(descriptor), OnceLock::new());
        let (class, name, descriptor) = (class.into(), name.into(), descriptor.into());
        Box::new(Self { class, name, descriptor, storage, is_static, resolved })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// Initialises the callee's class first.
    Static,
    Special,
    /// `invokevirtual` or `invokeinterface`.
    Virtual,
}

/// An `invokedynamic` instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct CallSite {
    pub bootstrap: u16,
    /// The index of its method, and its offset there.
    pub method: u32,
    pub at: u32,
}

#[derive(Debug)]
pub struct Call {
    pub dispatch: Dispatch,
    pub class: String,
    pub name: String,
    pub descriptor: String,
    /// The receiver, if any, comes first.
    pub args: Vec<Arg>,
    pub dst: Option<Reg>,
    /// Whether it is javac's own null check, as before `value::method`, which is no part of the source.
    pub is_inserted_check: bool,
    /// An `invokedynamic` site is a static call of a method that is made when the site is resolved.
    pub(super) site: Option<CallSite>,
    pub(super) resolved: OnceLock<Linked<MethodId>>,
}

impl Call {
    /// Whether it is an `invokedynamic` site.
    pub fn is_dynamic(&self) -> bool {
        self.site.is_some()
    }

    pub fn new(dispatch: Dispatch, class: &str, name: &str, descriptor: &str, args: Vec<Arg>) -> Box<Self> {
        let (class, name, descriptor) = (class.into(), name.into(), descriptor.into());
        let resolved = OnceLock::new();
        Box::new(Self {
            dispatch,
            class,
            name,
            descriptor,
            args,
            dst: None,
            is_inserted_check: false,
            site: None,
            resolved,
        })
    }
}

#[derive(Debug)]
pub enum Check {
    /// `NullPointerException`.
    Null(Arg),
    /// `ArrayIndexOutOfBoundsException`; the array is not null.
    Bounds { array: Arg, index: Arg },
    /// `ArithmeticException`, for an int or long divisor.
    Zero(Ty, Arg),
    /// `NegativeArraySizeException`.
    Size(Arg),
    /// `ClassCastException`; null passes.
    Cast(Arg, Box<ClassRef>),
    /// `ArrayStoreException`; null passes.
    Store { array: Arg, value: Arg },
}

#[derive(Debug)]
pub struct Switch {
    /// Sorted by key.
    pub cases: Vec<(i32, Pc)>,
    pub default: Pc,
}

impl Switch {
    pub fn target(&self, key: i32) -> Pc {
        self.cases.binary_search_by_key(&key, |case| case.0).map_or(self.default, |index| self.cases[index].1)
    }
}

#[derive(Debug)]
pub enum Insn {
    Move {
        dst: Reg,
        src: Arg,
    },
    Number {
        dst: Reg,
        value: Number,
    },
    /// An interned string.
    Text {
        dst: Reg,
        units: Arc<[u16]>,
    },
    /// A `Class` object.
    Mirror {
        dst: Reg,
        class: Box<ClassRef>,
    },
    Neg {
        ty: Ty,
        dst: Reg,
        a: Arg,
    },
    /// A cast between numeric types; to byte, char and short it is from int.
    Convert {
        from: Ty,
        to: Storage,
        dst: Reg,
        a: Arg,
    },
    Binary {
        op: BinaryOp,
        ty: Ty,
        dst: Reg,
        a: Arg,
        b: Arg,
    },
    /// -1, 0 or 1; `unordered` if either is NaN.
    Compare {
        ty: Ty,
        dst: Reg,
        a: Arg,
        b: Arg,
        unordered: i8,
    },
    /// Jumps if `a cond b`; if either is NaN, jumps exactly if `unordered`.
    If {
        cond: Cond,
        ty: Ty,
        a: Arg,
        b: Arg,
        unordered: bool,
        target: Pc,
    },
    Goto(Pc),
    Switch(Arg, Box<Switch>),
    /// Does nothing. It begins each handler and each block with several ways in; every cycle passes a `looping` one.
    Meet {
        looping: bool,
    },
    Check(Check),
    /// Initialises the class first.
    New {
        dst: Reg,
        class: Box<ClassRef>,
    },
    /// `class` is the array's own; there is a length for each of its outer dimensions.
    NewArray {
        dst: Reg,
        class: Box<ClassRef>,
        lengths: Box<[Arg]>,
    },
    Length {
        dst: Reg,
        array: Arg,
    },
    /// `storage` is `Byte` for boolean arrays too.
    Load {
        storage: Storage,
        dst: Reg,
        array: Arg,
        index: Arg,
    },
    /// Narrows the value to the element type, as the field writes do to the field's.
    Store {
        storage: Storage,
        array: Arg,
        index: Arg,
        value: Arg,
    },
    GetField {
        dst: Reg,
        object: Arg,
        field: Box<FieldRef>,
    },
    PutField {
        object: Arg,
        value: Arg,
        field: Box<FieldRef>,
    },
    /// Initialises the field's class first, as `PutStatic` does.
    GetStatic {
        dst: Reg,
        field: Box<FieldRef>,
    },
    PutStatic {
        value: Arg,
        field: Box<FieldRef>,
    },
    InstanceOf {
        dst: Reg,
        object: Arg,
        class: Box<ClassRef>,
    },
    Monitor {
        enter: bool,
        object: Arg,
    },
    Invoke(Box<Call>),
    Return(Option<Arg>),
    Throw(Arg),
    /// Valid bytecode that Cupper has no semantics for.
    Unsupported(&'static str),
}

macro_rules! destination {
    ($insn:expr, $call:ident => $of_call:expr) => {
        match $insn {
            Insn::Move { dst, .. }
            | Insn::Number { dst, .. }
            | Insn::Text { dst, .. }
            | Insn::Mirror { dst, .. }
            | Insn::Neg { dst, .. }
            | Insn::Convert { dst, .. }
            | Insn::Binary { dst, .. }
            | Insn::Compare { dst, .. }
            | Insn::New { dst, .. }
            | Insn::NewArray { dst, .. }
            | Insn::Length { dst, .. }
            | Insn::Load { dst, .. }
            | Insn::GetField { dst, .. }
            | Insn::GetStatic { dst, .. }
            | Insn::InstanceOf { dst, .. } => Some(dst),
            Insn::Invoke($call) => $of_call,
            _ => None,
        }
    };
}

impl Insn {
    /// The register it writes, unless it throws.
    pub fn dst(&self) -> Option<Reg> {
        destination!(self, call => call.dst.as_ref()).copied()
    }

    pub(super) fn dst_mut(&mut self) -> Option<&mut Reg> {
        destination!(self, call => call.dst.as_mut())
    }

    pub fn for_each_use(&self, mut visit: impl FnMut(Reg)) {
        let args: &[Arg] = match self {
            Self::Move { src: a, .. }
            | Self::Neg { a, .. }
            | Self::Convert { a, .. }
            | Self::Switch(a, _)
            | Self::Check(Check::Null(a) | Check::Zero(_, a) | Check::Size(a) | Check::Cast(a, _))
            | Self::Length { array: a, .. }
            | Self::GetField { object: a, .. }
            | Self::PutStatic { value: a, .. }
            | Self::InstanceOf { object: a, .. }
            | Self::Monitor { object: a, .. }
            | Self::Return(Some(a))
            | Self::Throw(a) => &[*a],
            Self::Binary { a, b, .. }
            | Self::Compare { a, b, .. }
            | Self::If { a, b, .. }
            | Self::Check(Check::Bounds { array: a, index: b } | Check::Store { array: a, value: b })
            | Self::Load { array: a, index: b, .. }
            | Self::PutField { object: a, value: b, .. } => &[*a, *b],
            Self::Store { array, index, value, .. } => &[*array, *index, *value],
            Self::NewArray { lengths, .. } => lengths,
            Self::Invoke(call) => &call.args,
            _ => &[],
        };
        for arg in args {
            if let Arg::Reg(reg) = arg {
                visit(*reg);
            }
        }
    }

    /// The field that it reads or writes.
    pub fn field(&self) -> Option<&FieldRef> {
        match self {
            Self::GetField { field, .. }
            | Self::PutField { field, .. }
            | Self::GetStatic { field, .. }
            | Self::PutStatic { field, .. } => Some(field),
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Switch(..) | Self::Return(_) | Self::Throw(_) | Self::Unsupported(_))
    }

    /// Whether control may go to a handler, class initialisation included.
    pub fn may_throw(&self) -> bool {
        matches!(
            self,
            Self::Check(_)
                | Self::Invoke(_)
                | Self::Throw(_)
                | Self::New { .. }
                | Self::GetStatic { .. }
                | Self::PutStatic { .. }
        )
    }

    pub(super) fn for_each_target(&mut self, mut visit: impl FnMut(&mut Pc)) {
        match self {
            Self::If { target, .. } | Self::Goto(target) => visit(target),
            Self::Switch(_, switch) => {
                switch.cases.iter_mut().for_each(|case| visit(&mut case.1));
                visit(&mut switch.default);
            }
            _ => {}
        }
    }
}

#[derive(Debug)]
pub struct Handler {
    pub covers: Range<Pc>,
    /// `None` catches everything.
    pub class: Option<Box<ClassRef>>,
    pub target: Pc,
    /// Receives the throwable.
    pub dst: Reg,
}

/// An entry of the local variable table.
#[derive(Debug)]
pub struct Variable {
    pub scope: Range<Pc>,
    pub reg: Reg,
    pub name: String,
    pub descriptor: String,
}

#[derive(Debug, Default)]
pub struct Code {
    pub insns: Vec<Insn>,
    pub registers: u32,
    /// Where the arguments arrive, the receiver first.
    pub parameters: Vec<Reg>,
    /// In the order they are tried.
    pub handlers: Vec<Handler>,
    pub variables: Vec<Variable>,
    /// The first instruction of each source line, sorted.
    pub(super) lines: Vec<(Pc, u32)>,
    pub(super) flow: OnceLock<Flow>,
    pub(super) fused: OnceLock<Fused>,
}

impl Code {
    /// Zero without a line table.
    pub fn line(&self, pc: Pc) -> u32 {
        self.lines[..self.lines.partition_point(|line| line.0 <= pc)].last().map_or(0, |line| line.1)
    }

    /// Whether it calls a method of this name, or reads or writes a field of it.
    pub fn uses(&self, member: &str) -> bool {
        let calls = |insn: &Insn| matches!(insn, Insn::Invoke(call) if call.name == member);
        self.insns.iter().any(|insn| calls(insn) || insn.field().is_some_and(|field| field.name == member))
    }

    pub fn variable(&self, pc: Pc, reg: Reg) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.reg == reg && variable.scope.contains(&pc))
    }

    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.covers.contains(&pc))
    }

    /// Whether a `catch` clause does anything with its parameter.
    pub fn reads_caught(&self, handler: &Handler) -> bool {
        // A handler begins with a `Meet`, and then stores what it caught.
        let (pc, register) = match self.insns.get(handler.target as usize + 1) {
            Some(&Insn::Move { dst, src }) if src == Arg::Reg(handler.dst) => (handler.target + 2, dst),
            _ => (handler.target, handler.dst),
        };
        handler.class.is_some() && self.flow().is_live(pc, register)
    }

    /// Where control goes from `pc` when nothing is thrown.
    pub fn successors(&self, pc: Pc) -> impl Iterator<Item = Pc> {
        let insn = &self.insns[pc as usize];
        let (target, cases) = match insn {
            Insn::If { target, .. } | Insn::Goto(target) => (Some(*target), &[][..]),
            Insn::Switch(_, switch) => (Some(switch.default), &switch.cases[..]),
            _ => (None, &[][..]),
        };
        insn.falls_through().then_some(pc + 1).into_iter().chain(target).chain(cases.iter().map(|case| case.1))
    }

    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::of(self))
    }

    #[inline]
    pub fn fused(&self) -> &Fused {
        self.fused.get_or_init(|| Fused::of(self))
    }
}
