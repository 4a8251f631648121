//! What a driver does: the ways to make each value that the entry needs, and the calls that may change it first.
//!
//! A plan is plain data. `source` writes it as Java, and `witness` follows it along the inputs of one run.

mod calls;
mod comparison;
mod launch;
mod laws;
mod library;
mod members;
mod planner;
mod steps;
mod strangers;
mod types;
mod ways;

pub use comparison::{Comparison, Look, Target};
pub use library::is_complete as is_complete_in_library;
pub use planner::{Options, Planner, Purpose};
pub use strangers::leaves_work_to_subclass;

use crate::program::{FieldId, MethodId};
use crate::vm::InputType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MakerId(usize);

#[derive(Default)]
pub struct Plan {
    makers: Vec<Maker>,
    /// Any number of these come first, in any order.
    pub static_steps: Vec<Step>,
    /// The call of the entry. Its operands are the receiver, if there is one, and the arguments.
    pub call: Template,
    pub names: Vec<String>,
    /// The binary names of the classes that override the entry, and so are no receivers of it.
    pub overriders: Vec<String>,
    /// Whether the call goes through reflection, which wraps what it throws.
    pub is_reflective: bool,
    /// Makes the standard input of a `main`.
    pub standard_input: Option<MakerId>,
    /// For `same-behaviour`.
    pub comparison: Option<Comparison>,
}

/// Makes the values of one type.
#[derive(Default)]
pub struct Maker {
    /// The erased type in Java syntax.
    pub name: String,
    /// The first needs no value of this type, so taking it always ends.
    pub ways: Vec<Way>,
    /// What a container does to each new value.
    pub injections: Vec<Template>,
    /// How a client can change a value.
    pub steps: Vec<Step>,
    /// Whether any number of steps follow the making. A list, for one, can be made with any contents at once.
    pub takes_steps: bool,
    /// Whether it may give the first or the last value that it has made once more.
    pub is_shared: bool,
    pub is_nullable: bool,
}

#[derive(Clone)]
pub enum Way {
    Input(InputType),
    Expression(Template),
    /// An array of any length; empty if no element can be made.
    Array(Option<MakerId>),
    /// A list of any length, for a collection to copy.
    Elements(Option<MakerId>),
    /// A map of this class, with any number of keys and values.
    Entries(String, Option<[MakerId; 2]>),
    Stranger(Stranger),
    /// javac would not compile it.
    Rejected,
}

#[derive(Clone)]
pub enum Step {
    Statement(Template),
    /// Gets a part of the value, and takes one of that maker's steps on it.
    Part(Template, MakerId),
    /// Takes a step on the last value of a maker, which the changed value may have kept.
    Kept(MakerId),
    Rejected,
}

/// Java code with a `#` for each operand.
#[derive(Clone, Default)]
pub struct Template {
    pub text: String,
    pub operands: Vec<Operand>,
    /// The type of an expression; `None` if it needs a cast, as one with type arguments does.
    pub result: Option<String>,
    pub member: Option<Member>,
    /// The classes in the `throws` clause of what it calls.
    pub throws: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Member {
    Method(MethodId),
    Field(FieldId),
}

#[derive(Clone)]
pub struct Operand {
    /// `None` for the value that a step changes.
    pub maker: Option<MakerId>,
    /// The exact type that it must have, where that picks among overloads.
    pub cast: Option<String>,
}

/// An anonymous class that stands for a client's well-behaved implementation.
#[derive(Clone)]
pub struct Stranger {
    pub constructor: Template,
    /// The values that it is made with and keeps.
    pub held: Vec<MakerId>,
    pub methods: Vec<Override>,
    pub can_be_lambda: bool,
}

#[derive(Clone)]
pub struct Override {
    pub name: String,
    /// Its parameters are `p0`, `p1` and so on.
    pub head: String,
    pub parameters: usize,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    /// Returns a new value of this expression at each call.
    Answer(Template),
    /// Statements, in which a `#` is the held value with this index.
    Code(String, Option<usize>),
    /// It has no result to give, so a run that calls it is dropped.
    Unanswered,
}

impl std::ops::Index<MakerId> for Plan {
    type Output = Maker;

    fn index(&self, id: MakerId) -> &Maker {
        &self.makers[id.0]
    }
}

impl std::ops::IndexMut<MakerId> for Plan {
    fn index_mut(&mut self, id: MakerId) -> &mut Maker {
        &mut self.makers[id.0]
    }
}

impl std::fmt::Display for MakerId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl Operand {
    pub fn of(maker: MakerId) -> Self {
        Self { maker: Some(maker), cast: None }
    }
}

impl Template {
    pub fn new(text: impl Into<String>, operands: Vec<Operand>) -> Self {
        Self { text: text.into(), operands, ..Self::default() }
    }

    /// A value of another maker, as it is.
    pub fn same(maker: MakerId) -> Self {
        Self::new("#", vec![Operand::of(maker)])
    }

    pub fn as_same(&self) -> Option<MakerId> {
        self.operands.first().filter(|_| self.text == "#")?.maker
    }

