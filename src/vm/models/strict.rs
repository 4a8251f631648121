//! The functions of `StrictMath` whose results are fixed by an algorithm, and may differ from those of `Math`.

use super::Model::Rust;
use super::{Reply, Row, reply, reply_term};
use crate::term::{MathFn, Sort};
use crate::vm::{Step, Value, Vm};

pub const MODELS: &[Row] = &[("java/lang/StrictMath.*", Rust(function))];

fn function(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let method = vm.program.method(vm.callee);
    let Ok(function) = method.name.parse::<MathFn>() else { return Ok(Reply::Bytecode) };
    if let (Value::Double(x), Some(&Value::Double(y))) = (args[0], args.last()) {
        let native = (!method.has_code()).then(|| vm.program.strict_math(&method.name, x, y)).flatten();
        return native.map_or(Ok(Reply::Bytecode), |result| reply(Value::Double(result)));
    }
    // Any result that `Math` could give: NaN exactly outside the domain, and otherwise within the range.
    vm.approximate("a function of StrictMath on a symbolic value");
    let (x, any) = (vm.term(args[0])?, vm.fresh(Sort::F64));
    let mut within = |value, (low, high): (f64, f64)| {
        let (low, high) = (vm.terms.double(low), vm.terms.double(high));
        let (above, below) = (vm.terms.fle(low, value), vm.terms.fle(value, high));
        vm.terms.and(above, below)
    };
    let Some(domain) = function.domain().filter(|_| function.arity() == 1) else { return reply_term(vm, any) };
    let (defined, possible) = (within(x, domain), within(any, function.range()));
    let (one, nan) = (vm.terms.double(1.0), vm.terms.double(f64::NAN));
    let number = vm.terms.ite(possible, any, one);
    let result = vm.terms.ite(defined, number, nan);
    reply_term(vm, result)
}
