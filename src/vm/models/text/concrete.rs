//! Runs the JDK's pure methods on concrete values beside a job, for what only that JDK can compute.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::job::meter;
use crate::program::MethodId;
use crate::term::Sort;
use crate::vm::{Machine, OnReturn, State, Stop, Value};

/// Characters are tabulated in blocks of this many.
const BLOCK: usize = 256;

/// Enough instructions for any of the methods, with the initialisation of their classes.
const FUEL: u64 = 20_000_000;

/// One is shared by all jobs, as it holds nothing of theirs.
pub struct Concrete(Mutex<Inner>);

struct Inner {
    machine: Machine,
    state: State,
    blocks: FxHashMap<(MethodId, usize), Arc<[i32]>>,
}

impl Concrete {
    pub fn new(machine: Machine, booted: State) -> Self {
        Self(Mutex::new(Inner { machine, state: booted, blocks: FxHashMap::default() }))
    }

    /// The text of a float or double.
    pub fn print(&self, sort: Sort, bits: u64) -> Option<Vec<u16>> {
        let (path, value) = match sort {
            Sort::F32 => ("java/lang/Float.toString(F)Ljava/lang/String;", Value::Float(f32::from_bits(bits as u32))),
            _ => ("java/lang/Double.toString(D)Ljava/lang/String;", Value::Double(f64::from_bits(bits))),
        };
        let inner = &mut *self.0.lock();
        let method = inner.machine.vm(&mut inner.state).method_named(path, 1).ok()?.id;
        let Value::Ref(string) = inner.call(method, value)? else { return None };
        inner.machine.vm(&mut inner.state).concrete_units(string)
    }

    /// The results of a static method for each character from `first` to `last`.
    pub fn tabulate(&self, method: MethodId, first: u16, last: u16) -> Option<Vec<i32>> {
        let (first, last, mut results) = (usize::from(first), usize::from(last), Vec::new());
        for block in first / BLOCK..=last / BLOCK {
            let mut inner = self.0.lock();
            if !inner.blocks.contains_key(&(method, block)) {
                let codes = (block * BLOCK..(block + 1) * BLOCK).map(|code| Value::Int(code as i32));
                let values = codes
                    .map(|code| if let Value::Int(value) = inner.call(method, code)? { Some(value) } else { None });
                let values = values.collect::<Option<_>>()?;
                inner.blocks.insert((method, block), values);
            }
            results.extend_from_slice(&inner.blocks[&(method, block)]);
        }
        Some(results[first % BLOCK..][..=last - first].to_vec())
    }
}

impl Inner {
    fn call(&mut self, method: MethodId, argument: Value) -> Option<Value> {
        // The last call's frame stays until now, so that its result could be read.
        self.state.thread.frames.clear();
        self.state.thread.registers.clear();
        let mut vm = self.machine.vm(&mut self.state);
        vm.push_frame(method, &[argument], OnReturn::Deliver).ok()?;
        // Which job fills the tables, or initialises a class here, is a matter of chance.
        matches!(meter::unmetered(|| vm.run(FUEL)), Stop::Returned).then(|| self.state.thread.result.take()).flatten()
    }
}
