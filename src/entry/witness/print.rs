//! Writes a story as Java statements. A value that is used once, by the very next thing that runs, gets no variable.

use rustc_hash::FxHashMap;

use super::{Answer, Code, Instance, Statement, Story, ValueId};
use crate::entry::plan::{Body, Member};

/// A story in Java.
pub struct Printed {
    /// The statements before the call.
    pub setup: Vec<String>,
    /// The receiver and the arguments. They may name the variables of `setup`.
    pub arguments: Vec<String>,
    /// Without a semicolon.
    pub call: String,
}

enum Line {
    Define { value: ValueId, expression: Expression },
    Run(String),
}

#[derive(Clone)]
struct Expression {
    text: String,
    /// `None` if it is of no use without a cast.
    ty: Option<String>,
}

struct Printer<'a> {
    story: &'a Story<'a>,
    /// How often each value is used; `None` for a literal.
    uses: Vec<Option<usize>>,
    names: FxHashMap<ValueId, String>,
    counts: FxHashMap<String, usize>,
    /// Whether code that declares exceptions was printed since this was last cleared.
    throws: bool,
}

impl Story<'_> {
    pub fn print(&self) -> Printed {
        self.print_keeping(&[]).0
    }

    /// Gives each object that the entry is called with a variable, but for constants. Returns their types and names.
    pub fn print_with_variables(&self) -> (Printed, Vec<(String, String)>) {
        let mut objects = Vec::new();
        for &id in &self.call.operands {
            let template = &self.values[id].code.template;
            let is_constant = matches!(template.member, Some(Member::Field(_))) || template.text == "null";
            if !is_constant && !objects.contains(&id) {
                objects.push(id);
            }
        }
        self.print_keeping(&objects)
    }

    fn print_keeping(&self, kept: &[ValueId]) -> (Printed, Vec<(String, String)>) {
        let (names, counts) = Default::default();
        let mut printer = Printer { story: self, uses: vec![None; self.values.len()], names, counts, throws: false };
        printer.count(&self.statements, &self.call);
        printer.count_uses(kept);
        let defined: Vec<_> = kept.iter().copied().filter(|&id| printer.uses[id].is_some()).collect();
        let variables = defined.into_iter().map(|id| (printer.type_of(id), printer.name(id))).collect();
        let mut lines = printer.lines(&self.statements);
        let arguments = printer.operands(&self.call, &mut lines);
        let call = printer.fill(&self.call, arguments.clone());
        let (setup, arguments) = (printer.finish(lines), arguments.into_iter().map(|it| it.text).collect());
        (Printed { setup, arguments, call }, variables)
    }
}

