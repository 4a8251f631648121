//! Asks, in the first rounds of each loop, for inputs on which a round changes none of its symbolic variables.

use rustc_hash::FxHashMap;

use crate::solver::{Answer, Effort};
use crate::strategy::Context;
use crate::strategy::fork::Path;
use crate::vm::{Site, Value};

/// After so many queries at one loop, only ever rarer visits get one.
const EAGER: u32 = 12;

#[derive(Default)]
pub struct FixedPoints(FxHashMap<Site, Visits>);

#[derive(Default)]
struct Visits {
    count: u32,
    /// The registers at the last visit. That may have been on another path, which only wastes a query.
    registers: Vec<Value>,
}

impl FixedPoints {
    pub fn visit(&mut self, cx: &mut Context, path: &mut Path) {
        let (program, thread) = (cx.machine.program.clone(), &path.state.thread);
        let Some((&frame, code)) =
            thread.frames.last().and_then(|it| Some((it, program.code(program.method(it.method)).ok()?)))
        else {
            return;
        };
        let (visits, now) = (self.0.entry(frame.site()).or_default(), thread.registers[frame.base as usize..].to_vec());
        let before = std::mem::replace(&mut visits.registers, now.clone());
        let mut unchanged = Vec::new();
        for ((&one, &other), register) in before.iter().zip(&now).zip(0..) {
            let is_live = code.flow().is_live(frame.pc, crate::program::ir::Reg(register));
            if is_live && one != other && [one, other].iter().any(|it| matches!(it, Value::Sym(_))) {
                let mut vm = cx.machine.vm(&mut path.state);
                let (Ok(one), Ok(other)) = (vm.term(one), vm.term(other)) else { continue };
                unchanged.extend((vm.terms.sort(one) == vm.terms.sort(other)).then(|| vm.terms.eq(one, other)));
            }
        }
        visits.count += u32::from(!unchanged.is_empty());
        if unchanged.is_empty()
            || visits.count > EAGER && !visits.count.is_power_of_two()
            || cx.is_preparing(&path.state)
        {
            return;
        }
        let (goal, effort) = (cx.machine.terms.all(&unchanged), Effort((visits.count <= 2).into()));
        if let Answer::Sat(model) = cx.check(&path.state.path, goal, &path.model, path.feasible, effort) {
            cx.suspect(&path.state, &model, true);
        }
    }
}
