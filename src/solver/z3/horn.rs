//! Horn clauses over linear integer arithmetic, for Z3's Spacer.
//!
//! The encoding is loose: an operation without a linear form is free, and sums need not wrap around. So a solution
//! is only a guess, which the caller has to check.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::ask::{Asker, Meanwhile, Question, Reply};
use super::reply::{self, Expression, Expression::*};
use crate::solver::Stats;
use crate::solver::lower::Int;
use crate::term::{Op, Sort, Term, Terms};

/// With the transformations, Z3 removes predicates and words their solutions with quantifiers. Without global
/// guidance, whether Spacer generalises `x + y <= z` from its instances or lists them for ever is a matter of luck.
const TACTIC: &str = "(using-params horn :xform.slice false :xform.inline_linear false :xform.inline_eager false \
                      :spacer.global true)";

/// A predicate by its number, with an integer term for each of its variables.
pub type Application = (usize, Vec<Term>);

/// If the body and the conditions hold, so does the head. Without a head, they must never hold.
pub struct Rule {
    pub body: Vec<Application>,
    pub conditions: Vec<Term>,
    pub head: Option<Application>,
}

pub struct Horn {
    /// The integer variables of each predicate.
    pub signatures: Vec<Vec<Term>>,
    pub rules: Vec<Rule>,
    /// Whether sums wrap around, which is exact and harder.
    pub wraps: bool,
}

impl Horn {
    /// For each predicate, conditions on its variables that together may satisfy the rules.
    pub(in crate::solver) fn solve(
        &self,
        terms: &mut Terms,
        asker: Asker,
        stats: &mut Stats,
    ) -> Option<Vec<Vec<Term>>> {
        let (frames, check) = ([self.script(terms)], format!("(check-sat-using {TACTIC})"));
        let question = Question { frames: &frames, check: &check, read: "(get-model)", size: 0 };
        let Ok(Reply::Sat(output)) = asker.ask(&question, stats, || Meanwhile::Idled) else { return None };
        let mut solution = vec![Vec::new(); self.signatures.len()];
        for definition in reply::list(&output)? {
            let List(parts) = definition else { continue };
            let [_, Atom(name), List(parameters), _, body] = &parts[..] else { continue };
            let Some(id) = name.strip_prefix('p').and_then(|id| id.parse::<usize>().ok()) else { continue };
            let mut scope = Scope::default();
            for (parameter, &variable) in parameters.iter().zip(self.signatures.get(id)?) {
                scope.insert(binding(parameter)?.0, terms.sign_extend(variable, 64));
            }
            if let Some(formula) = read(terms, &mut scope, body) {
                let is_conjunction = terms.op(formula) == Op::And;
                solution[id] = if is_conjunction { terms.args(formula).to_vec() } else { vec![formula] };
            }
        }
        Some(solution)
    }

    fn script(&self, terms: &Terms) -> String {
        let mut script = String::new();
        for (id, signature) in self.signatures.iter().enumerate() {
            let _ = writeln!(script, "(declare-fun p{id} ({}) Bool)", "Int ".repeat(signature.len()));
        }
        self.rules.iter().fold(script, |script, rule| script + &self.assertion(terms, rule))
    }

    fn assertion(&self, terms: &Terms, rule: &Rule) -> String {
        let arguments = rule.body.iter().chain(&rule.head).flat_map(|application| &application.1);
        let roots: Vec<_> = arguments.chain(&rule.conditions).copied().collect();
        let (mut variables, mut lets, mut body, mut depth) = (String::new(), String::new(), String::new(), 0);
        for term in terms.post_order(&roots, |term| linear(terms, term, false).is_some()) {
            let (name, (lo, hi)) = (name(term), terms.range(term));
            if let Some(expression) = linear(terms, term, self.wraps) {
                let _ = write!(lets, "(let (({name} {expression})) ");
                depth += 1;
            } else if terms.sort(term) == Sort::Bool {
                let _ = write!(variables, "({name} Bool)");
            } else {
                let _ = write!(variables, "({name} Int)");
                let _ = write!(body, "(<= {} {name} {})", Int::constant(lo.into()), Int::constant(hi.into()));
            }
        }
        let apply = |(id, arguments): &Application| match &arguments[..] {
            [] => format!(" p{id} "),
            _ => format!("(p{id} {})", names(arguments)),
        };
        body.extend(rule.body.iter().map(apply).chain([names(&rule.conditions)]));
        let (head, close) = (rule.head.as_ref().map_or("false".into(), apply), ")".repeat(depth));
        format!("(assert (forall ((unused Int){variables}) {lets}(=> (and true {body}) {head}){close}))\n")
    }
}

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

