//! The methods that a test may call to look at an object: they change nothing, and read no clock, file or setting.

use rustc_hash::FxHashSet;

use super::api::{is_concrete, is_identifier, is_value};
use crate::program::ir::{Dispatch, Insn};
use crate::program::{Class, Flags, Method, MethodId, Program};

/// How many methods one getter may reach.
const MOST_METHODS: usize = 64;

/// Classes of the JDK that only compute, beside those of values.
const HARMLESS_CLASSES: &str = "java/lang/AbstractStringBuilder java/lang/CharSequence java/lang/Enum java/lang/Math \
    java/lang/Number java/lang/Object java/lang/Record java/lang/StringBuffer java/lang/StringBuilder \
    java/util/Arrays java/util/Objects";
/// Methods in `java.util` and `java.lang` that only read, whatever their class.
const READERS: &str = "arraycopy contains containsKey copyOf empty get hasNext isEmpty isPresent iterator keySet next \
    of ofNullable orElse peek size toArray unmodifiableCollection unmodifiableList unmodifiableMap unmodifiableSet values";
/// Methods of those classes that read the world.
const WORLDLY: &str = "getBoolean getDefault getInteger getResource getResourceAsStream defaultCharset now random \
    randomUUID systemDefault wait";

/// The names of the public methods without parameters that the program gives a class, which is named as in Java's
/// `Class.getName`.
pub fn getters(program: &Program, class: &str) -> Vec<String> {
    let Ok(class) = program.load(&class.replace('.', "/")) else { return Vec::new() };
    let mut seen = FxHashSet::default();
    let methods = program.lineage(class).filter(|class| class.id.is_user()).flat_map(|class| &class.methods);
    let is_candidate = |method: &&Method| {
        let is_plain = method.flags.has(Flags::PUBLIC) && !method.flags.has(Flags::STATIC | Flags::SYNTHETIC);
        is_plain && method.descriptor.starts_with("()") && method.descriptor != "()V" && is_identifier(&method.name)
    };
    // A hash code is no part of a contract, and a `next` that only passes the call on would pass for a reader.
    let is_wanted = |name: &str| !matches!(name, "hashCode" | "clone") && !name.starts_with("next");
    let candidates = methods.filter(is_candidate).filter(|it| is_wanted(&it.name) && seen.insert(&it.name));
    let pure = candidates.filter(|method| only_reads(program, method, &mut FxHashSet::default()));
    pure.map(|method| method.name.clone()).collect()
}

fn only_reads(program: &Program, method: &Method, seen: &mut FxHashSet<MethodId>) -> bool {
    let class = program.class(method.id.class);
    if !class.id.is_user() {
        return is_harmless(program, class, method);
    }
    if !seen.insert(method.id) {
        return true;
    }
    let Some(code) = (method.has_code() && seen.len() <= MOST_METHODS).then(|| program.code(method).ok()).flatten()
    else {
        return false;
    };
    let makes_array = code.insns.iter().any(|insn| matches!(insn, Insn::NewArray { .. }));
    code.insns.iter().all(|insn| match insn {
        Insn::PutStatic { .. } | Insn::Unsupported(_) => false,
        Insn::PutField { .. } => method.name == "<init>",
        Insn::Store { .. } => makes_array,
        Insn::GetStatic { field, .. } => {
            program.resolve_field(class.id, field).is_ok_and(|(id, _)| program.field(id).flags.has(Flags::FINAL))
        }
        // It joins strings, or makes a lambda that no harmless method calls.
        Insn::Invoke(call) if call.is_dynamic() => true,
        Insn::Invoke(call) => program.resolve_call(class.id, call).is_ok_and(|named| {
            let targets = if call.dispatch == Dispatch::Virtual { overrides(program, named) } else { vec![named] };
            !targets.is_empty() && targets.into_iter().all(|target| only_reads(program, program.method(target), seen))
        }),
        _ => true,
    })
}

/// What a virtual call may run. A method of the JDK stands for all of its own overrides.
fn overrides(program: &Program, named: MethodId) -> Vec<MethodId> {
    if !named.class.is_user() {
        return vec![named];
    }
    let class = program.class(named.class);
    let receivers = program.subtypes(class).into_iter().chain([class]).filter(|class| is_concrete(class));
    receivers.filter_map(|receiver| program.select(receiver.id, named).ok()).collect()
}

fn is_harmless(program: &Program, class: &Class, method: &Method) -> bool {
    let listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_throwable = program.load("java/lang/Throwable").is_ok_and(|it| program.is_subtype(class.id, it));
    let computes = is_value(class) || is_throwable || listed(HARMLESS_CLASSES, &class.name);
    let copies = method.name == "<init>" && ["List", "Map", "Set"].iter().any(|kind| class.name.ends_with(kind));
    let reads = matches!(class.package(), "java/util" | "java/lang") && (copies || listed(READERS, &method.name));
    computes && !listed(WORLDLY, &method.name) || reads
}
