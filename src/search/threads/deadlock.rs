//! Tells whether threads that cannot go on are deadlocked, and who waits for whom.

use super::client;
use super::run::threads;
use crate::job::Property;
use crate::program::Program;
use crate::strategy::Context;
use crate::vm::threads::{Awaited, ThreadId, Wait};
use crate::vm::{ObjId, State, Value};

/// The threads that wait for ever, each with what for.
#[derive(Clone)]
pub struct Deadlock(pub Vec<(ThreadId, Awaited)>);

/// The thread that has what is awaited, if one alone could end the wait.
pub fn holder(program: &Program, state: &State, awaited: Awaited) -> Option<ThreadId> {
    let threads = threads(state);
    match awaited {
        Awaited::Monitor(object) => threads.monitor_owner(object),
        Awaited::Class(class) => threads.initialiser(class),
        Awaited::End(thread) => threads.of_object(thread),
        Awaited::Blocker(lock) => threads.of_object(reference(program, state, lock, "exclusiveOwnerThread")?),
        Awaited::Notification(_) => None,
    }
}

/// A field that the JDK declares, if the object has it.
pub fn reference(program: &Program, state: &State, object: ObjId, name: &str) -> Option<ObjId> {
    let object = state.heap.get(object)?;
    let field = program.find_field(object.class, &|it| it.name == name && !it.is_static() && !it.id.class.is_user())?;
    if let Value::Ref(id) = *object.values().get(field.slot as usize)? { Some(id) } else { None }
}

/// `waits` has what each thread waits for, if it does. The error says why it is not known whether they are deadlocked.
pub fn find(cx: &Context, state: &State, waits: &[Option<Wait>]) -> Result<Option<Deadlock>, &'static str> {
    if !matches!(cx.spec.property, Property::NoDeadlock | Property::ThreadSafe | Property::TestPasses) {
        return Ok(None);
    }
    let (threads, program) = (threads(state), &cx.machine.program);
    let is_stuck = |thread: ThreadId| waits[thread.0].is_some_and(|wait| wait.deadline.is_none());
    let is_quiet = threads.ids().all(|thread| !threads.is_active(thread) || is_stuck(thread));
    // While any thread may yet run, it may interrupt another.
    let awaited = |thread: ThreadId| {
        let awaited = waits[thread.0].filter(|_| is_stuck(thread))?.awaited;
        (is_quiet || matches!(awaited, Awaited::Monitor(_) | Awaited::Class(_))).then_some(awaited)
    };
    let chain = |first: ThreadId| {
        let (mut chain, mut next) = (Vec::<(ThreadId, Awaited)>::new(), Some(first));
        while let Some(thread) = next.filter(|&thread| chain.iter().all(|link| link.0 != thread)) {
            let Some(awaited) = awaited(thread) else { break };
            chain.push((thread, awaited));
            next = holder(program, state, awaited);
        }
        (chain, next)
    };
    let cycle =
        threads.ids().map(|it| (it, chain(it))).find(|(it, (chain, end))| !chain.is_empty() && *end == Some(*it));
    let (of_entry, end) = chain(ThreadId::ENTRY);
    let is_entry_stuck = is_quiet && !of_entry.is_empty();
    match cx.spec.property {
        Property::TestPasses if is_entry_stuck => return Err("the test may wait for ever, which no-deadlock shows"),
        Property::TestPasses => return Ok(None),
        _ if let Some((_, (cycle, _))) = cycle => return Ok(Some(Deadlock(cycle))),
        Property::NoDeadlock if is_entry_stuck => {}
        _ => return Ok(None),
    }
    if let (Some(&(thread, last)), None) = (of_entry.last(), end)
        && client::could_end(cx, state, thread, last)?
    {
        return Ok(None);
    }
    // The others are named too if they wait in the program's own code, as an idle worker does not.
    let others = threads.ids().filter(|&thread| of_entry.iter().all(|link| link.0 != thread));
    let others =
        others.filter(|&thread| state.stack_of(thread).visible_sites(program).any(|it| it.method.class.is_user()));
    let others: Vec<_> = others.filter_map(|thread| Some((thread, awaited(thread)?))).collect();
    Ok(Some(Deadlock([of_entry, others].concat())))
}
