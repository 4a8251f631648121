//! Says in a few words what an instruction does, and what a thread waits for.

use super::deadlock::{holder, reference};
use super::run::threads;
use crate::program::descriptor::{Signature, Storage};
use crate::program::ir::{Call, Dispatch, Insn};
use crate::program::{Program, Site};
use crate::strategy::values;
use crate::vm::threads::{Awaited, ThreadId};
use crate::vm::{Frame, Init, ObjId, State, Value, Vm};

const LONGEST_VALUE: usize = 32;

/// Numbers the locks of one class in the order in which they are first named.
#[derive(Default)]
pub struct Words {
    locks: Vec<(ObjId, String)>,
}

impl Words {
    /// `None` for an instruction that no other thread could notice.
    pub fn instruction(&mut self, vm: &Vm, frame: Frame) -> Option<String> {
        let (program, get) = (vm.program, |arg| vm.get(frame.base as usize, arg));
        let object = |arg| if let Value::Ref(id) = get(arg) { Some(id) } else { None };
        let initialises = |class: &str| format!("initialises {}", simple(class));
        Some(match program.instruction(frame.site())? {
            &Insn::Monitor { enter: true, object: lock } => {
                format!("locks {}", self.lock(program, vm.state, object(lock)?))
            }
            Insn::PutField { value, field, .. } | Insn::PutStatic { value, field } => {
                format!("writes {} = {}", field.name, show(vm, get(*value), field.storage))
            }
            insn @ (Insn::GetField { field, .. } | Insn::GetStatic { field, .. }) => {
                let (id, slot) = program.resolve_field(frame.method.class, field).ok()?;
                let holder = match (insn, vm.state.init(id.class)) {
                    (&Insn::GetField { object: holder, .. }, _) => object(holder)?,
                    (_, Init::Begun(statics)) => statics,
                    _ => return Some(initialises(&program.class(id.class).name)),
                };
                format!("reads {} = {}", field.name, show(vm, vm.slot(holder, slot as usize).ok()?, field.storage))
            }
            &Insn::Load { array, index, storage, .. } => {
                let Value::Int(index) = get(index) else { return None };
                let value = vm.array(object(array)?).ok()?.known.get(index as usize).copied();
                format!("reads [{index}] = {}", show(vm, value.unwrap_or(Value::zero(storage)), storage))
            }
            &Insn::Store { index, value, storage, .. } => {
                format!("writes [{}] = {}", show(vm, get(index), Storage::Int), show(vm, get(value), storage))
            }
            Insn::New { class, .. } => initialises(&class.name),
            Insn::Invoke(invoked) => call(vm, frame, invoked),
            _ => return None,
        })
    }

    fn lock(&mut self, program: &Program, state: &State, id: ObjId) -> String {
        if let Some((_, name)) = self.locks.iter().find(|named| named.0 == id) {
            return name.clone();
        }
        let Some(object) = state.heap.get(id) else { return "null".into() };
        if let Some(class) = object.mirrored(program) {
            return format!("{}.class", program.class(class).simple_name());
        }
        // The JDK's locks keep their state in a nested class.
        let class = program.class(object.class);
        let class =
            simple(if class.id.is_user() { &class.name } else { class.name.split('$').next().unwrap_or_default() });
        let number = 1 + self.locks.iter().filter(|named| named.1.starts_with(&format!("{class}#"))).count();
        self.locks.push((id, format!("{class}#{number}")));
        format!("{class}#{number}")
    }

    pub fn wait(&mut self, program: &Program, state: &State, thread: ThreadId, awaited: Awaited) -> String {
        let holder = holder(program, state, awaited);
        let name = holder.map(|it| if it == thread { "it".into() } else { name_of(program, state, it) });
        let has_ended = holder.is_some_and(|holder| !threads(state).is_active(holder));
        match (awaited, name) {
            (Awaited::End(_), Some(name)) => format!("waits for {name} to end"),
            (Awaited::Class(class), Some(name)) => {
                format!("waits for the class {}, which {name} is initialising", program.class(class).simple_name())
            }
            (Awaited::Monitor(lock) | Awaited::Blocker(lock), Some(name)) => {
                let verb = if has_ended { "held when it ended" } else { "holds" };
                format!("waits for {}, which {name} {verb}", self.lock(program, state, lock))
            }
            (Awaited::Notification(it), _) => format!("waits for a notify on {}", self.lock(program, state, it)),
            _ => {
                let inside = state.stack_of(thread).visible_sites(program).take_while(|it| !it.method.class.is_user());
                let name = |Site { method, .. }| {
                    format!("{}.{}", simple(&program.class(method.class).name), program.method(method).name)
                };
                inside.last().map_or("waits".into(), |call| format!("waits in {}", name(call)))
            }
        }
    }
}

/// Without a verb.
fn call(vm: &Vm, frame: Frame, call: &Call) -> String {
    let mut args = call.args.iter().map(|&arg| vm.get(frame.base as usize, arg));
    let receiver = (call.dispatch != Dispatch::Static).then(|| args.next()).flatten();
    let thread =
        receiver.and_then(|it| if let Value::Ref(id) = it { thread_name(vm.program, vm.state, id) } else { None });
    let types = Signature::parse(&call.descriptor).unwrap_or_default().parameters;
    let args = args.zip(types).map(|(arg, ty)| show(vm, arg, Storage::of(ty))).collect::<Vec<_>>().join(", ");
    match &*call.name {
        "<init>" => format!("new {}({args})", simple(&call.class)),
        name if call.class == "java/lang/Object" => format!("{name}({args})"),
        name => format!("{}.{name}({args})", thread.unwrap_or_else(|| simple(&call.class).into())),
    }
}

/// An object that has no short text goes by its class.
pub fn show(vm: &Vm, value: Value, storage: Storage) -> String {
    let class = if let Value::Ref(id) = value { vm.class_of(id).ok().map(|it| vm.program.class(it)) } else { None };
    match (values::show(vm, value, storage), class) {
        (_, Some(class)) if class.hidden => "a lambda".into(),
        (Some(text), _) if text.chars().count() <= LONGEST_VALUE => text,
        (_, Some(class)) => format!("a {}", simple(&class.name)),
        (text, None) => text.unwrap_or("?".into()),
    }
}

fn simple(class: &str) -> &str {
    let is_name = |part: &&str| !part.starts_with(|c: char| c.is_ascii_digit());
    if class.starts_with('[') { "array" } else { class.rsplit(['/', '$']).find(is_name).unwrap_or(class) }
}

pub fn name_of(program: &Program, state: &State, thread: ThreadId) -> String {
    let name = thread_name(program, state, threads(state).object(thread)).filter(|name| !name.is_empty());
    name.unwrap_or_else(|| format!("thread {}", thread.0))
}

/// `None` for another kind of object.
fn thread_name(program: &Program, state: &State, object: ObjId) -> Option<String> {
    program.lineage(state.heap.get(object)?.class).find(|class| class.name == "java/lang/Thread")?;
    let bytes = reference(program, state, reference(program, state, object, "name")?, "value")?;
    let unit = |pair: &[Value]| match *pair {
        [Value::Int(low), Value::Int(high)] => Some(u16::from_le_bytes([low as u8, high as u8])),
        _ => None,
    };
    Some(String::from_utf16_lossy(&state.heap.get(bytes)?.values().chunks(2).map(unit).collect::<Option<Vec<_>>>()?))
}
