//! Calls and class initialisation. A callee is analysed anew for each state that enters it.

use super::analyser::{Activation, Analyser, Exits, Step, Stop};
use super::arithmetic;
use super::domain::{AbstractState, Initialised, Object, Poly, Value};
use super::sites::{Context, Origin};
use super::step::operand;
use crate::program::ir::{Call, Dispatch};
use crate::program::{ClassId, Constant, Field, MethodId};

impl Analyser<'_> {
    pub fn invoke(&mut self, mut state: AbstractState, call: &Call, exits: &mut Exits) -> Step {
        let callee = self.program.resolve_call(self.current().class, call)?;
        state.flag = None;
        let states = match call.dispatch {
            Dispatch::Static => self.initialise(state, callee.class, &mut exits.thrown)?,
            _ => vec![state],
        };
        for state in states {
            let arguments: Vec<_> = call.args.iter().map(|&arg| operand(&state, arg)).collect();
            match call.dispatch {
                Dispatch::Virtual => self.dispatch(state, callee, &arguments, exits)?,
                _ => self.call(state, callee, &arguments, exits)?,
            }
        }
        Ok(())
    }

    /// A virtual call on the objects of the first argument.
    pub fn dispatch(
        &mut self,
        state: AbstractState,
        resolved: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        if self.is_open_world() {
            return self.dispatch_openly(state, resolved, arguments, exits);
        }
        let mut groups: Vec<(Option<MethodId>, Vec<Object>)> = Vec::new();
        for object in self.target(&state, &arguments[0])?.objects {
            self.supply.spend(4);
            let site = self.sites.of(object);
            let callee = (site.origin != Origin::Raised).then(|| self.program.select(site.class, resolved));
            let callee = callee.transpose()?;
            if self.is_open(object) && callee.is_some_and(|callee| self.summary(callee).is_none()) {
                return self.decline(format_args!("{} may be overridden", self.program.describe(resolved)));
            }
            match groups.iter_mut().find(|group| group.0 == callee) {
                Some(group) => group.1.push(object),
                None => groups.push((callee, vec![object])),
            }
        }
        let mut state = Some(state);
        while let Some((callee, objects)) = groups.pop() {
            let Some(mut state) =
                (if groups.is_empty() { state.take() } else { state.as_ref().map(AbstractState::fork) })
            else {
                break;
            };
            if state.restrict(&arguments[0], false, |object| objects.contains(&object)) {
                match callee {
                    Some(callee) => self.call(state, callee, arguments, exits)?,
                    None => self.call_on_raised(state, resolved, arguments, exits)?,
                }
            }
        }
        Ok(())
    }

    pub fn call(&mut self, state: AbstractState, callee: MethodId, arguments: &[Value], exits: &mut Exits) -> Step {
        let state = if self.is_open_world() { self.intercept(state, callee, arguments, exits)? } else { Some(state) };
        let Some(state) = state else { return Ok(()) };
        if let Some(summary) = self.summary(callee) {
            return self.nested(|this| this.apply(summary, state, callee, arguments, exits));
        }
        let (context, pc) = self.stack.last().map_or_else(Default::default, |frame| (frame.context, frame.pc));
        self.note_call(callee);
        if let Some(index) = self.recursions.iter().position(|recursion| recursion.method == callee) {
            return self.reenter(index, state, arguments, exits);
        }
        if self.stack.iter().any(|frame| frame.method == callee) {
            self.recursive.insert(callee);
            return Err(Stop::Restart);
        }
        let context = self.sites.enter(context, pc, callee);
        if self.recursive.contains(&callee) {
            return self.recurse(state, callee, context, arguments, exits);
        }
        let mut own = self.enter(state, callee, context, arguments)?;
        exits.returned.append(&mut own.returned);
        exits.thrown.append(&mut own.thrown);
        Ok(())
    }

    fn note_call(&mut self, callee: MethodId) {
        self.calls.extend(self.stack.last().map(|frame| (frame.method, frame.pc, callee)));
    }

    /// Runs the body of a method.
    pub fn enter(
        &mut self,
        mut state: AbstractState,
        method: MethodId,
        context: Context,
        arguments: &[Value],
    ) -> Step<Exits> {
        if !self.program.method(method).has_code() {
            return self.decline(format_args!("{} has no code", self.program.describe(method)));
        }
        let (body, depth) = (self.body(method)?, state.depth());
        let mut registers = vec![Value::Unknown; body.code.registers as usize];
        for (parameter, argument) in body.code.parameters.iter().zip(arguments) {
            registers[parameter.0 as usize] = argument.clone();
        }
        state.push_frame(registers);
        let sheltered = !self.stack.is_empty() && self.is_sheltered();
        self.stack.push(Activation { method, body: body.clone(), context, pc: 0, sheltered });
        let whole = 0..body.code.insns.len() as u32;
        let mut out = self.nested(|this| this.sweep(&body, whole, None, vec![(0, state)]))?;
        if !out.jumps.is_empty() {
            return self.decline("a jump has no place in the order of instructions");
        }
        self.stack.pop();
        for states in [&mut out.exits.returned, &mut out.exits.thrown] {
            states.iter_mut().for_each(|state| state.unwind_to(depth));
            self.reduce(states)?;
        }
        Ok(out.exits)
    }

    /// The states in which `class` is ready for use (JVMS 5.5).
    pub fn initialise(
        &mut self,
        mut state: AbstractState,
        class: ClassId,
        thrown: &mut Vec<AbstractState>,
    ) -> Step<Vec<AbstractState>> {
        if !self.tracks_statics(class) {
            return Ok(vec![state]);
        }
        if self.is_open_world() && class.is_user() {
            self.initialise_if_new(&mut state, class, thrown)?;
            return Ok(vec![state]);
        }
        let statics = self.sites.object(class, Origin::Statics);
        let stages = state.initialised(statics);
        if stages.may_be(Initialised::FAILED) {
            self.raise(&state, "java/lang/NoClassDefFoundError", thrown)?;
        }
        state.set_initialised(statics, Initialised::DONE);
        if !stages.may_be(Initialised::NO) {
            return Ok(Vec::from_iter(stages.may_be(Initialised::DONE).then_some(state)));
        }
        let mut ready = Vec::from_iter(stages.may_be(Initialised::DONE).then(|| state.fork()));
        let mut exits = self.nested(|this| this.run_initialiser(state, class, statics))?;
        ready.append(&mut exits.returned);
        ready.iter_mut().for_each(|state| (state.flag, state.result) = (None, Value::Unknown));
        let error = self.class("java/lang/Error")?;
        for mut state in exits.thrown {
            state.set_initialised(statics, Initialised::FAILED);
            self.raise(&state, "java/lang/ExceptionInInitializerError", thrown)?;
            if state.restrict(&state.result.clone(), false, |object| self.is_instance(object, error) != Some(false)) {
                thrown.push(state);
            }
        }
        self.reduce(&mut ready)?;
        Ok(ready)
    }

    fn run_initialiser(&mut self, mut state: AbstractState, class: ClassId, statics: Object) -> Step<Exits> {
        let linked = self.program.class(class);
        let mut cells = vec![Value::Unknown];
        for field in linked.fields.iter().filter(|field| field.is_static()) {
            cells.push(self.constant_value(&mut state, field)?.unwrap_or(Value::zero(field.storage)));
        }
        state.replace(statics, cells);
        self.initialising += 1;
        let mut exits = Exits { returned: vec![state], thrown: Vec::new() };
        for parent in self.program.initialised_before(class) {
            for state in std::mem::take(&mut exits.returned) {
                exits.returned.append(&mut self.initialise(state, parent, &mut exits.thrown)?);
            }
        }
        if let Some(initialiser) = linked.initialiser() {
            self.note_call(initialiser.id);
            // It runs once, so its objects are the same wherever it starts from.
            let context = self.sites.enter(Context::default(), 0, initialiser.id);
            for state in std::mem::take(&mut exits.returned) {
                let mut own = self.enter(state, initialiser.id, context, &[])?;
                exits.returned.append(&mut own.returned);
                exits.thrown.append(&mut own.thrown);
            }
        }
        self.initialising -= 1;
        Ok(exits)
    }

    /// What a static field holds before its class's initialiser runs, if not zero.
    pub fn constant_value(&mut self, state: &mut AbstractState, field: &Field) -> Step<Option<Value>> {
        Ok(Some(match self.program.class(field.id.class).constant_value(field) {
            None => return Ok(None),
            Some(Constant::Int(value)) => Value::Int(arithmetic::wrap(state, Poly::of(value), field.storage)),
            Some(Constant::Long(value)) => Value::int(value),
            Some(Constant::Float(_) | Constant::Double(_)) => Value::Float,
            Some(Constant::Text(units)) => self.literal(state, &units)?,
            Some(_) => Value::Unknown,
        }))
    }
}
