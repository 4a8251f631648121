//! Which of the program's calls a survey follows. One that takes too much work is tried again with fewer.

use crate::program::MethodId;
use crate::program::ir::{Call, Insn};
use crate::prove::analysis::analyser::{Analyser, Exits, Step, Stop};
use crate::prove::analysis::domain::AbstractState;
use crate::prove::analysis::step::operand;

/// How many calls deep a survey goes, other than into helpers.
const DEEPEST: usize = 6;
/// The instructions of a getter or a check.
const SHORT_METHOD: usize = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Far,
    /// Those of helpers, and of short methods that call only constructors.
    Helpers,
    /// The same, but of helpers only in the root itself.
    Near,
}

impl Reach {
    pub fn shorter(self) -> Option<Self> {
        match self {
            Self::Far => Some(Self::Helpers),
            Self::Helpers => Some(Self::Near),
            Self::Near => None,
        }
    }
}

impl Analyser<'_> {
    /// A call in a survey. What cannot be followed may do anything.
    pub fn survey_call(&mut self, state: AbstractState, call: &Call, exits: &mut Exits) -> Step {
        let callee = self.program.resolve_call(self.current().class, call)?;
        let (is_inlined, reach) =
            self.survey_mut().map_or((false, Reach::Far), |survey| (survey.inlined.contains(&callee), survey.reach));
        if self.is_within(reach, callee, is_inlined) {
            let (depth, nesting, initialising) = (self.stack.len(), self.nesting, self.initialising);
            let mut own = Exits::default();
            match self.invoke(state.fork(), call, &mut own) {
                Ok(()) => {
                    exits.returned.append(&mut own.returned);
                    exits.thrown.append(&mut own.thrown);
                    return Ok(());
                }
                // A summary that gives up does so as a whole.
                Err(Stop::Declined(_)) if self.stack[depth - 1].method.class.is_user() => {
                    self.stack.truncate(depth);
                    (self.nesting, self.initialising) = (nesting, initialising);
                }
                Err(stop) => return Err(stop),
            }
        }
        if let Some(survey) = self.survey_mut().filter(|_| is_inlined) {
            survey.missed.push(callee);
        }
        let arguments: Vec<_> = call.args.iter().map(|&argument| operand(&state, argument)).collect();
        self.call_unseen(state, self.program.method(callee), &arguments, exits)
    }

    fn is_within(&self, reach: Reach, callee: MethodId, is_helper: bool) -> bool {
        let depth = self.stack.iter().filter(|frame| frame.method.class.is_user()).count();
        let calls = |insn: &Insn| matches!(insn, Insn::Invoke(call) if call.name != "<init>");
        let is_short = || {
            let code = self.usage().code(callee).filter(|_| depth < DEEPEST);
            code.is_some_and(|code| code.insns.len() <= SHORT_METHOD && !code.insns.iter().any(calls))
        };
        match reach {
            _ if !callee.class.is_user() => true,
            Reach::Far => is_helper || depth < DEEPEST,
            Reach::Helpers => is_helper || is_short(),
            Reach::Near => is_helper && depth == 1 || is_short(),
        }
    }
}