impl Printer<'_> {
    fn count(&mut self, statements: &[Statement], last: &Code) {
        for statement in statements {
            match statement {
                Statement::Run { code, .. } => self.count_uses(&code.operands),
                Statement::Define(id) => {
                    let value = &self.story.values[*id];
                    self.uses[*id] = Some(0);
                    self.count_uses(&value.code.operands);
                    if let Some(Instance { held, answers, .. }) = &value.stranger {
                        // What a stranger holds needs a variable, however seldom it is used.
                        self.count_uses(&held.repeat(2));
                        answers.iter().flatten().for_each(|answer| self.count(&answer.statements, &answer.result));
                    }
                }
            }
        }
        self.count_uses(&last.operands);
    }

    fn count_uses(&mut self, values: &[ValueId]) {
        for &value in values {
            self.uses[value] = self.uses[value].map(|uses| uses + 1);
        }
    }

    fn lines(&mut self, statements: &[Statement]) -> Vec<Line> {
        let mut lines = Vec::new();
        for statement in statements {
            let line = match statement {
                Statement::Define(value) => {
                    Line::Define { value: *value, expression: self.definition(*value, &mut lines) }
                }
                Statement::Run { code, threw: false } => Line::Run(self.code(code, &mut lines)),
                Statement::Run { code, threw: true } => {
                    Line::Run(format!("try {{ {} }} catch (Exception intended) {{ }}", self.code(code, &mut lines)))
                }
            };
            lines.push(line);
        }
        lines
    }

    fn finish(&mut self, lines: Vec<Line>) -> Vec<String> {
        let finish = |line| match line {
            Line::Run(statement) => statement,
            Line::Define { value, expression } => {
                let (ty, name) = (self.type_of(value), self.name(value));
                let cast = if expression.ty.is_some() { String::new() } else { format!("({ty}) ") };
                format!("{ty} {name} = {cast}{};", expression.text)
            }
        };
        lines.into_iter().map(finish).collect()
    }

    fn type_of(&self, value: ValueId) -> String {
        let value = &self.story.values[value];
        value.code.template.result.clone().unwrap_or_else(|| value.ty.clone())
    }

    /// With a number, a name is no keyword and hides no package.
    fn fresh_name(&mut self, stem: &str) -> String {
        let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let count = self.counts.entry(stem.into()).or_default();
        *count += 1;
        format!("{stem}{count}")
    }

    fn name(&mut self, value: ValueId) -> String {
        if !self.names.contains_key(&value) {
            let ty = self.type_of(value).replace("[]", "s");
            let mut letters = ty.rsplit('.').next().unwrap_or_default().chars();
            let stem: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
            // The parameters of a stranger's methods are `p0` and so on.
            let name = self.fresh_name(if stem == "p" { "value" } else { &stem });
            self.names.insert(value, name);
        }
        self.names[&value].clone()
    }

    /// Takes the definitions of the last operands off the end of `lines`, which keeps the order of all that runs.
    fn operands(&mut self, code: &Code, lines: &mut Vec<Line>) -> Vec<Expression> {
        let operand = |&id: &ValueId| {
            let is_last = |line: &mut Line| matches!(line, Line::Define { value, .. } if *value == id);
            match self.uses[id] {
                None => {
                    Expression { text: self.story.values[id].code.template.text.clone(), ty: Some(self.type_of(id)) }
                }
                Some(1) if let Some(Line::Define { expression, .. }) = lines.pop_if(is_last) => expression,
                Some(_) => Expression { text: self.name(id), ty: Some(self.type_of(id)) },
            }
        };
        let mut operands: Vec<_> = code.operands.iter().rev().map(operand).collect();
        operands.reverse();
        operands
    }

    fn fill(&mut self, code: &Code, operands: Vec<Expression>) -> String {
        self.throws |= !code.template.throws.is_empty();
        let places = code.template.operands.iter().zip(&code.operands);
        let cast = |(Expression { text, ty }, (place, &value)): (Expression, (&super::Operand, &ValueId))| {
            let own = &self.story.values[value].ty;
            match (ty, &place.cast) {
                (None, Some(exact)) if exact != own && text != "null" => format!("({exact}) ({own}) {text}"),
                (None, exact) => format!("({}) {text}", exact.as_ref().unwrap_or(own)),
                (Some(ty), Some(exact)) if ty != *exact => format!("({exact}) {text}"),
                _ => text,
            }
        };
        code.template.fill(operands.into_iter().zip(places).map(cast))
    }

    fn code(&mut self, code: &Code, lines: &mut Vec<Line>) -> String {
        let operands = self.operands(code, lines);
        self.fill(code, operands)
    }

    fn definition(&mut self, id: ValueId, lines: &mut Vec<Line>) -> Expression {
        let value = &self.story.values[id];
        let (text, ty) = (self.code(&value.code, lines), value.code.template.result.clone());
        let Some(instance) = &value.stranger else { return Expression { text, ty } };
        let throws = self.throws;
        let mut bodies: Vec<Vec<_>> =
            instance.answers.iter().map(|all| all.iter().map(|it| self.answer(it)).collect()).collect();
        self.throws = throws;
        // The last answer stands for all later calls.
        for answers in &mut bodies {
            while matches!(&answers[..], [.., one, other] if one == other) {
                answers.pop();
            }
        }
        if instance.stranger.can_be_lambda
            && let ([method], [answers]) = (&instance.stranger.methods[..], &bodies[..])
            && let Some(body) = lambda_body(&method.body, answers)
        {
            let parameters: Vec<_> = (0..method.parameters).map(|_| self.fresh_name("x")).collect();
            return Expression { text: format!("({}) -> {body}", parameters.join(", ")), ty: None };
        }
        let mut members = String::new();
        for (method, answers) in instance.stranger.methods.iter().zip(bodies) {
            let body = match (&method.body, answers.split_last()) {
                (Body::Code(code, held), _) => {
                    code.replace('#', &held.map(|it| self.name(instance.held[it])).unwrap_or_default())
                }
                (_, None) => UNCALLED.into(),
                (_, Some((only, []))) => only.clone(),
                (_, Some((last, earlier))) => {
                    let counter = self.fresh_name("calls");
                    members += &format!("int {counter}; ");
                    let cases: String =
                        earlier.iter().zip(0..).map(|(it, call)| format!("case {call}: {it} ")).collect();
                    format!("switch ({counter}++) {{ {cases}default: {last} }}")
                }
            };
            members += &format!("{} {{ {body} }} ", method.head);
        }
        Expression { text: format!("{text} {{ {members}}}"), ty }
    }

    /// Statements that end in a `return`.
    fn answer(&mut self, answer: &Answer) -> String {
        self.throws = false;
        let mut lines = self.lines(&answer.statements);
        let result = self.code(&answer.result, &mut lines);
        let statements =
            self.finish(lines).into_iter().map(|line| line + " ").collect::<String>() + &format!("return {result};");
        match self.throws {
            true => format!("try {{ {statements} }} catch (Throwable thrown) {{ throw new Error(thrown); }}"),
            false => statements,
        }
    }
}

const UNCALLED: &str = "throw new UnsupportedOperationException();";

fn lambda_body(body: &Body, answers: &[String]) -> Option<String> {
    match (body, answers) {
        (Body::Code(code, _), _) => code.is_empty().then(|| "{ }".into()),
        (_, []) => Some(format!("{{ {UNCALLED} }}")),
        (_, [only]) => Some(only.strip_prefix("return ")?.strip_suffix(';')?.into()),
        _ => None,
    }
}
