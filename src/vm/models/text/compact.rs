//! Where a program can tell that a real JVM keeps Latin-1 text in one byte for each character, as Cupper does not.

use crate::vm::models::Model::{Java, Rust};
use crate::vm::models::{Reply, Row};
use crate::vm::{Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/String.codePoints", Java("Compact.codePoints")),
    ("java/lang/StringBuilder.codePoints", Java("Compact.codePointsOfBuilder")),
    ("java/lang/StringBuffer.codePoints", Java("Compact.codePointsOfBuilder")),
    (
        "java/lang/String$CaseInsensitiveComparator.compare(Ljava/lang/String;Ljava/lang/String;)I",
        Java("Compact.compareIgnoringCase"),
    ),
    ("java/lang/StringUTF16.putCharsSB([BILjava/lang/CharSequence;II)V", Rust(put_chars)),
    ("cupper/models/Compact.guessReads", Rust(guess_reads)),
];

/// Only a sequence of the program's own can tell how it is read.
fn put_chars(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let sequence = vm.non_null(args[2])?;
    if vm.class_of(sequence)?.is_user() { vm.java_model("Compact.putChars", args) } else { Ok(Reply::Bytecode) }
}

fn guess_reads(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    vm.guess("how a builder reads a CharSequence that has characters beyond Latin-1");
    Ok(Reply::Void)
}
