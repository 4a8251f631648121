//! `printf` to standard output. The JDK's formatter checks the format and calls the program's `toString`, but it gets
//! a constant in place of each symbolic number or string that it would only have laid out.

use super::Model::{Java, Rust};
use super::{Reply, Row};
use crate::program::descriptor::Storage;
use crate::vm::{ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/util/Formatter$FormatSpecifier.print", Rust(print)),
    ("java/io/PrintWriter.<init>(Ljava/io/OutputStream;Z)V", Java("Console.wrap")),
    ("java/lang/Throwable.printStackTrace(Ljava/io/PrintStream;)V", Java("Console.printStackTrace")),
];

/// The overloads end in the value and a locale. Newer JDKs pass the formatter before them.
fn print(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let parameters = vm.program.method(vm.callee).signature().parameters;
    let (formatter, ty) = match parameters[..] {
        [ty, "Ljava/util/Locale;"] => (vm.reference(args[0]).and_then(|id| vm.field(id, "this$0"))?, ty),
        ["Ljava/util/Formatter;", ty, "Ljava/util/Locale;"] => (args[1], ty),
        _ => return Ok(Reply::Bytecode),
    };
    let (at, formatter) = (args.len() - 2, vm.reference(formatter)?);
    let constant = match Storage::of(ty) {
        _ if !is_unread(vm, formatter)? => return Ok(Reply::Bytecode),
        Storage::Ref
            if ty == "Ljava/lang/String;" && !vm.all_concrete(&args[at..=at]) && !may_be_null(vm, args[at])? =>
        {
            vm.new_str("").into()
        }
        storage if storage != Storage::Ref && !args[at].is_concrete() => Value::zero(storage),
        _ => return Ok(Reply::Bytecode),
    };
    let mut args = args.to_vec();
    args[at] = constant;
    Ok(Reply::Call(vm.callee, args))
}

fn may_be_null(vm: &Vm, value: Value) -> Step<bool> {
    Ok(vm.guarded(value)?.iter().any(|alternative| alternative.1.is_null()))
}

/// Whether a formatter writes to standard output, directly or through a `PrintWriter`.
fn is_unread(vm: &mut Vm, formatter: ObjId) -> Step<bool> {
    let mut target = vm.field(formatter, "a")?;
    loop {
        let id = vm.reference(target)?;
        if id.is_null() {
            return Ok(false);
        }
        match &*vm.program.class(vm.class_of(id)?).name {
            "java/io/PrintWriter" => target = vm.field(id, "out")?,
            name => return Ok(matches!(name, "cupper/models/Console" | "cupper/models/Console$Sink")),
        }
    }
}