fn names(terms: &[Term]) -> String {
    terms.iter().map(|&term| name(term)).collect::<Vec<_>>().join(" ")
}

/// An expression for a term whose arguments are named, if it has a linear one.
fn linear(terms: &Terms, term: Term, wraps: bool) -> Option<String> {
    let (args, sort) = (terms.args(term), terms.sort(term));
    args.iter().chain([&term]).all(|&it| terms.sort(it).is_bv() || terms.sort(it) == Sort::Bool).then_some(())?;
    let (all, constant) = (names(args), args.get(1).and_then(|&it| terms.as_i64(it)));
    let (first, size) = (args.first().map(|&it| name(it)).unwrap_or_default(), 1_i128 << sort.width());
    let truncated =
        |function, by| format!("(ite (< {first} 0) (- ({function} (- {first}) {by})) ({function} {first} {by}))");
    let wrapped = |value: String| {
        let half = size / 2;
        let once =
            format!("(let ((v {value})) (ite (>= v {half}) (- v {size}) (ite (< v (- {half})) (+ v {size}) v)))");
        if wraps { once } else { value }
    };
    Some(match (terms.op(term), constant) {
        (Op::Const(bits), _) if sort == Sort::Bool => (bits != 0).to_string(),
        (Op::Const(_), _) => Int::constant(terms.as_i64(term)?.into()).text,
        (Op::Not, _) => format!("(not {all})"),
        (Op::And, _) => format!("(and {all})"),
        (Op::Ite, _) => format!("(ite {all})"),
        (Op::Eq, _) => format!("(= {all})"),
        (Op::Sle, _) => format!("(<= {all})"),
        (Op::Add, _) => wrapped(format!("(+ {all})")),
        (Op::Mul, Some(_)) => format!("(* {all})"),
        (Op::SDiv, Some(by @ 1..)) => truncated("div", by),
        (Op::SRem, Some(by @ 1..)) => truncated("mod", by),
        (Op::AShr | Op::LShr, Some(count @ 0..32)) => format!("(div {first} {})", 1_u64 << count),
        (Op::BitAnd, Some(mask @ 1..=0xFFFF)) if (mask + 1).count_ones() == 1 => format!("(mod {first} {})", mask + 1),
        (Op::SignExtend, _) => first,
        _ => return None,
    })
}

type Scope<'a> = FxHashMap<&'a str, Term>;

fn binding<'a, 'b>(pair: &'b Expression<'a>) -> Option<(&'a str, &'b Expression<'a>)> {
    let List(pair) = pair else { return None };
    if let [Atom(name), value] = &pair[..] { Some((name, value)) } else { None }
}

/// Integers become longs, in which sums of ints do not wrap around. Z3 gives each `let` names of its own.
fn read<'a>(terms: &mut Terms, scope: &mut Scope<'a>, expression: &Expression<'a>) -> Option<Term> {
    let (function, operands) = match expression {
        Atom(truth @ ("true" | "false")) => return Some(terms.bool(*truth == "true")),
        Atom(atom) => return scope.get(atom).copied().or_else(|| Some(terms.long(atom.parse().ok()?))),
        List(items) => match &items[..] {
            [Atom("let"), List(bindings), body] => {
                for (name, value) in bindings.iter().filter_map(binding) {
                    let value = read(terms, scope, value)?;
                    scope.insert(name, value);
                }
                return read(terms, scope, body);
            }
            [Atom(function), operands @ ..] => (*function, operands),
            _ => return None,
        },
    };
    let args = operands.iter().map(|operand| read(terms, scope, operand)).collect::<Option<Vec<_>>>()?;
    Some(match (function, &args[..]) {
        ("not", &[a]) => terms.not(a),
        ("and", _) => terms.all(&args),
        ("or", _) => terms.any(&args),
        ("=>", &[a, b]) => terms.implies(a, b),
        ("ite", &[condition, a, b]) => terms.ite(condition, a, b),
        ("=", &[a, b]) => terms.eq(a, b),
        ("<=", &[a, b]) | (">=", &[b, a]) => terms.sle(a, b),
        ("<", &[a, b]) | (">", &[b, a]) => terms.slt(a, b),
        ("-", &[a]) => terms.neg(a),
        ("-", &[a, b]) => terms.sub(a, b),
        ("*", &[a, b]) => terms.mul(a, b),
        ("+", _) => args.into_iter().reduce(|a, b| terms.add(a, b))?,
        ("mod", &[a, b]) => {
            let remainder = terms.srem(a, b);
            let positive = terms.add(remainder, b);
            terms.srem(positive, b)
        }
        _ => return None,
    })
}
