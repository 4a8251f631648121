//! Runs a row's threads on one schedule, in which they take a turn each, round and round.

use crate::vm::threads::{ThreadId, Wake};
use crate::vm::{Machine, Mode, State, Stop};

const MOST_TURNS: usize = 10_000;
const FUEL: u64 = 1_000_000;

/// Until the entry's thread stops. A branch is left for the caller, after which its thread goes on.
pub fn run(machine: &mut Machine, state: &mut State, mode: &mut Mode) -> Stop {
    let (mut thread, mut blocked) = (state.threads.as_ref().unwrap().current(), 0);
    for _ in 0..MOST_TURNS {
        let threads = state.threads.as_ref().unwrap();
        let (count, is_active) = (threads.ids().count(), threads.is_active(thread));
        let wake = if blocked >= count { Wake::Timeout } else { Wake::Normal };
        blocked = match is_active.then(|| machine.take_turn(state, mode, (thread, wake), FUEL, None)) {
            None | Some(Stop::Blocked(_)) => blocked + 1,
            Some(Stop::Switch | Stop::Paused) => 0,
            Some(Stop::Returned) if thread != ThreadId::ENTRY => 0,
            Some(stop) => return stop,
        };
        thread = ThreadId((thread.0 + 1) % count);
    }
    Stop::Paused
}