    pub fn makers(&self) -> impl Iterator<Item = MakerId> {
        self.operands.iter().filter_map(|operand| operand.maker)
    }

    /// The text with these operands. One with a cast gets parentheses where a member of it is selected.
    pub fn fill(&self, operands: impl IntoIterator<Item = String>) -> String {
        let mut pieces = self.text.split('#');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (piece, operand) in pieces.zip(operands) {
            let is_selected = piece.starts_with(['.', '[']) && (operand.starts_with('(') || operand.ends_with(']'));
            text += &if is_selected { format!("({operand}){piece}") } else { operand + piece };
        }
        text
    }
}

impl Way {
    /// The makers without which it cannot make a value.
    pub fn needs(&self) -> Vec<MakerId> {
        match self {
            Self::Expression(template) => template.makers().collect(),
            Self::Stranger(stranger) => stranger.constructor.makers().chain(stranger.held.iter().copied()).collect(),
            _ => Vec::new(),
        }
    }

    /// The makers that it may use any number of times.
    pub fn repeats(&self) -> Vec<MakerId> {
        match self {
            Self::Array(element) | Self::Elements(element) => element.iter().copied().collect(),
            Self::Entries(_, entry) => entry.iter().flatten().copied().collect(),
            Self::Stranger(stranger) => {
                let answers = stranger.methods.iter().filter_map(|method| match &method.body {
                    Body::Answer(template) => Some(template),
                    _ => None,
                });
                answers.flat_map(Template::makers).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Expression(template) | Self::Stranger(Stranger { constructor: template, .. }) => Some(template),
            _ => None,
        }
    }
}

impl Member {
    pub fn is_own_method(self) -> bool {
        matches!(self, Self::Method(method) if method.class.is_user())
    }
}

impl Step {
    pub fn statement(&self) -> Option<&Template> {
        self.template().filter(|_| matches!(self, Self::Statement(_)))
    }

    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Statement(template) | Self::Part(template, _) => Some(template),
            Self::Kept(_) | Self::Rejected => None,
        }
    }
}

/// More values than a maker can share in every way.
pub const MANY: usize = 4;

impl Plan {
    /// Those of a maker, or the static ones.
    pub fn steps(&self, maker: Option<MakerId>) -> &[Step] {
        maker.map_or(&self.static_steps, |maker| &self[maker].steps)
    }

    /// Whether javac has rejected a way, a step or a probe.
    pub fn has_rejected(&self) -> bool {
        let mut steps = self.makers.iter().flat_map(|maker| &maker.steps).chain(&self.static_steps);
        self.makers.iter().flat_map(|maker| &maker.ways).any(|way| matches!(way, Way::Rejected))
            || steps.any(|step| matches!(step, Step::Rejected))
            || self.comparison.iter().flat_map(|it| &it.probes).any(|probe| probe.call.text.is_empty())
    }

    pub fn has_steps(&self) -> bool {
        !self.static_steps.is_empty() || self.makers.iter().any(|maker| maker.takes_steps)
    }

    pub fn steps_mut(&mut self, maker: Option<MakerId>) -> &mut Vec<Step> {
        match maker {
            Some(maker) => &mut self[maker].steps,
            None => &mut self.static_steps,
        }
    }

    /// How many values of a maker one run may make, up to [`MANY`].
    pub fn most_values(&self, target: MakerId) -> usize {
        let mut counts = vec![0; self.makers.len()];
        let sum =
            |counts: &[usize], makers: &mut dyn Iterator<Item = MakerId>| makers.map(|it| counts[it.0]).sum::<usize>();
        let in_steps = |counts: &[usize], steps: &[Step]| {
            MANY * sum(counts, &mut steps.iter().filter_map(Step::template).flat_map(Template::makers))
        };
        loop {
            let count = |(index, maker): (usize, &Maker)| {
                let in_way = |way: &Way| {
                    sum(&counts, &mut way.needs().into_iter()) + MANY * sum(&counts, &mut way.repeats().into_iter())
                };
                let injected = sum(&counts, &mut maker.injections.iter().flat_map(Template::makers));
                let made = usize::from(index == target.0) + maker.ways.iter().map(in_way).max().unwrap_or(0);
                MANY.min(made + injected + in_steps(&counts, &maker.steps))
            };
            let next: Vec<_> = self.makers.iter().enumerate().map(count).collect();
            if next == counts {
                return MANY.min(sum(&counts, &mut self.call.makers()) + in_steps(&counts, &self.static_steps));
            }
            counts = next;
        }
    }

    /// Whether a way of a maker may need another value of that maker.
    pub fn is_recursive(&self, maker: MakerId, way: &Way) -> bool {
        let (mut pending, mut seen) = (way.needs(), Vec::new());
        while let Some(next) = pending.pop().filter(|_| !seen.contains(&maker)) {
            if !seen.contains(&next) {
                seen.push(next);
                pending.extend(self[next].ways.iter().flat_map(Way::needs));
            }
        }
        seen.contains(&maker)
    }
}
