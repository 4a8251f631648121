//! How a model throws what the contract of its method says.

use super::text::{is_text, length_of};
use crate::contract::{Argument, Bounds, CallsBack, Contract, Demand};
use crate::program::Shape;
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::term::Term;
use crate::vm::{Step, Stop, Value, Vm};

impl Vm<'_> {
    fn contract(&self) -> Step<&'static Contract> {
        #[cfg(test)]
        super::usage::note_contract(self.callee);
        let lacking = || Stop::unsupported(format!("{}, which has no contract", self.program.describe(self.callee)));
        Contract::of(self.program, self.callee).ok_or_else(lacking)
    }

    /// Throws as the first demand that the arguments do not meet. Call it before changing the state.
    pub(super) fn check_demands(&mut self, args: &[Value]) -> Step<()> {
        for &demand in self.contract()?.demands {
            let is_met = match demand {
                Demand::NotNull(argument) => self.test(Cond::Ne, Ty::Ref, args[argument], Value::NULL, false)?,
                Demand::AlikeArrays(a, b) => {
                    let (a, b) = (self.element_storage(args[a])?, self.element_storage(args[b])?);
                    a.is_some() && a == b
                }
                Demand::Within(bounds, _) => self.is_within(bounds, args)?,
            };
            match demand {
                _ if is_met => {}
                Demand::NotNull(_) => return Err(self.throw(demand.exception().class(), None)),
                _ => return Err(self.throw_unworded(demand.exception().class())),
            }
        }
        Ok(())
    }

    /// Throws the first of the contract's other exceptions, unless the condition holds.
    pub(super) fn fail_unless(&mut self, condition: Term) -> Step<()> {
        let exception = self.contract()?.throws.first().ok_or_else(|| self.ill_typed())?;
        if self.decide(condition)? { Ok(()) } else { Err(self.throw_unworded(exception.class())) }
    }

    /// Whether the method may call the program through an argument that is no string or builder. Only the JDK's own
    /// bytecode makes such calls in their real order.
    pub(super) fn may_call_back(&mut self, args: &[Value]) -> Step<bool> {
        if self.contract()?.calls_back == CallsBack::Never {
            return Ok(false);
        }
        for &argument in args[1..].iter().filter(|argument| matches!(argument, Value::Ref(_) | Value::Either(_))) {
            let object = self.reference(argument)?;
            if !object.is_null() && !is_text(self, object)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn element_storage(&mut self, value: Value) -> Step<Option<Storage>> {
        let object = self.reference(value)?;
        Ok(match self.program.class(self.class_of(object)?).shape {
            Shape::Array { storage, .. } => Some(storage),
            _ => None,
        })
    }

    /// The length of an array or a text.
    fn size(&mut self, value: Value) -> Step<Value> {
        if self.test(Cond::Eq, Ty::Ref, value, Value::NULL, false)? {
            return Ok(Value::Int("null".len() as i32));
        }
        let is_array = |vm: &Self, value| matches!(value, Value::Ref(id) if vm.array(id).is_ok());
        let mut any_is_array = false;
        self.session.for_each_object(value, |id| any_is_array |= is_array(self, id.into()));
        if !any_is_array {
            return length_of(self, value);
        }
        let array = self.reference(value)?;
        Ok(self.array(array)?.length)
    }

    fn is_within(&mut self, bounds: Bounds, args: &[Value]) -> Step<bool> {
        let number = |vm: &mut Self, argument: Argument| vm.settled(args[argument]);
        let size = |vm: &mut Self, argument: Argument| vm.size(args[argument]).and_then(|size| vm.term(size));
        let condition = match bounds {
            Bounds::Between { value, least, most } => {
                let value = number(self, value)?;
                let ends = [self.terms.at_least(value, least.into()), self.terms.at_most(value, most.into())];
                self.terms.all(&ends)
            }
            Bounds::Below { index, limit } => {
                let (index, limit) = (number(self, index)?, number(self, limit)?);
                self.is_index(index, limit)
            }
            Bounds::Index { index, of } => {
                let (index, size) = (number(self, index)?, size(self, of)?);
                self.is_index(index, size)
            }
            Bounds::After { index, of } => {
                let (index, size) = (number(self, index)?, size(self, of)?);
                let before = self.terms.plus(index, -1);
                self.is_index(before, size)
            }
            Bounds::Range { start, end, of } => {
                let (start, end, size) = (number(self, start)?, number(self, end)?, size(self, of)?);
                self.terms.is_span(start, end, size)
            }
            Bounds::ClampedRange { start, end, of } => {
                let (start, end, size) = (number(self, start)?, number(self, end)?, size(self, of)?);
                let ends = [self.terms.at_least(start, 0), self.terms.sle(start, end), self.terms.sle(start, size)];
                self.terms.all(&ends)
            }
            Bounds::Slice { start, count, of } => return self.has_room(args[start], args[count], args[of]),
            Bounds::Room { at, start, end, of } => {
                let count = self.binary(BinaryOp::Sub, Ty::Int, args[end], args[start])?;
                return self.has_room(args[at], count, args[of]);
            }
        };
        self.decide(condition)
    }

    fn is_index(&mut self, index: Term, limit: Term) -> Term {
        let ends = [self.terms.at_least(index, 0), self.terms.slt(index, limit)];
        self.terms.all(&ends)
    }

    /// Whether an array has `count` elements from `start` on. Concrete values stay out of the term table.
    fn has_room(&mut self, start: Value, count: Value, array: Value) -> Step<bool> {
        let size = self.size(array)?;
        let room = self.binary(BinaryOp::Sub, Ty::Int, size, start)?;
        let mut at_most = |a, b| self.test(Cond::Le, Ty::Int, a, b, false);
        Ok(at_most(Value::Int(0), start)? && at_most(Value::Int(0), count)? && at_most(count, room)?)
    }
}
