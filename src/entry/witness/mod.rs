//! Follows a plan along the inputs of one run, to tell in Java what the client did.

mod print;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::plan::{Body, Comparison, MakerId, Operand, Plan, Step, Stranger, Target, Template, Way};
use super::source::{Control, new_array};
use crate::job::{InputValue, literal};
use crate::vm::InputType;

/// A longer array of zeros is written by its length.
const MOST_ZEROS: usize = 4;

/// An input that the driver has read.
pub struct Token {
    /// Its place among all the inputs of the run.
    pub index: usize,
    pub control: Option<Control>,
    pub value: InputValue,
}

type ValueId = usize;

/// A template with the values of its operands.
struct Code {
    template: Template,
    operands: Vec<ValueId>,
}

struct Value<'a> {
    /// The type that it was made as.
    ty: String,
    code: Code,
    stranger: Option<Instance<'a>>,
}

struct Instance<'a> {
    stranger: &'a Stranger,
    held: Vec<ValueId>,
    /// For each method, what it did at each call.
    answers: Vec<Vec<Answer>>,
}

struct Answer {
    statements: Vec<Statement>,
    result: Code,
}

enum Statement {
    /// A value without one is a literal.
    Define(ValueId),
    Run {
        code: Code,
        threw: bool,
    },
}

/// What a client did in one run.
pub struct Story<'a> {
    values: Vec<Value<'a>>,
    statements: Vec<Statement>,
    call: Code,
    /// The ranges of the run's inputs that each stand for one step or element, and could be left out.
    pub optional: Vec<Range<usize>>,
    /// Whether `call` is a later one than the entry's.
    pub has_later_calls: bool,
}

struct Reader<'a> {
    plan: &'a Plan,
    tokens: std::iter::Peekable<std::vec::IntoIter<Token>>,
    values: Vec<Value<'a>>,
    statements: Vec<Statement>,
    optional: Vec<Range<usize>>,
    /// The index after that of the last token taken.
    position: usize,
    strangers: FxHashMap<usize, ValueId>,
    /// The first and the last value of each shared maker.
    shared: FxHashMap<MakerId, Vec<ValueId>>,
    answering: usize,
}

impl<'a> Story<'a> {
    /// Tokens that run out count as zeros.
    pub fn read(plan: &'a Plan, tokens: Vec<Token>) -> Self {
        let (values, statements, optional, strangers, shared) = Default::default();
        let tokens = tokens.into_iter().peekable();
        let mut reader =
            Reader { plan, tokens, values, statements, optional, position: 0, strangers, shared, answering: 0 };
        if !plan.static_steps.is_empty() {
            reader.repeat(|reader| reader.change(None, None));
        }
        let call = reader.code(&plan.call, None);
        if let Some(stream) = plan.standard_input {
            reader.run(&Template::new("System.setIn(#);", vec![Operand::of(stream)]), None);
        }
        reader.read_answers();
        let (call, has_later_calls) = match plan.comparison.as_ref().filter(|it| !it.probes.is_empty()) {
            Some(comparison) => reader.later_calls(comparison, call),
            None => (call, false),
        };
        Self { values: reader.values, statements: reader.statements, call, optional: reader.optional, has_later_calls }
    }
}

impl<'a> Reader<'a> {
    fn is_next(&mut self, control: Control) -> bool {
        self.tokens.peek().is_some_and(|token| token.control == Some(control))
    }

    fn take(&mut self) -> Option<InputValue> {
        let token = self.tokens.next()?;
        self.position = token.index + 1;
        Some(token.value)
    }

    fn take_number(&mut self) -> usize {
        if let Some(InputValue::Int(number @ 0..)) = self.take() { number as usize } else { 0 }
    }

    fn number(&mut self) -> usize {
        self.read_answers();
        self.take_number()
    }

