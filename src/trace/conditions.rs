//! Says in Java what a branch has found, by following how a frame's registers came by their values.

use rustc_hash::FxHashMap;

use crate::program::descriptor::{Signature, Storage};
use crate::program::ir::{Arg, BinaryOp, Call, Code, Cond, Dispatch, Insn, Reg};
use crate::strategy::values;
use crate::vm::{Frame, Value, Vm};

/// A longer expression is shown as its value.
const LONGEST: usize = 80;
/// What the branches test that javac adds for `assert`.
const OF_ASSERT: [&str; 2] = ["$assertionsDisabled", "desiredAssertionStatus"];

/// How tightly an expression binds, the loosest first (JLS 15).
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    Xor,
    And,
    Relation,
    Shift,
    Sum,
    Product,
    Unary,
    Primary,
}

#[derive(Clone)]
struct Expression {
    text: String,
    precedence: Precedence,
    /// Its type, where that is more exact than its value's.
    storage: Option<Storage>,
    /// For the number that a `switch` makes of an enum: the condition that stands for it.
    stands_for: Option<String>,
}

impl Expression {
    fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence, storage: None, stands_for: None }
    }

    fn primary(text: String, storage: Storage) -> Self {
        Self { storage: Some(storage), ..Self::new(text, Precedence::Primary) }
    }

    /// As an operand that must bind at least so tightly.
    fn within(&self, least: Precedence) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// What the registers of one frame hold. One that has no expression is shown as its value.
#[derive(Default)]
pub struct Expressions(FxHashMap<Reg, Expression>);

impl Expressions {
    /// Comes before the frame's next instruction. Returns what holds, if that is a branch of the source.
    pub fn follow(&mut self, vm: &Vm, code: &Code, frame: Frame) -> Option<String> {
        let (reader, insn) = (Reader { vm, code, frame, known: self }, &code.insns[frame.pc as usize]);
        let condition = reader.condition(insn).filter(|it| !OF_ASSERT.iter().any(|name| it.contains(name)));
        if let Some(dst) = insn.dst() {
            match reader.result(insn).filter(|result| result.text.len() <= LONGEST) {
                Some(result) => self.0.insert(dst, result),
                None => self.0.remove(&dst),
            };
        }
        condition
    }
}

struct Reader<'a> {
    vm: &'a Vm<'a>,
    code: &'a Code,
    frame: Frame,
    known: &'a Expressions,
}

