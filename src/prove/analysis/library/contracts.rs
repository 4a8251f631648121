//! A contract in the abstract: what is thrown before a method's work, and its effect where no summary knows more.

use super::{Invocation, text};
use crate::contract::{Argument, Bounds, CallsBack, Demand, Exception, Returns, Writes};
use crate::program::descriptor::Storage;
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{Poly, Range, Value};

impl Analyser<'_> {
    /// Throws for each demand that may not be met, and then assumes it. False if the call cannot get past them.
    pub(super) fn admit(&mut self, call: &mut Invocation) -> Step<bool> {
        let (contract, arguments) = (call.contract, call.arguments);
        let parameters = &arguments[usize::from(!call.method.is_static())..];
        let targets: Vec<_> = parameters.iter().filter_map(|parameter| call.state.target(parameter)).collect();
        if contract.calls_back == CallsBack::Arguments && !targets.iter().all(|target| self.is_plain(target)) {
            return self.decline_callback(call);
        }
        if contract.throws.contains(&Exception::NullPointer) && targets.iter().any(|target| target.null) {
            self.fail(call, Exception::NullPointer)?;
        }
        for &demand in contract.demands {
            let (exception, thrown) = (demand.exception().class(), &mut call.exits.thrown);
            let may_be_met = match demand {
                Demand::NotNull(argument) => self.require_non_null(&mut call.state, &arguments[argument], thrown)?,
                Demand::AlikeArrays(a, b) => {
                    let [a, b] = [a, b].map(|array| self.class_of(&call.state, &arguments[array]));
                    let [a, b] = [a?, b?].map(|class| self.element(class).map(|element| element.1));
                    let are_alike = a.is_some() && a == b;
                    if !are_alike {
                        self.raise(&call.state, exception, thrown)?;
                    }
                    are_alike
                }
                Demand::Within(bounds, _) => {
                    let claims = self.claims(call, bounds)?;
                    self.require(&mut call.state, &claims, exception, &mut call.exits.thrown)?
                }
            };
            if !may_be_met {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn decline_callback<T>(&self, call: &Invocation) -> Step<T> {
        self.decline(format_args!("{} may call the program back", self.program.describe(call.method.id)))
    }

    /// The bounds hold if none of these is negative.
    fn claims(&self, call: &mut Invocation, bounds: Bounds) -> Step<Vec<Poly>> {
        Ok(match bounds {
            Bounds::Between { value, least, most } => {
                let value = self.argument(call, value)?;
                let below = (most < i32::MAX).then(|| -&value + i128::from(most));
                below.into_iter().chain([value - i128::from(least)]).collect()
            }
            Bounds::Below { index, limit } => {
                let (index, limit) = (self.argument(call, index)?, self.argument(call, limit)?);
                vec![&limit - &index - 1, index]
            }
            Bounds::Index { index, of } => {
                let (index, size) = (self.argument(call, index)?, self.size_of_argument(call, of)?);
                vec![&size - &index - 1, index]
            }
            Bounds::After { index, of } => {
                let (index, size) = (self.argument(call, index)?, self.size_of_argument(call, of)?);
                vec![&size - &index, index - 1]
            }
            Bounds::Range { start, end, of } => {
                let (start, end, size) =
                    (self.argument(call, start)?, self.argument(call, end)?, self.size_of_argument(call, of)?);
                vec![start.clone(), &size - &end, &end - &start]
            }
            Bounds::ClampedRange { start, end, of } => {
                let (start, end, size) =
                    (self.argument(call, start)?, self.argument(call, end)?, self.size_of_argument(call, of)?);
                vec![&size - &start, &end - &start, start]
            }
            Bounds::Slice { start, count, of } => {
                let (start, count) = (self.argument(call, start)?, self.argument(call, count)?);
                let spare = &self.size_of_argument(call, of)? - &(&start + &count);
                vec![start, count, spare]
            }
            Bounds::Room { at, start, end, of } => {
                let (at, count) = (self.argument(call, at)?, &self.argument(call, end)? - &self.argument(call, start)?);
                vec![&self.size_of_argument(call, of)? - &(&at + &count), at]
            }
        })
    }

    /// The length of an array or a text.
    fn size_of_argument(&self, call: &mut Invocation, argument: Argument) -> Step<Poly> {
        let value = &call.arguments[argument];
        let target = self.target(&call.state, value)?;
        if argument == 0 && !call.method.is_static() {
            self.own_length(call)
        } else if !target.null && target.objects.iter().all(|&it| self.element(self.sites.of(it).class).is_some()) {
            self.length(&mut call.state, value)
        } else {
            self.text_length(&mut call.state, value)
        }
    }

    /// All that the contract allows of a call that has been admitted.
    pub(super) fn do_anything(&mut self, mut call: Invocation) -> Step {
        let contract = call.contract;
        if contract.calls_back == CallsBack::Reachable {
            return self.decline_callback(&call);
        }
        match contract.writes {
            Writes::Nothing | Writes::Receiver => {}
            Writes::Text => {
                let length = call.state.numbers.fresh(Range::LENGTH);
                self.set_own_length(&mut call, length);
            }
            Writes::Elements(argument) => {
                let receivers = usize::from(!call.method.is_static());
                let storage = Storage::of(&call.method.signature().parameters[argument - receivers][1..]);
                call.state.store(&call.arguments[argument], None, Value::any(storage));
            }
        }
        for &exception in contract.throws.iter().filter(|&&exception| exception != Exception::NullPointer) {
            self.fail(&mut call, exception)?;
        }
        match contract.returns {
            Returns::Never => Ok(()),
            Returns::FirstArgument => call.give_receiver(),
            Returns::ValueOrNull if call.method.descriptor.ends_with(';') => text::string_or_null(self, call),
            Returns::Value | Returns::ValueOrNull => self.give_any(call),
        }
    }
}
