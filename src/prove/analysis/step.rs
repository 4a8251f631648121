//! The abstract meaning of each instruction.

use super::analyser::{Analyser, Exits, Step};
use super::domain::{AbstractState, LENGTH, Object, Poly, Range, Target, Value};
use super::flow::Outflow;
use super::open::Access;
use super::sites::Origin;
use super::{arithmetic, library};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, BinaryOp, Check, Cond, FieldRef, Insn, Number, Reg, Switch, Ty};
use crate::program::{ClassId, Flags};

/// The integral type of a register, if it has one.
fn integral(ty: Ty) -> Option<Storage> {
    match ty {
        Ty::Int => Some(Storage::Int),
        Ty::Long => Some(Storage::Long),
        _ => None,
    }
}

pub fn operand(state: &AbstractState, arg: Arg) -> Value {
    match arg {
        Arg::Reg(reg) => state.registers()[reg.0 as usize].clone(),
        Arg::Int(value) => Value::int(value),
        Arg::Null => Value::Null,
    }
}

impl Analyser<'_> {
    /// The states that fall through go to `next`.
    pub fn step(
        &mut self,
        insn: &Insn,
        mut state: AbstractState,
        next: &mut Vec<AbstractState>,
        out: &mut Outflow,
    ) -> Step {
        let (program, from) = (self.program, self.current().class);
        let thrown = &mut out.exits.thrown;
        let result = match *insn {
            Insn::Move { src, .. } => {
                if let Arg::Int(truth @ (0 | 1)) = src {
                    state.flag = Some(truth == 1);
                }
                operand(&state, src)
            }
            Insn::Number { value: Number::Long(value), .. } => Value::int(value),
            Insn::Number { .. } => Value::Float,
            Insn::Text { ref units, .. } => self.literal(&mut state, units)?,
            Insn::Mirror { ref class, .. } => self.mirror(&mut state, program.resolve_class(from, class)?)?,
            Insn::Neg { ty, a, .. } => self.binary(&mut state, BinaryOp::Sub, ty, Arg::Int(0), a)?,
            Insn::Binary { op, ty, a, b, .. } => self.binary(&mut state, op, ty, a, b)?,
            Insn::Convert { from, to, a, .. } => match (integral(from), integral(to.ty())) {
                (Some(from), Some(_)) => {
                    let value = self.integer(&mut state, a, from)?;
                    Value::Int(arithmetic::wrap(&mut state, value, to))
                }
                _ => Value::any(to),
            },
            Insn::Compare { .. } => Value::Ints(Range::new(-1, 1)),
            Insn::If { cond, ty, a, b, target, .. } => {
                state.flag = None;
                let mut taken = state.fork();
                if self.assume(&mut taken, cond, ty, a, b)? {
                    out.jumps.push((target, taken));
                }
                next.extend(self.assume(&mut state, opposite(cond), ty, a, b)?.then_some(state));
                return Ok(());
            }
            Insn::Goto(target) => {
                out.jumps.push((target, state));
                return Ok(());
            }
            Insn::Switch(key, ref switch) => return self.switch(state, key, switch, out),
            Insn::Meet { .. } | Insn::Monitor { .. } => Value::Unknown,
            Insn::Check(ref check) => {
                next.extend(self.check(&mut state, check, thrown)?.then_some(state));
                return Ok(());
            }
            Insn::New { dst, ref class } => {
                let class = program.resolve_class(from, class)?;
                if program.class(class).flags.has(Flags::ABSTRACT | Flags::INTERFACE) {
                    return self.decline("an abstract class is instantiated");
                }
                self.note_construction(class)?;
                for mut state in self.initialise(state, class, thrown)? {
                    let object = self.allocate(&mut state, class);
                    self.finish(state, Some(dst), object, next)?;
                }
                return Ok(());
            }
            Insn::NewArray { ref class, ref lengths, .. } => {
                let lengths = lengths.iter().map(|&length| self.integer(&mut state, length, Storage::Int));
                let lengths = lengths.collect::<Step<Vec<_>>>()?;
                if !self.can_allocate(&state, &lengths, thrown)? {
                    return Ok(());
                }
                self.allocate_arrays(&mut state, program.resolve_class(from, class)?, &lengths)
            }
            Insn::Length { array, .. } => {
                let array = operand(&state, array);
                Value::Int(self.length(&mut state, &array)?)
            }
            Insn::Load { array, index, .. } => {
                let (array, index) = (operand(&state, array), self.integer(&mut state, index, Storage::Int)?);
                let element = state.load(&array, &index);
                self.fit_element(&mut state, &array, element)?
            }
            Insn::Store { storage, array, index, value } => {
                let (array, index) = (operand(&state, array), self.integer(&mut state, index, Storage::Int)?);
                let value = self.element_value(&mut state, &array, storage, value)?;
                let value = self.share_element(&mut state, &array, value)?;
                state.store(&array, Some(&index), value);
                Value::Unknown
            }
            Insn::GetField { dst, object, ref field } => {
                let Some(local) = self.access_input(state, object, field, Access::Read(dst), next)? else {
                    return Ok(());
                };
                state = local;
                let object = operand(&state, object);
                let cell = self.field_cell(&state, &object, field)?;
                let value = state.read(&object, cell);
                for state in self.follow_link(state, &object, cell, &value)? {
                    self.finish(state, Some(dst), value.clone(), next)?;
                }
                return Ok(());
            }
            Insn::PutField { object, value, ref field } => {
                let Some(local) = self.access_input(state, object, field, Access::Write(value), next)? else {
                    return Ok(());
                };
                state = local;
                let (object, value) = (operand(&state, object), self.narrowed(&mut state, value, field.storage)?);
                let cell = self.field_cell(&state, &object, field)?;
                state.write(&object, cell, value);
                self.relate_links(&mut state, &object, cell)?;
                Value::Unknown
            }
            Insn::GetStatic { dst, ref field } => {
                return self.access_static(state, field, Access::Read(dst), next, thrown);
            }
            Insn::PutStatic { value, ref field } => {
                return self.access_static(state, field, Access::Write(value), next, thrown);
            }
            Insn::InstanceOf { dst, object, ref class } => {
                let (object, class) = (operand(&state, object), program.resolve_class(from, class)?);
                self.target(&state, &object)?;
                for (truth, mut state) in [(true, state.fork()), (false, state)] {
                    if state.restrict(&object, !truth, |object| self.is_instance(object, class) != Some(!truth))
                        && (!truth || self.narrow(&mut state, &object, class)?)
                    {
                        state.flag = Some(truth);
                        self.finish(state, Some(dst), Value::int(truth), next)?;
                    }
                }
                return Ok(());
            }
            Insn::Invoke(ref call) => {
                let mut exits = Exits::default();
                match self.is_surveying() {
                    true => self.survey_call(state, call, &mut exits)?,
                    false => self.invoke(state, call, &mut exits)?,
                }
                thrown.append(&mut exits.thrown);
                for mut state in exits.returned {
                    let result = std::mem::take(&mut state.result);
                    self.finish(state, call.dst, result, next)?;
                }
                return Ok(());
            }
            Insn::Return(value) => {
                let declared = program.method(self.current()).descriptor.rsplit(')').next().unwrap_or_default();
                let result = value.map(|value| self.narrowed(&mut state, value, Storage::of(declared))).transpose()?;
                state.flag = [false, true].into_iter().find(|&truth| result == Some(Value::int(truth)));
                out.exits.give(state, result.unwrap_or_default());
                return Ok(());
            }
            Insn::Throw(throwable) => {
                let throwable = operand(&state, throwable);
                return self.throw(state, throwable, thrown);
            }
            Insn::Unsupported(what) => return self.decline(what),
        };
        self.finish(state, insn.dst(), result, next)
    }

    pub fn finish(
        &self,
        mut state: AbstractState,
        dst: Option<Reg>,
        result: Value,
        next: &mut Vec<AbstractState>,
    ) -> Step {
        match (dst, result) {
            (None, _) => {}
            // It was read from a place that does not exist.
            (_, Value::Empty) => return Ok(()),
            (_, Value::Unknown) => return self.decline("a value is not tracked"),
            (Some(dst), result) => {
                let result = state.pick(result);
                state.set(dst, result);
            }
        }
        next.push(state);
        Ok(())
    }

    fn integer(&self, state: &mut AbstractState, arg: Arg, storage: Storage) -> Step<Poly> {
        let value = operand(state, arg);
        self.as_integer(state, value, Range::of(storage))
    }

    /// The integer in `value`, which is known to lie within `range`.
    pub fn as_integer(&self, state: &mut AbstractState, value: Value, range: Range) -> Step<Poly> {
        let Value::Int(value) = value else { return self.decline("an integer is not tracked") };
        state.numbers.confine(&value, range);
        Ok(value)
    }

    pub fn target(&self, state: &AbstractState, value: &Value) -> Step<Target> {
        state.target(value).map_or_else(|| self.decline("a reference is not tracked"), Ok)
    }

    /// Of an array or string that is not null.
    pub fn length(&self, state: &mut AbstractState, value: &Value) -> Step<Poly> {
        if let Some(units) = self.literal_text(state, value) {
            return Ok(Poly::of(units.len() as u64));
        }
        let length = state.read(value, LENGTH);
        self.as_integer(state, length, Range::LENGTH)
    }

    pub fn literal(&mut self, state: &mut AbstractState, units: &[u16]) -> Step<Value> {
        let class = self.class("java/lang/String")?;
        Ok(state.reference(self.sites.object(class, Origin::Literal(units.into()))))
    }

    /// The text of a reference that is null or one certain literal.
    pub fn literal_text(&self, state: &AbstractState, value: &Value) -> Option<&[u16]> {
        match &self.sites.of(state.target(value)?.single()?).origin {
            Origin::Literal(units) => Some(units),
            _ => None,
        }
    }

    pub fn mirror(&mut self, state: &mut AbstractState, of: ClassId) -> Step<Value> {
        let class = self.class("java/lang/Class")?;
        Ok(state.reference(self.sites.object(class, Origin::Mirror(of))))
    }

    fn binary(&mut self, state: &mut AbstractState, op: BinaryOp, ty: Ty, a: Arg, b: Arg) -> Step<Value> {
        let Some(storage) = integral(ty) else { return Ok(Value::Float) };
        let (a, b) = (self.integer(state, a, storage)?, self.integer(state, b, storage)?);
        if matches!(op, BinaryOp::Rem | BinaryOp::And) {
            self.note_threshold(&b);
        }
        Ok(Value::Int(arithmetic::binary(state, op, storage, a, b)))
    }

    fn note_threshold(&mut self, value: &Poly) {
        if let Some(constant) = value.as_constant().filter(|_| self.precision.careful_loops) {
            self.thresholds.extend([constant - 1, constant]);
        }
    }

    /// What a field of type `storage` holds once `value` is written to it.
    pub fn narrowed(&self, state: &mut AbstractState, value: Arg, storage: Storage) -> Step<Value> {
        if !matches!(storage, Storage::Boolean | Storage::Byte | Storage::Char | Storage::Short) {
            return Ok(operand(state, value));
        }
        let value = self.integer(state, value, Storage::Int)?;
        Ok(Value::Int(arithmetic::wrap(state, value, storage)))
    }

    fn element_value(&self, state: &mut AbstractState, array: &Value, storage: Storage, value: Arg) -> Step<Value> {
        let holds = |&array: &Object| self.element(self.sites.of(array).class).map(|element| element.1);
        let arrays = self.target(state, array)?.objects;
        let actual = arrays.first().and_then(holds).unwrap_or(storage);
        if arrays.iter().any(|array| holds(array) != Some(actual)) {
            return self.decline("an array's type is unclear");
        }
        self.narrowed(state, value, actual)
    }

    fn field_cell(&self, state: &AbstractState, object: &Value, field: &FieldRef) -> Step<usize> {
        let (id, slot) = self.program.resolve_field(self.current().class, field)?;
        let has_it = |&object: &Object| {
            let site = self.sites.of(object);
            matches!(site.origin, Origin::Allocated(..))
                && self.program.is_subtype(site.class, id.class)
                && (site.class.is_user() || !library::is_opaque(&self.program.class(site.class).name))
        };
        if !self.target(state, object)?.objects.iter().all(has_it) {
            return self.decline(format_args!("field {} of a summarised object is used", field.name));
        }
        Ok(slot as usize + 1)
    }

    /// Adds the condition to `state`; false if it cannot hold.
    fn assume(&mut self, state: &mut AbstractState, cond: Cond, ty: Ty, a: Arg, b: Arg) -> Step<bool> {
        if ty == Ty::Ref {
            let (a, b) = (operand(state, a), operand(state, b));
            let same = cond == Cond::Eq;
            return Ok(self.assume_identity(state, same, &a, &b)? && (!same || self.equate_classes(state, &a, &b)?));
        }
        let Some(storage) = integral(ty) else { return Ok(true) };
        let (a, b) = (self.integer(state, a, storage)?, self.integer(state, b, storage)?);
        self.note_threshold(&b);
        let numbers = &mut state.numbers;
        Ok(match cond {
            Cond::Eq => numbers.assume_zero(&(&a - &b)),
            Cond::Ne => numbers.assume_nonzero(&(&a - &b)),
            Cond::Lt => numbers.assume(&b - &a - 1),
            Cond::Le => numbers.assume(&b - &a),
            Cond::Gt => numbers.assume(&a - &b - 1),
            Cond::Ge => numbers.assume(&a - &b),
        })
    }

    fn assume_identity(&self, state: &mut AbstractState, same: bool, a: &Value, b: &Value) -> Step<bool> {
        let (of_a, of_b) = (self.target(state, a)?, self.target(state, b)?);
        if a == b {
            return Ok(same);
        }
        Ok([(a, &of_b), (b, &of_a)].into_iter().all(|(value, other)| {
            if same {
                let literal = |object| matches!(self.sites.of(object).origin, Origin::Literal(_));
                let twins = |x, y| {
                    x == y
                        || self.may_be_same_input(x, y)
                        || self.sites.of(x).class == self.sites.of(y).class
                            && (self.is_shareable(x) || self.is_shareable(y))
                            && !(literal(x) && literal(y))
                        || [x, y].iter().all(|&object| self.sites.of(object).origin == Origin::Raised)
                };
                state.restrict(value, other.null, |object| other.objects.iter().any(|&twin| twins(object, twin)))
            } else {
                let excluded = other.single().filter(|_| !other.null);
                state.restrict(value, !other.objects.is_empty(), |object| Some(object) != excluded)
            }
        }))
    }

    fn switch(&mut self, mut state: AbstractState, key: Arg, switch: &Switch, out: &mut Outflow) -> Step {
        let key = self.integer(&mut state, key, Storage::Int)?;
        state.flag = None;
        for &(case, target) in &switch.cases {
            self.tick()?;
            let (mut taken, difference) = (state.fork(), key.clone() - i128::from(case));
            if taken.numbers.assume_zero(&difference) {
                out.jumps.push((target, taken));
            }
            if !state.numbers.assume_nonzero(&difference) {
                return Ok(());
            }
        }
        out.jumps.push((switch.default, state));
        Ok(())
    }

    /// Raises `exception` unless each claim is known to be at least zero, then assumes that. False if one cannot be.
    pub fn require(
        &mut self,
        state: &mut AbstractState,
        claims: &[Poly],
        exception: &str,
        thrown: &mut Vec<AbstractState>,
    ) -> Step<bool> {
        if claims.iter().all(|claim| state.numbers.proves(claim)) {
            return Ok(true);
        }
        self.raise(state, exception, thrown)?;
        Ok(claims.iter().all(|claim| state.numbers.assume(claim.clone()) && arithmetic::assume_unwrapped(state, claim)))
    }

    pub fn require_non_null(
        &mut self,
        state: &mut AbstractState,
        value: &Value,
        thrown: &mut Vec<AbstractState>,
    ) -> Step<bool> {
        if self.target(state, value)?.null {
            self.raise(state, "java/lang/NullPointerException", thrown)?;
        }
        Ok(state.restrict(value, false, |_| true))
    }

    /// Whether every array of `arrays` can hold every object of `values`.
    pub fn can_hold(&self, arrays: &Target, values: &Target) -> bool {
        arrays.objects.iter().all(|&array| {
            let element = self.element(self.sites.of(array).class).filter(|_| self.has_exact_class(array));
            let fits = |&value: &Object| element.and_then(|element| self.is_instance(value, element.0)) == Some(true);
            values.objects.iter().all(fits)
        })
    }

    /// False if the check cannot pass.
    fn check(&mut self, state: &mut AbstractState, check: &Check, thrown: &mut Vec<AbstractState>) -> Step<bool> {
        match *check {
            Check::Null(value) => self.require_non_null(state, &operand(state, value), thrown),
            Check::Bounds { array, index } => {
                let length = self.length(state, &operand(state, array))?;
                let index = self.integer(state, index, Storage::Int)?;
                self.note_threshold(&length);
                self.require(state, &[&length - &index - 1, index], "java/lang/ArrayIndexOutOfBoundsException", thrown)
            }
            Check::Size(length) => {
                let length = self.integer(state, length, Storage::Int)?;
                self.require(state, &[length], "java/lang/NegativeArraySizeException", thrown)
            }
            Check::Zero(_, divisor) => {
                let divisor = self.integer(state, divisor, Storage::Long)?;
                if !state.numbers.proves_nonzero(&divisor) {
                    self.raise(state, "java/lang/ArithmeticException", thrown)?;
                }
                Ok(state.numbers.assume_nonzero(&divisor))
            }
            Check::Cast(value, ref class) => {
                let (value, class) = (operand(state, value), self.program.resolve_class(self.current().class, class)?);
                if self
                    .target(state, &value)?
                    .objects
                    .iter()
                    .any(|&object| self.is_instance(object, class) != Some(true))
                {
                    self.raise(state, "java/lang/ClassCastException", thrown)?;
                }
                let passes = state.restrict(&value, true, |object| self.is_instance(object, class) != Some(false));
                Ok(passes && self.narrow(state, &value, class)?)
            }
            Check::Store { array, value } => {
                let [arrays, values] = [array, value].map(|arg| self.target(state, &operand(state, arg)));
                if !self.can_hold(&arrays?, &values?)
                    && !state.is_element(&operand(state, array), &operand(state, value))
                {
                    self.raise(state, "java/lang/ArrayStoreException", thrown)?;
                }
                Ok(true)
            }
        }
    }

    fn access_static(
        &mut self,
        mut state: AbstractState,
        field: &FieldRef,
        access: Access,
        next: &mut Vec<AbstractState>,
        thrown: &mut Vec<AbstractState>,
    ) -> Step {
        let (id, slot) = self.program.resolve_field(self.current().class, field)?;
        if self.is_open_world() && (id.class.is_user() || self.program.class(id.class).hidden) {
            return self.access_open_static(state, self.program.field(id), access, next, thrown);
        }
        if !self.tracks_statics(id.class) {
            let Access::Read(dst) = access else { return self.decline("a static field of the JDK is written") };
            let value = self.library_static(&mut state, id)?;
            return self.finish(state, Some(dst), value, next);
        }
        let (statics, cell) = (self.sites.object(id.class, Origin::Statics), slot as usize + 1);
        for mut state in self.initialise(state, id.class, thrown)? {
            match access {
                Access::Read(dst) => {
                    let value = state.read_single(statics, cell);
                    self.finish(state, Some(dst), value, next)?;
                }
                Access::Write(value) => {
                    let value = self.narrowed(&mut state, value, field.storage)?;
                    state.set_cell(statics, cell, value);
                    next.push(state);
                }
            }
        }
        Ok(())
    }
}

/// For integers and references, which have no NaN.
fn opposite(cond: Cond) -> Cond {
    match cond {
        Cond::Eq => Cond::Ne,
        Cond::Ne => Cond::Eq,
        Cond::Lt => Cond::Ge,
        Cond::Ge => Cond::Lt,
        Cond::Gt => Cond::Le,
        Cond::Le => Cond::Gt,
    }
}
