//! The laws of fingerprints, garbage collection and merging, on random states.

use fastrand::Rng;

use super::random::{Blueprint, Change, World};
use super::{State, Value};
use crate::term::random::seeds;
use crate::term::{Const, Model, Sort};

#[test]
fn fingerprints_agree_exactly_where_states_behave_alike() {
    let mut world = World::new();
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let blueprint = Blueprint::any(rng);
        let (change, changed) = blueprint.changed(rng);
        let [first, again, other] = [&blueprint, &blueprint, &changed].map(|blueprint| {
            let state = world.build(blueprint, rng);
            world.machine.fingerprint(&state, &world.start).unwrap()
        });
        assert_eq!(first, again, "seed {seed}");
        assert_ne!(first, other, "seed {seed}: {change:?}");
    }
}

#[test]
fn collection_frees_garbage_and_changes_nothing_else() {
    let (mut world, mut freed) = (World::new(), 0);
    for seed in seeds(50) {
        let rng = &mut Rng::with_seed(seed);
        let before = world.build(&Blueprint::any(rng), rng);
        let mut after = before.clone();
        world.machine.vm(&mut after).collect_garbage().unwrap();
        let [one, other] = [&before, &after].map(|state| world.machine.fingerprint(state, &world.start).unwrap());
        assert_eq!(one, other, "seed {seed}");
        freed += before.heap.ids().len() - after.heap.ids().len();
    }
    assert!(freed > 0);
}

#[test]
fn a_merged_state_is_each_of_the_two_where_its_guard_holds() {
    let (mut world, mut merges) = (World::new(), 0);
    let variable = world.machine.terms.var(0, Sort::Bool);
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let blueprint = Blueprint::any(rng);
        let (change, changed) = blueprint.changed(rng);
        // Sides that allocate alike, as those of a branch mostly do.
        let [mut a, mut b] = [&blueprint, &changed].map(|it| world.build(it, &mut Rng::with_seed(seed)));
        let terms = &mut world.machine.terms;
        let denied = terms.not(variable);
        assert!(a.path.assume(terms, variable) && b.path.assume(terms, denied));
        let Some(merged) = world.machine.merge(&mut a, &mut b, &world.start) else { continue };
        assert_ne!(change, Change::Monitor, "seed {seed}");
        merges += 1;
        for (truth, side) in [(true, a), (false, b)] {
            let mut model = Model::default();
            model.set(0, Const::bool(truth));
            (1..3).for_each(|id| model.set(id, Const::bv(32, 100 + i64::from(id))));
            // Both are bounds, which the merged state has for either side.
            assert!(merged.hashes >= side.hashes && merged.approximated >= side.approximated, "seed {seed}");
            let side = State { hashes: merged.hashes, approximated: merged.approximated, ..side };
            let [one, other] = [&merged, &side].map(|state| {
                let state = evaluated(&world, state, &model);
                world.machine.fingerprint(&state, &world.start).unwrap()
            });
            assert_eq!(one, other, "seed {seed}: {change:?}");
        }
    }
    assert!(merges > 100, "{merges}");
}

/// The concrete state that a model picks.
fn evaluated(world: &World, state: &State, model: &Model) -> State {
    let (terms, session) = (&world.machine.terms, &world.machine.session);
    let evaluate = |value: &mut Value| match *value {
        Value::Sym(term) => *value = Value::Int(terms.eval(model, term).as_i64() as i32),
        Value::Either(index) => {
            *value = session.alternatives(index).iter().find(|it| terms.holds(model, it.0)).unwrap().1.into();
        }
        _ => {}
    };
    let mut state = State { path: Default::default(), ..state.clone() };
    state.thread.registers.iter_mut().for_each(evaluate);
    for id in state.heap.differences(&world.start.heap) {
        state.heap.get_mut(id).unwrap().values_mut().iter_mut().for_each(evaluate);
    }
    state
}
