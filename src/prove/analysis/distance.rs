//! How many instructions lie between each place and the nearest target, whatever the values.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analyser::{Analyser, Note};
use super::flow::Body;
use crate::program::MethodId;
use crate::program::ir::{Insn, Pc};

type Place = (MethodId, Pc);

#[derive(Clone, Copy, Debug, Default)]
struct Distance {
    /// From the instruction, without leaving its method other than by calls.
    before: Option<u32>,
    /// Once the instruction has finished or thrown.
    after: Option<u32>,
}

#[derive(Debug)]
pub struct Distances {
    entry: MethodId,
    /// `None` for an instruction that the analysis never reached.
    methods: FxHashMap<MethodId, Vec<Option<Distance>>>,
    /// The calls between the program's own methods, whose frames every interpreter has.
    direct: FxHashSet<(Place, MethodId)>,
}

impl Distances {
    pub fn new(entry: MethodId, analyser: &Analyser) -> Self {
        let program = analyser.program;
        let mut methods = FxHashMap::default();
        let mut sources: FxHashMap<Place, Vec<(Place, bool)>> = FxHashMap::default();
        for (&method, body) in &analyser.bodies {
            let reached = |pc: &Pc| body.visited[*pc as usize].get();
            for pc in (0..body.visited.len() as Pc).filter(reached) {
                for next in Body::successors(body.code, pc).filter(reached) {
                    sources.entry((method, next)).or_default().push(((method, pc), true));
                }
            }
            methods
                .insert(method, body.visited.iter().map(|seen| seen.get().then(Distance::default)).collect::<Vec<_>>());
        }
        let mut direct = FxHashSet::default();
        for &(caller, pc, callee) in &analyser.calls {
            sources.entry((callee, 0)).or_default().push(((caller, pc), false));
            let named = |call: &Insn| {
                matches!(call, Insn::Invoke(call)
                if program.resolve_call(caller.class, call).is_ok_and(|resolved| {
                    let (resolved, callee) = (program.method(resolved), program.method(callee));
                    resolved.name == callee.name && resolved.descriptor == callee.descriptor
                }))
            };
            let insn = analyser.bodies.get(&caller).map(|body| &body.code.insns[pc as usize]);
            if caller.class.is_user() && callee.class.is_user() && insn.is_some_and(named) {
                direct.insert(((caller, pc), callee));
            }
        }
        let targets = analyser.notes.iter().filter_map(|note| match *note {
            Note::Target(method, pc) => Some(((method, pc), 0, false)),
            _ => None,
        });
        let mut pending: VecDeque<_> = targets.collect();
        while let Some((place, steps, finished)) = pending.pop_front() {
            let Some(distance) = methods.get_mut(&place.0).and_then(|all| all[place.1 as usize].as_mut()) else {
                continue;
            };
            if finished {
                distance.after.get_or_insert(steps);
            }
            if distance.before.is_none() {
                distance.before = Some(steps);
                pending.extend(
                    sources.get(&place).into_iter().flatten().map(|&(from, finished)| (from, steps + 1, finished)),
                );
            }
        }
        Self { entry, methods, direct }
    }

    /// `None` if no target can be reached. `stack` is outermost first: the pending call of each frame, then the next
    /// instruction of the innermost.
    pub fn from(&self, stack: &[Place]) -> Option<u32> {
        if stack.first().is_none_or(|outermost| outermost.0 != self.entry) {
            return Some(0);
        }
        let mut nearest = None;
        for (index, &place) in stack.iter().enumerate() {
            let Some(&Some(distance)) = self.methods.get(&place.0).and_then(|all| all.get(place.1 as usize)) else {
                return Some(0);
            };
            // Frames that the analysis did not have, such as the JDK's, count as the whole of the call below them.
            let follows = stack.get(index + 1).is_some_and(|callee| self.direct.contains(&(place, callee.0)));
            let own = if follows { distance.after } else { distance.before };
            nearest = own.or(nearest);
            if !follows {
                break;
            }
        }
        nearest
    }
}