impl Reader<'_> {
    fn value(&self, arg: Arg) -> Value {
        self.vm.get(self.frame.base as usize, arg)
    }

    /// `None` for a constant, and for a value of unknown origin.
    fn named(&self, arg: Arg) -> Option<Expression> {
        let Arg::Reg(reg) = arg else { return None };
        match self.code.variable(self.frame.pc, reg) {
            Some(variable) => Some(Expression::primary(variable.name.clone(), Storage::of(&variable.descriptor))),
            None => self.known.0.get(&reg).cloned(),
        }
    }

    /// `like` is the type of what it is compared with.
    fn operand(&self, arg: Arg, like: Option<Storage>) -> Option<Expression> {
        self.named(arg).or_else(|| {
            let text = values::show(self.vm, self.value(arg), like.unwrap_or(Storage::Int))?;
            let precedence = if text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
            Some(Expression::new(text, precedence))
        })
    }

    fn receiver(&self, arg: Arg) -> Option<String> {
        Some(self.operand(arg, None)?.within(Precedence::Primary))
    }

    fn result(&self, insn: &Insn) -> Option<Expression> {
        Some(match *insn {
            Insn::Move { src, .. } => return self.named(src),
            Insn::Neg { a, .. } => {
                Expression::new(format!("-{}", self.named(a)?.within(Precedence::Primary)), Precedence::Unary)
            }
            Insn::Convert { to, a, .. } => {
                let text = format!("({}) {}", to.keyword(), self.named(a)?.within(Precedence::Unary));
                Expression { storage: Some(to), ..Expression::new(text, Precedence::Unary) }
            }
            Insn::Binary { op, a, b, .. } => return self.binary(op, a, b),
            Insn::Length { array, .. } => {
                Expression::primary(format!("{}.length", self.named(array)?.within(Precedence::Primary)), Storage::Int)
            }
            Insn::Load { array, index, .. } => return self.element(array, index),
            Insn::GetField { object, ref field, .. } => {
                let object = self.named(object)?.within(Precedence::Primary);
                // An inner class reaches the outer object and captured variables through fields that javac adds.
                let text = match field.name.strip_prefix("val$") {
                    Some(captured) => captured.into(),
                    None if object.contains("this$") => field.name.clone(),
                    None => format!("{object}.{}", field.name),
                };
                Expression::primary(text, field.storage)
            }
            Insn::GetStatic { ref field, .. } => {
                Expression::primary(self.qualified(&field.class, &field.name), field.storage)
            }
            Insn::InstanceOf { object, ref class, .. } => {
                let text = format!("{} instanceof {}", self.receiver(object)?, simple(&class.name));
                Expression { storage: Some(Storage::Boolean), ..Expression::new(text, Precedence::Relation) }
            }
            Insn::Invoke(ref call) => return self.call(call),
            _ => return None,
        })
    }

    fn binary(&self, op: BinaryOp, a: Arg, b: Arg) -> Option<Expression> {
        use Precedence::*;
        let storage = self.named(a).or(self.named(b))?.storage.filter(|&storage| storage == Storage::Boolean);
        let (symbol, precedence, tighter) = match op {
            BinaryOp::Add => ("+", Sum, Product),
            BinaryOp::Sub => ("-", Sum, Product),
            BinaryOp::Mul => ("*", Product, Unary),
            BinaryOp::Div => ("/", Product, Unary),
            BinaryOp::Rem => ("%", Product, Unary),
            BinaryOp::Shl => ("<<", Shift, Sum),
            BinaryOp::Shr => (">>", Shift, Sum),
            BinaryOp::Ushr => (">>>", Shift, Sum),
            BinaryOp::And => ("&", And, Relation),
            BinaryOp::Or => ("|", Or, Xor),
            BinaryOp::Xor => ("^", Xor, And),
        };
        let (a, b) = (self.operand(a, storage)?.within(precedence), self.operand(b, storage)?.within(tighter));
        Some(Expression { storage, ..Expression::new(format!("{a} {symbol} {b}"), precedence) })
    }

    fn element(&self, array: Arg, index: Arg) -> Option<Expression> {
        let (name, index) = (self.named(array)?.within(Precedence::Primary), self.operand(index, None)?);
        if name.contains("$SwitchMap$") {
            return Some(index);
        }
        let Value::Ref(id) = self.value(array) else { return None };
        Some(Expression::primary(format!("{name}[{}]", index.text), self.vm.storage(id).ok()?))
    }

    fn call(&self, call: &Call) -> Option<Expression> {
        let is_boxing = Storage::of_box(&call.class).is_some()
            && (call.name == "valueOf" || call.name.ends_with("Value"))
            && call.args.len() == 1
            && !call.descriptor.contains("String");
        let storage = Storage::of(call.descriptor.rsplit_once(')')?.1);
        if call.is_dynamic() || call.class.ends_with("/Verifier") {
            return None;
        } else if is_boxing {
            return Some(Expression { storage: Some(storage), ..self.named(call.args[0])? });
        }
        let (name, arguments) = match call.dispatch {
            Dispatch::Static => (self.qualified(&call.class, &call.name), &call.args[..]),
            _ => (format!("{}.{}", self.receiver(call.args[0])?, call.name), &call.args[1..]),
        };
        let parameters = Signature::parse(&call.descriptor)?.parameters;
        let argument = |(&arg, descriptor): (_, &&str)| Some(self.operand(arg, Some(Storage::of(descriptor)))?.text);
        let arguments: Vec<_> = arguments.iter().zip(&parameters).map(argument).collect::<Option<_>>()?;
        let stands_for = match (&*call.name, call.args.first().map(|&arg| self.value(arg))) {
            ("ordinal", Some(Value::Ref(id))) => values::constant(self.vm, id)
                .zip(self.receiver(call.args[0]))
                .map(|(name, it)| format!("{it} == {name}")),
            _ => None,
        };
        Some(Expression { stands_for, ..Expression::primary(format!("{name}({})", arguments.join(", ")), storage) })
    }

    fn qualified(&self, class: &str, member: &str) -> String {
        let is_own = self.vm.program.class(self.frame.method.class).name == class;
        if is_own { member.into() } else { format!("{}.{member}", simple(class)) }
    }

    fn condition(&self, insn: &Insn) -> Option<String> {
        match *insn {
            Insn::If { cond, a, b, .. } => self.comparison(cond, a, b),
            Insn::Switch(key, _) => {
                // A switch on a string compares the strings next.
                let named = self.named(key).filter(|key| !key.text.ends_with(".hashCode()"))?;
                let value = values::show(self.vm, self.value(key), named.storage.unwrap_or(Storage::Int))?;
                named.stands_for.clone().or(Some(format!("{} == {value}", named.within(Precedence::Shift))))
            }
            _ => None,
        }
    }

    fn comparison(&self, cond: Cond, a: Arg, b: Arg) -> Option<String> {
        let storage = self.named(a).or(self.named(b))?.storage;
        let (left, right) = (self.operand(a, storage)?, self.operand(b, storage)?);
        let holds = match (self.value(a), self.value(b)) {
            (Value::Int(value), _) if storage == Some(Storage::Boolean) && b == Arg::Int(0) => {
                return Some(if value != 0 { left.text } else { format!("!{}", left.within(Precedence::Unary)) });
            }
            (value, _) if is_nan(value) => return Some(format!("Double.isNaN({})", left.text)),
            (_, value) if is_nan(value) => return Some(format!("Double.isNaN({})", right.text)),
            (Value::Int(a), Value::Int(b)) => cond.holds(a, b),
            (Value::Long(a), Value::Long(b)) => cond.holds(a, b),
            (Value::Float(a), Value::Float(b)) => cond.holds(a, b),
            (Value::Double(a), Value::Double(b)) => cond.holds(a, b),
            (Value::Ref(a), Value::Ref(b)) => cond.holds(a, b),
            _ => return None,
        };
        let (symbol, opposite) = match cond {
            Cond::Eq => ("==", "!="),
            Cond::Ne => ("!=", "=="),
            Cond::Lt => ("<", ">="),
            Cond::Ge => (">=", "<"),
            Cond::Gt => (">", "<="),
            Cond::Le => ("<=", ">"),
        };
        let (left, right) = (left.within(Precedence::Shift), right.within(Precedence::Shift));
        Some(format!("{left} {} {right}", if holds { symbol } else { opposite }))
    }
}

fn is_nan(value: Value) -> bool {
    matches!(value, Value::Float(it) if it.is_nan()) || matches!(value, Value::Double(it) if it.is_nan())
}

fn simple(class: &str) -> String {
    class.rsplit('/').next().unwrap_or(class).replace('$', ".")
}
