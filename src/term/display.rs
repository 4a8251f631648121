//! Terms in Java's syntax, for people to read.

use super::{Op, Rounding, Sort, Term, Terms, text};

/// Text, or a term that is put in brackets if it binds less tightly than the given level.
enum Piece {
    Text(String),
    Term(Term, u8),
}

const TERNARY: u8 = 1;
const OR: u8 = 2;
const AND: u8 = 3;
const EQUALITY: u8 = 7;
const ORDER: u8 = 8;
const SHIFT: u8 = 9;
const SUM: u8 = 10;
const PRODUCT: u8 = 11;
const PREFIX: u8 = 12;
const PRIMARY: u8 = 13;

/// A level of binding, and text in which `$n` is argument n: bracketed as needed in an operator's operand, and
/// bare after `(` or `, ` in a call.
type Form = (u8, String, Vec<Term>);

impl Terms {
    /// At most `max_len` bytes and then `...`; the work is bounded likewise.
    pub fn display(&self, term: Term, names: &dyn Fn(u32) -> String, max_len: usize) -> String {
        let mut out = String::new();
        let mut stack = vec![Piece::Term(term, 0)];
        while let Some(piece) = stack.pop() {
            match piece {
                Piece::Text(text) => out.push_str(&text),
                Piece::Term(term, _) if self.depth(term) as usize > 4 * max_len => out.push_str("..."),
                Piece::Term(term, context) => match self.leaf(term, names) {
                    Some(text) => out.push_str(&text),
                    None => stack.extend(self.pieces(term, context).into_iter().rev()),
                },
            }
            if out.len() > max_len {
                out.truncate(out.floor_char_boundary(max_len));
                return out + "...";
            }
        }
        out
    }

    fn leaf(&self, term: Term, names: &dyn Fn(u32) -> String) -> Option<String> {
        let sort = self.sort(term);
        Some(match self.op(term) {
            Op::Var(id) => names(id),
            Op::Const(bits) if sort == Sort::Bool => (bits == 1).to_string(),
            Op::Const(bits) if sort == Sort::LONG => format!("{}L", bits as i64),
            Op::Const(bits) if sort.is_bv() => sort.signed(bits).to_string(),
            Op::Const(bits) => match self.as_f64(term)? {
                value if value.is_nan() => format!("{}.NaN", boxed(sort)),
                f64::INFINITY => format!("{}.POSITIVE_INFINITY", boxed(sort)),
                f64::NEG_INFINITY => format!("{}.NEGATIVE_INFINITY", boxed(sort)),
                _ if sort == Sort::F32 => format!("{:?}f", f32::from_bits(bits as u32)),
                value => format!("{value:?}"),
            },
            Op::Str(_) => {
                let escaped = self.as_string(term)?.iter().map(|&unit| match u8::try_from(unit) {
                    Ok(byte @ (b'"' | b'\\' | b'\n' | b'\r' | b'\t')) => byte.escape_ascii().to_string(),
                    Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
                    _ => format!("\\u{unit:04x}"),
                });
                format!("\"{}\"", escaped.collect::<String>())
            }
            _ => return None,
        })
    }

    fn pieces(&self, term: Term, context: u8) -> Vec<Piece> {
        let (level, template, args) = self.form(term);
        let template = if level < context { format!("({template})") } else { template };
        let mut parts = template.split('$');
        let mut before = parts.next().unwrap_or_default();
        let mut pieces = vec![Piece::Text(before.into())];
        for (i, part) in parts.enumerate() {
            let digits = part.bytes().take_while(u8::is_ascii_digit).count();
            let (arg, after) = (args[part[..digits].parse().unwrap_or(0)], &part[digits..]);
            let enclosed = (before.ends_with(['(', '[', '{']) || before.ends_with(", "))
                && after.starts_with([',', ')', ']', '}']);
            let needs = if enclosed { 0 } else { (level + u8::from(i > 0 || level == TERNARY)).min(PRIMARY) };
            pieces.extend([Piece::Term(arg, needs), Piece::Text(after.into())]);
            before = after;
        }
        pieces
    }

