//! Random states, for testing what walks them. One blueprint gives many states that behave alike, and differ in the
//! order of allocation, in garbage and in dead registers.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use super::{Booted, Machine, ObjId, OnReturn, State, Value};
use crate::jdk::Jdk;
use crate::job::{Classpath, Features, Property};
use crate::program::ir::Pc;
use crate::program::{Library, Program};
use crate::term::Sort;

/// Its parameters are live at its start, and it has other registers.
const OUTER: &str = "java/util/Arrays.equals([Ljava/lang/Object;II[Ljava/lang/Object;II)Z";
/// At its last instruction, only the monitor that it holds needs its receiver.
const SYNCHRONIZED: &str = "java/util/Vector.size()I";
const UNINITIALISED: &str = "java/util/function/Supplier";
const LINKS: usize = 2;
/// The two arrays of `OUTER`, the receiver of `SYNCHRONIZED`, and a monitor.
const ROOTS: usize = 4;

/// A number, or a variable by its id.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Concrete(i32),
    Symbolic(u32),
}

#[derive(Clone)]
struct Node {
    number: Number,
    links: [Option<usize>; LINKS],
}

/// The first `ROOTS` nodes are the roots, and each other is the first link of the one `ROOTS` before it.
#[derive(Clone)]
pub struct Blueprint {
    nodes: Vec<Node>,
    arguments: [i32; 4],
    holds_monitor: bool,
    hashes: u32,
    has_initialised: bool,
    is_approximate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Change {
    Number,
    Link,
    Argument,
    Monitor,
    Hashes,
    Initialisation,
    Approximation,
}

impl Blueprint {
    pub fn any(rng: &mut Rng) -> Self {
        let count = rng.usize(ROOTS..12);
        let node = |index: usize| Node {
            number: if rng.bool() { Number::Concrete(rng.i32(0..3)) } else { Number::Symbolic(rng.u32(1..3)) },
            links: [Some(index + ROOTS).filter(|&next| next < count), rng.bool().then(|| rng.usize(..count))],
        };
        let (nodes, arguments) = ((0..count).map(node).collect(), std::array::from_fn(|_| rng.i32(0..3)));
        Self { nodes, arguments, holds_monitor: true, hashes: 0, has_initialised: false, is_approximate: false }
    }

    /// One that differs in one respect.
    pub fn changed(&self, rng: &mut Rng) -> (Change, Self) {
        let (change, mut other) = (*rng.choice(<Change as strum::VariantArray>::VARIANTS).unwrap(), self.clone());
        let node = &mut other.nodes[rng.usize(..self.nodes.len())];
        match change {
            Change::Number => node.number = Number::Concrete(7),
            Change::Link => node.links[1] = node.links[1].xor(Some(0)),
            Change::Argument => other.arguments[rng.usize(..4)] = 7,
            Change::Monitor => other.holds_monitor = false,
            Change::Hashes => other.hashes = 1,
            Change::Initialisation => other.has_initialised = true,
            Change::Approximation => other.is_approximate = true,
        }
        (change, other)
    }
}

pub struct World {
    pub machine: Machine,
    pub start: State,
}

impl World {
    pub fn new() -> Self {
        let jdk = Jdk::find(std::env::var_os("CUPPER_JDK").as_deref().map(Path::new)).unwrap();
        let library = Arc::new(Library::open(&jdk.home).unwrap());
        let program = Arc::new(Program::new(library.clone(), &Classpath::default()).unwrap());
        let booted = Booted::new(library).unwrap();
        let mut machine = booted.machine(program, Property::ValidAssert, Features::default());
        let outer = machine.vm(&mut State::default()).method_named(OUTER, 6).unwrap().id;
        let mut start = booted.start(&mut machine, outer).unwrap();
        let _ = machine.vm(&mut start).collect_garbage();
        Self { machine, start }
    }

    pub fn build(&mut self, blueprint: &Blueprint, rng: &mut Rng) -> State {
        let mut state = self.start.clone();
        let mut vm = self.machine.vm(&mut state);
        let [objects, ints] = ["[Ljava/lang/Object;", "[I"].map(|name| vm.program.load(name).unwrap());
        let mut order: Vec<_> = (0..blueprint.nodes.len()).collect();
        rng.shuffle(&mut order);
        let (mut ids, mut garbage) = (vec![ObjId::NULL; order.len()], Vec::new());
        for index in order {
            let number = match blueprint.nodes[index].number {
                Number::Concrete(number) => Value::Int(number),
                Number::Symbolic(id) => Value::Sym(vm.terms.var(id, Sort::INT)),
            };
            let number = vm.array_from(ints, vec![number]);
            ids[index] = vm.array_from(objects, vec![number.into(), Value::NULL, Value::NULL]);
            garbage.extend(rng.bool().then(|| vm.array_from(objects, vec![ids[index].into()])));
        }
        for (node, &id) in blueprint.nodes.iter().zip(&ids) {
            let links = node.links.map(|link| link.map_or(Value::NULL, |link| ids[link].into()));
            vm.array_mut(id).unwrap().known[1..].copy_from_slice(&links);
        }

        let [a, b, c, d] = blueprint.arguments.map(Value::Int);
        vm.state.thread = Default::default();
        let [outer, inner] = [(OUTER, 6), (SYNCHRONIZED, 1)].map(|(name, count)| vm.method_named(name, count).unwrap());
        vm.push_frame(outer.id, &[ids[0].into(), a, b, ids[1].into(), c, d], OnReturn::Deliver).unwrap();
        let dead = garbage.first().map_or(Value::Int(rng.i32(..)), |&garbage| garbage.into());
        *vm.state.thread.registers.last_mut().unwrap() = dead;
        vm.push_frame(inner.id, &[ids[2].into()], OnReturn::Deliver).unwrap();
        let thread = &mut vm.state.thread;
        thread.frames[1].pc = vm.program.code(inner).unwrap().insns.len() as Pc - 1;
        thread.registers[thread.frames[1].base as usize + 1..].fill(Value::Int(0));
        thread.monitors.extend(blueprint.holds_monitor.then_some(Value::Ref(ids[3])));

        if blueprint.has_initialised {
            vm.initialised(vm.program.load(UNINITIALISED).unwrap()).unwrap();
        }
        if blueprint.is_approximate {
            vm.approximate("a test");
        }
        state.hashes += blueprint.hashes;
        state
    }
}