    fn choose<T>(&mut self, alternatives: &'a [T]) -> &'a T {
        let index = if alternatives.len() > 1 { self.number() } else { 0 };
        alternatives.get(index).unwrap_or(&alternatives[0])
    }

    fn repeat(&mut self, mut read: impl FnMut(&mut Self)) {
        while self.number() == 1 {
            let start = self.position - 1;
            read(self);
            self.read_answers();
            self.optional.push(start..self.position);
        }
    }

    /// The program may call strangers whenever it runs.
    fn read_answers(&mut self) {
        while self.is_next(Control::Answer) {
            let (number, method) = (self.take_number(), self.take_number());
            let Some(&value) = self.strangers.get(&number) else { continue };
            let stranger = self.values[value].stranger.as_ref().and_then(|it| it.stranger.methods.get(method));
            let Some(Body::Answer(template)) = stranger.map(|method| &method.body) else { continue };
            let outer = std::mem::take(&mut self.statements);
            self.answering += 1;
            let result = self.code(template, None);
            self.answering -= 1;
            let answer = Answer { statements: std::mem::replace(&mut self.statements, outer), result };
            if let Some(instance) = &mut self.values[value].stranger {
                instance.answers[method].push(answer);
            }
        }
    }

    fn code(&mut self, template: &Template, changed: Option<ValueId>) -> Code {
        let operands = template.operands.iter().filter_map(|it| it.maker.map(|maker| self.make(maker)).or(changed));
        Code { operands: operands.collect(), template: template.clone() }
    }

    fn run(&mut self, template: &Template, changed: Option<ValueId>) {
        let code = self.code(template, changed);
        let threw = self.has_thrown();
        self.statements.push(Statement::Run { code, threw });
    }

    fn has_thrown(&mut self) -> bool {
        self.read_answers();
        self.is_next(Control::Threw) && self.take().is_some()
    }

    /// Returns the last call, and whether that is another than the entry's.
    fn later_calls(&mut self, comparison: &'a Comparison, mut call: Code) -> (Code, bool) {
        let (operands, mut threw, mut result, mut count) = (call.operands.clone(), self.has_thrown(), None, 0);
        self.repeat(|reader| {
            let mut earlier = std::mem::replace(&mut call, Code::of(String::new(), None, Vec::new()));
            match comparison.result.as_ref().filter(|_| count == 0 && !threw) {
                Some(ty) => result = Some(reader.define(ty, earlier)),
                None => {
                    earlier.template.text += ";";
                    reader.statements.push(Statement::Run { code: earlier, threw });
                }
            }
            let probe = reader.choose(&comparison.probes);
            let target = if let Target::Operand(place) = probe.target { operands.get(place).copied() } else { result };
            call = reader.code(&probe.call, target);
            (threw, count) = (reader.has_thrown(), count + 1);
        });
        (call, count > 0)
    }

    fn add(&mut self, ty: &str, code: Code) -> ValueId {
        self.values.push(Value { ty: ty.into(), code, stranger: None });
        self.values.len() - 1
    }

    fn define(&mut self, ty: &str, code: Code) -> ValueId {
        let value = self.add(ty, code);
        self.statements.push(Statement::Define(value));
        value
    }

    fn make(&mut self, id: MakerId) -> ValueId {
        let (maker, is_shared) = (&self.plan[id], self.plan[id].is_shared && self.answering == 0);
        if let Some(earlier) = self.shared.get(&id).filter(|_| is_shared).cloned()
            && let Some(again) = self.number().checked_sub(1)
        {
            return earlier[again.min(earlier.len() - 1)];
        }
        let way = self.choose(&maker.ways);
        if self.plan.is_recursive(id, way) {
            self.number();
        }
        let value = self.way(&maker.name, way);
        maker.injections.iter().for_each(|injection| self.run(injection, Some(value)));
        if is_shared {
            let earlier = self.shared.entry(id).or_default();
            earlier.truncate(1);
            earlier.push(value);
        }
        if maker.takes_steps {
            self.repeat(|reader| reader.change(Some(id), Some(value)));
        }
        value
    }

    fn way(&mut self, ty: &str, way: &'a Way) -> ValueId {
        let code = match way {
            Way::Input(input) => return self.literal(ty, *input),
            Way::Expression(template) if let Some(same) = template.as_same() => return self.make(same),
            Way::Expression(template) => self.code(template, None),
            Way::Array(element) => self.array(ty, *element),
            Way::Elements(element) => self.elements(*element),
            Way::Entries(class, entry) => return self.entries(ty, class, *entry),
            Way::Stranger(stranger) => return self.stranger(ty, stranger),
            Way::Rejected => Code::of("null".into(), None, Vec::new()),
        };
        self.define(ty, code)
    }

    fn literal(&mut self, ty: &str, input: InputType) -> ValueId {
        self.read_answers();
        let mut text = literal::java(&self.take().unwrap_or_else(|| input.zero()));
        if input == InputType::String && self.take() == Some(InputValue::Boolean(true)) {
            text = format!("new String({text})");
        }
        self.add(ty, Code::literal(text, ty))
    }

    fn array(&mut self, ty: &str, element: Option<MakerId>) -> Code {
        let Some(element) = element else { return Code::of(format!("new {ty} {{}}"), Some(ty), Vec::new()) };
        let elements: Vec<_> = (0..self.number()).map(|_| self.make(element)).collect();
        if let [Way::Input(input @ InputType::Primitive(_))] = self.plan[element].ways[..]
            && let zero = literal::java(&input.zero())
            && elements.len() > MOST_ZEROS
            && elements.iter().all(|&it| self.values[it].code.template.text == zero)
        {
            return Code::of(new_array(&self.plan[element].name, &elements.len().to_string()), Some(ty), Vec::new());
        }
        Code::of(format!("new {ty} {{{}}}", holes(elements.len())), Some(ty), elements)
    }

    fn elements(&mut self, element: Option<MakerId>) -> Code {
        let mut elements = Vec::new();
        element.inspect(|&element| self.repeat(|reader| elements.push(reader.make(element))));
        // A lone array or null would be taken for all the elements.
        let is_ambiguous = matches!(elements[..], [only] if self.values[only].ty.ends_with(']'));
        let text = format!(
            "java.util.Arrays.asList({}{})",
            if is_ambiguous { "(Object) " } else { "" },
            holes(elements.len())
        );
        Code::of(text, Some("java.util.List"), elements)
    }

    fn entries(&mut self, ty: &str, class: &str, entry: Option<[MakerId; 2]>) -> ValueId {
        let (defined_at, mut count) = (self.statements.len(), 0);
        let map = self.define(ty, Code::of(format!("new {class}()"), Some(class), Vec::new()));
        if let Some([key, value]) = entry {
            self.repeat(|reader| {
                let code = Code::of("#.put(#, #);".into(), None, vec![map, reader.make(key), reader.make(value)]);
                reader.statements.push(Statement::Run { code, threw: false });
                count += 1;
            });
        }
        // A map of one entry needs no statement.
        let Some(Statement::Run { code: put, .. }) = self.statements.pop_if(|_| count == 1) else { return map };
        self.statements.remove(defined_at);
        let text = format!("new {class}(java.util.Collections.singletonMap(#, #))");
        self.define(ty, Code::of(text, Some(class), put.operands[1..].to_vec()))
    }

    fn stranger(&mut self, ty: &str, stranger: &'a Stranger) -> ValueId {
        let constructor = self.code(&stranger.constructor, None);
        let held = stranger.held.iter().map(|&held| self.make(held)).collect();
        let (number, value) = (self.number(), self.define(ty, constructor));
        let answers = stranger.methods.iter().map(|_| Vec::new()).collect();
        self.values[value].stranger = Some(Instance { stranger, held, answers });
        self.strangers.insert(number, value);
        value
    }

    fn change(&mut self, maker: Option<MakerId>, changed: Option<ValueId>) {
        match self.choose(self.plan.steps(maker)) {
            Step::Statement(template) => self.run(template, changed),
            Step::Part(getter, maker) => {
                let code = self.code(getter, changed);
                let part = self.define(&self.plan[*maker].name, code);
                self.change(Some(*maker), Some(part));
            }
            Step::Kept(maker) => {
                let kept = self.shared.get(maker).and_then(|earlier| earlier.last().copied());
                kept.inspect(|&kept| self.change(Some(*maker), Some(kept)));
            }
            Step::Rejected => {}
        }
    }
}

fn holes(count: usize) -> String {
    vec!["#"; count].join(", ")
}

impl Code {
    fn of(text: String, result: Option<&str>, operands: Vec<ValueId>) -> Self {
        let template = Template::new(text, vec![Operand { maker: None, cast: None }; operands.len()]);
        Self { template: Template { result: result.map(String::from), ..template }, operands }
    }

    fn literal(text: String, ty: &str) -> Self {
        Self::of(text, Some(ty), Vec::new())
    }
}