    fn form(&self, term: Term) -> Form {
        let (sort, args) = (self.sort(term), self.args(term));
        let from = self.sort(args[0]);
        let plain = |level, template: &str| (level, template.to_string(), args.to_vec());
        let infix = |level, symbol: &str| (level, joined(args.len(), &format!(" {symbol} ")), args.to_vec());
        let call = |name: &str| (PRIMARY, format!("{name}({})", joined(args.len(), ", ")), args.to_vec());
        let method = |name: &str| call(&format!("{}.{name}", boxed(from)));
        match self.op(term) {
            Op::Const(_) | Op::Str(_) | Op::Var(_) => unreachable!("a leaf has no form"),
            Op::Not => self.negated_form(args[0]),
            Op::And => infix(AND, "&&"),
            Op::Ite => plain(TERNARY, "$0 ? $1 : $2"),
            Op::Eq if from == Sort::Str => plain(PRIMARY, "$0.equals($1)"),
            Op::Eq if from.is_float() => plain(EQUALITY, &format!("{}.compare($0, $1) == 0", boxed(from))),
            Op::Eq | Op::FEq => infix(EQUALITY, "=="),
            Op::Sle if self.as_i64(args[1]) == Some(-1) => plain(ORDER, "$0 < 0"),
            Op::Sle | Op::FLe => infix(ORDER, "<="),
            Op::FLt => infix(ORDER, "<"),
            Op::Ule => plain(ORDER, &format!("{}.compareUnsigned($0, $1) <= 0", boxed(from))),
            Op::Add => match (self.as_i64(args[1]), self.negation(args[0]), self.negation(args[1])) {
                (Some(k), ..) if k < 0 && k > sort.limits().0 => plain(SUM, &format!("$0 - {}", -k)),
                (_, _, Some(negated)) => (SUM, "$0 - $1".into(), vec![args[0], negated]),
                (_, Some(negated), _) => (SUM, "$0 - $1".into(), vec![args[1], negated]),
                _ => infix(SUM, "+"),
            },
            Op::FAdd => infix(SUM, "+"),
            Op::FSub => infix(SUM, "-"),
            Op::Mul if self.negation(term).is_some() => plain(PREFIX, "-$0"),
            Op::FNeg => plain(PREFIX, "-$0"),
            Op::Mul | Op::FMul => infix(PRODUCT, "*"),
            Op::SDiv | Op::FDiv => infix(PRODUCT, "/"),
            Op::SRem | Op::FRem => infix(PRODUCT, "%"),
            Op::UDiv => method("divideUnsigned"),
            Op::URem => method("remainderUnsigned"),
            Op::BitOr => infix(4, "|"),
            Op::BitXor => infix(5, "^"),
            Op::BitAnd => infix(6, "&"),
            Op::Shl => infix(SHIFT, "<<"),
            Op::LShr => infix(SHIFT, ">>>"),
            Op::AShr => infix(SHIFT, ">>"),
            Op::ZeroExtend if from == Sort::Bv(16) && self.op(args[0]) == Op::Extract(0) => {
                (PREFIX, "(char) $0".into(), self.args(args[0]).to_vec())
            }
            Op::ZeroExtend if from != Sort::Bv(16) && self.range(args[0]).0 < 0 => {
                plain(6, &format!("$0 & {:#x}{}", from.mask(), if sort == Sort::LONG { "L" } else { "" }))
            }
            Op::SignExtend | Op::ZeroExtend if sort != Sort::LONG => plain(PREFIX, "$0"),
            Op::SignExtend | Op::ZeroExtend | Op::Extract(0) | Op::IntToFloat | Op::FloatToInt | Op::FloatToFloat => {
                plain(PREFIX, &format!("({}) $0", primitive(sort)))
            }
            Op::Extract(low) => plain(PREFIX, &format!("({}) ($0 >> {low})", primitive(sort))),
            Op::Concat => call("concatBits"),
            Op::PopCount => method("bitCount"),
            Op::LeadingZeros => method("numberOfLeadingZeros"),
            Op::TrailingZeros => method("numberOfTrailingZeros"),
            Op::FMin => call("Math.min"),
            Op::FMax => call("Math.max"),
            Op::FAbs => call("Math.abs"),
            Op::FSqrt => call("Math.sqrt"),
            Op::Fma => call("Math.fma"),
            Op::FRound(Rounding::Floor) => call("Math.floor"),
            Op::FRound(Rounding::Ceil) => call("Math.ceil"),
            Op::FRound(Rounding::Nearest) => call("Math.rint"),
            Op::IsNan => method("isNaN"),
            Op::FromBits => call(if sort == Sort::F32 { "Float.intBitsToFloat" } else { "Double.longBitsToDouble" }),
            Op::ToBits => method(if from == Sort::F32 { "floatToIntBits" } else { "doubleToLongBits" }),
            Op::Math(function) => call(&format!("Math.{function}")),
            Op::ConstArray => plain(PRIMARY, "{$0, ...}"),
            Op::Table if args.len() > 8 => plain(PRIMARY, "{$0, $1, $2, ...}"),
            Op::Table => plain(PRIMARY, &format!("{{{}}}", joined(args.len(), ", "))),
            Op::Store => call("store"),
            Op::Copy => call("arraycopy"),
            Op::Select => plain(PRIMARY, "$0[$1]"),
            Op::Text(op) => plain(PRIMARY, &text::display(op, args.len())),
        }
    }

    fn negated_form(&self, term: Term) -> Form {
        let args = self.args(term).to_vec();
        match self.op(term) {
            Op::Sle if self.as_i64(args[1]) == Some(-1) => (ORDER, "$0 >= 0".into(), args),
            Op::Sle => (ORDER, "$0 > $1".into(), args),
            Op::Eq if matches!(self.sort(args[0]), Sort::Bool | Sort::Bv(_)) => (EQUALITY, "$0 != $1".into(), args),
            Op::FEq => (EQUALITY, "$0 != $1".into(), args),
            Op::And if args.iter().all(|&arg| self.op(arg) == Op::Not) => {
                (OR, joined(args.len(), " || "), args.iter().map(|&arg| self.args(arg)[0]).collect())
            }
            _ => (PREFIX, "!$0".into(), vec![term]),
        }
    }

    fn negation(&self, term: Term) -> Option<Term> {
        self.matches(term, Op::Mul).filter(|&[_, factor]| self.as_i64(factor) == Some(-1)).map(|[inner, _]| inner)
    }
}

fn joined(count: usize, separator: &str) -> String {
    (0..count).map(|i| format!("${i}")).collect::<Vec<_>>().join(separator)
}

fn boxed(sort: Sort) -> &'static str {
    match sort {
        Sort::F32 => "Float",
        Sort::F64 => "Double",
        Sort::LONG => "Long",
        _ => "Integer",
    }
}

fn primitive(sort: Sort) -> &'static str {
    match sort {
        Sort::F32 => "float",
        Sort::F64 => "double",
        Sort::Bv(..=8) => "byte",
        Sort::Bv(..=16) => "short",
        Sort::Bv(..=32) => "int",
        _ => "long",
    }
}
