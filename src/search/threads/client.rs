//! Whether the client of a method could end a wait by its next call, as it does for `take` by calling `put`.

use rustc_hash::FxHashSet;

use super::run::threads;
use crate::program::ir::Insn;
use crate::program::{Class, Field, FieldId, Flags, Method, Program};
use crate::strategy::Context;
use crate::vm::threads::{Awaited, ThreadId};
use crate::vm::{Init, ObjId, State, Value};

/// How the names of the JDK's methods begin that may end another thread's wait.
const WAKING: &str = "add arrive cancel clear close complete countDown drainTo exchange interrupt notify offer poll \
    push put release remove shutdown signal take transfer unpark";

/// `thread` waits for something that no thread holds. The error says why it is not known.
pub fn could_end(cx: &Context, state: &State, thread: ThreadId, awaited: Awaited) -> Result<bool, &'static str> {
    let (program, entry) = (&*cx.machine.program, cx.machine.program.method(cx.entry.target));
    let (Awaited::Notification(object) | Awaited::Blocker(object)) = awaited else { return Ok(false) };
    let mut jdk_calls = state.stack_of(thread).visible_sites(program).take_while(|site| !site.method.class.is_user());
    if !cx.entry.is_driven() || jdk_calls.any(|site| program.method(site.method).name.to_lowercase().ends_with("lock"))
    {
        return Ok(false);
    }
    let (stack, call) = (state.stack_of(ThreadId::ENTRY), cx.entry.calling_method(program));
    let frame = stack.frames.iter().find(|frame| Some(frame.method) == call);
    let code = call.and_then(|call| program.code(program.method(call)).ok());
    let operands = frame
        .zip(code)
        .map(|(frame, code)| code.parameters.iter().map(|it| stack.registers[(frame.base + it.0) as usize]));
    let mut operands = operands.into_iter().flatten();
    let receiver = (!entry.is_static() && entry.name != "<init>").then(|| operands.next()).flatten();
    let leads_there = |value: Value| reaches(program, state, value, object);
    if operands.any(leads_there) {
        return Ok(true);
    }

    let receiver =
        receiver.and_then(|it| if let Value::Ref(id) = it { state.heap.get(id).map(|it| (id, it)) } else { None });
    let value_of = |field: &Field| match (field.is_static(), state.init(field.id.class), receiver) {
        (true, Init::Begun(statics), _) => state.heap.get(statics)?.values().get(field.slot as usize).copied(),
        (false, _, Some((_, it))) if program.is_subtype(it.class, field.id.class) => {
            it.values().get(field.slot as usize).copied()
        }
        _ => None,
    };
    let classes = || program.user_classes().filter(|class| !class.hidden && !class.name.contains(crate::entry::DRIVER));
    let fields = classes().flat_map(|class| &class.fields).filter(|field| value_of(field).is_some_and(leads_there));
    let fields: Vec<_> = fields.collect();
    let is_itself = receiver.is_some_and(|it| it.0 == object)
        || state.heap.get(object).is_some_and(|it| it.class == cx.machine.session.known.class);
    let is_public =
        |flags: Flags| flags.has(Flags::PUBLIC) || !entry.flags.has(Flags::PUBLIC) && !flags.has(Flags::PRIVATE);
    let ids: Vec<_> = fields.iter().map(|field| field.id).collect();
    let is_related = |class: &&Class| {
        let is_receivers = program.is_subtype(receiver.map_or(entry.id.class, |it| it.1.class), class.id);
        is_receivers || ids.iter().any(|field| field.class == class.id)
    };
    let mut methods = classes().filter(is_related).flat_map(|class| &class.methods);
    let is_waker = |method: &Method| {
        let is_next_call = method.id != entry.id && is_public(method.flags) && !method.name.starts_with('<');
        is_next_call && wakes(program, method, (!is_itself).then_some(&ids))
    };
    if (is_itself || !ids.is_empty()) && (methods.any(is_waker) || fields.iter().any(|it| it.flags.has(Flags::PUBLIC)))
    {
        return Ok(true);
    }
    let is_out_of_reach = !is_itself && ids.is_empty() && !object.is_null();
    match is_out_of_reach || threads(state).ids().count() > 1 {
        true => Ok(false),
        false => Err("a wait that a call by another thread may or may not be able to end"),
    }
}

/// A thread's own objects are out of a client's reach.
fn reaches(program: &Program, state: &State, from: Value, target: ObjId) -> bool {
    let (mut pending, mut seen) = (vec![from], FxHashSet::default());
    let is_thread = |class| program.lineage(class).any(|class| class.name == "java/lang/Thread");
    while let Some(value) = pending.pop() {
        match value {
            Value::Ref(id) if id == target && !id.is_null() => return true,
            Value::Ref(id) if seen.insert(id) => {
                let object = state.heap.get(id).filter(|object| !is_thread(object.class));
                pending.extend(object.iter().flat_map(|object| object.values()));
            }
            _ => {}
        }
    }
    false
}

/// Whether a method, with the program's methods that it names, calls one that wakes, and reads one of `fields`.
fn wakes(program: &Program, method: &Method, fields: Option<&Vec<FieldId>>) -> bool {
    let (mut pending, mut seen) = (vec![method], FxHashSet::default());
    let (mut reads, mut wakes) = (fields.is_none(), false);
    while let Some(method) = pending.pop() {
        for insn in program.code(method).iter().filter(|_| seen.insert(method.id)).flat_map(|code| &code.insns) {
            let field = insn.field().and_then(|field| program.resolve_field(method.id.class, field).ok());
            reads |= field.zip(fields).is_some_and(|((field, _), fields)| fields.contains(&field));
            let Insn::Invoke(call) = insn else { continue };
            match program.resolve_call(method.id.class, call) {
                Ok(callee) if callee.class.is_user() => pending.push(program.method(callee)),
                _ => wakes |= WAKING.split(' ').any(|beginning| call.name.starts_with(beginning)),
            }
        }
    }
    reads && wakes
}
