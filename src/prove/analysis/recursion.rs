//! Recursive methods. One state covers every entry to the method and one covers each way out; a recursive call takes
//! the latter, tied to its own arguments, until none of the three grows.

use super::analyser::{Analyser, Exits, Note, Step};
use super::domain::{AbstractState, Sym, Value};
use super::flow::join_all;
use super::sites::Context;
use crate::program::MethodId;

pub struct Recursion {
    pub method: MethodId,
    context: Context,
    /// How many frames lie below the outermost call.
    depth: usize,
    /// Earlier symbols were made before the outermost call.
    mark: Sym,
    /// After a return and after a throw. The top frame holds the arguments as they were on entry.
    exits: [Option<Guess>; 2],
}

struct Guess {
    state: AbstractState,
    round: usize,
}

impl Analyser<'_> {
    /// The outermost call of a recursive method.
    pub fn recurse(
        &mut self,
        mut state: AbstractState,
        method: MethodId,
        context: Context,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let (index, depth) = (self.recursions.len(), state.depth());
        state.result = Value::Unknown;
        state.push_frame(arguments.to_vec());
        state.collect_symbols();
        let mark = self.supply.mark();
        let pinned = self.supply.pinned.replace(mark);
        self.recursions.push(Recursion { method, context, depth, mark, exits: [None, None] });
        self.age_recursive_objects(&mut state);

        let (mut entry, kept_notes) = (Guess { state: state.fork(), round: 0 }, self.notes.len());
        loop {
            self.notes.truncate(kept_notes);
            let arguments = entry.state.registers().to_vec();
            let ways_out = self.enter(entry.state.fork(), method, context, &arguments)?;
            let mut grew =
                join_all(self.take_reentries(index)).is_some_and(|next| self.extend(&mut entry, &next, mark));
            for (way, states) in [ways_out.returned, ways_out.thrown].into_iter().enumerate() {
                let Some(next) = join_all(states) else { continue };
                let mut guess = self.recursions[index].exits[way].take();
                grew |= guess.as_mut().is_none_or(|guess| self.extend(guess, &next, mark));
                self.recursions[index].exits[way] = guess.or(Some(Guess { state: next, round: 0 }));
            }
            if !grew {
                break;
            }
        }

        // The summary now holds of every inner call, and the outermost can have its own, more exact, run.
        let mut own = self.enter(state, method, context, arguments)?;
        self.take_reentries(index);
        self.recursions.pop();
        self.supply.pinned.set(pinned);
        own.returned.iter_mut().chain(&mut own.thrown).for_each(|state| state.unwind_to(depth));
        exits.returned.append(&mut own.returned);
        exits.thrown.append(&mut own.thrown);
        Ok(())
    }

    fn take_reentries(&mut self, index: usize) -> Vec<AbstractState> {
        let taken = self.notes.extract_if(.., |note| matches!(note, Note::Reentry(of, _) if *of == index));
        taken.filter_map(|note| if let Note::Reentry(_, state) = note { Some(state) } else { None }).collect()
    }

    /// Makes `guess` cover `next`; false if it already does.
    fn extend(&self, guess: &mut Guess, next: &AbstractState, mark: Sym) -> bool {
        let Some(wider) = self.generalise(&guess.state, next, mark, guess.round) else { return false };
        *guess = Guess { state: wider, round: guess.round + 1 };
        true
    }

    /// A call that a summary stands for may allocate at these sites unseen, so none has a known latest object.
    fn age_recursive_objects(&self, state: &mut AbstractState) {
        state.age_all(|object| self.recursions.iter().any(|recursion| self.sites.is_within(object, recursion.context)));
    }

    /// A call of a method from within itself.
    pub fn reenter(&mut self, index: usize, mut state: AbstractState, arguments: &[Value], exits: &mut Exits) -> Step {
        self.age_recursive_objects(&mut state);
        let Recursion { depth, mark, exits: ref summaries, .. } = self.recursions[index];
        for (summary, states) in summaries.iter().zip([&mut exits.returned, &mut exits.thrown]) {
            states.extend(summary.as_ref().and_then(|summary| state.after_call(arguments, &summary.state, mark)));
        }
        state.unwind_to(depth);
        state.push_frame(arguments.to_vec());
        state.result = Value::Unknown;
        self.notes.push(Note::Reentry(index, state));
        self.tick()
    }
}
