//! What the numbers in an object are while one of its links is null, such as that only a sentinel has no successor.
//!
//! A link is a field of its own object's type. For each link and each integer field, an object has one more cell: a
//! range of that integer in those objects whose link is null, and [`Value::Empty`] if there are none.

use super::analyser::{Analyser, Step};
use super::domain::{AbstractState, Range, Value};
use crate::program::descriptor::Storage;
use crate::program::{Class, ClassId};

const MOST_PAIRS: usize = 8;

/// The cells of a link and of an integer, and the cell that relates them.
#[derive(Clone, Copy)]
struct Pair {
    link: usize,
    number: usize,
    at_end: usize,
}

impl Analyser<'_> {
    /// The pairs of a class. It has none unless states are kept apart, which is what makes them of use.
    fn pairs(&self, class: ClassId) -> Vec<Pair> {
        if self.precision.paths == 1 || self.is_open_world() || !class.is_user() {
            return Vec::new();
        }
        let own = || self.program.lineage(class).take_while(|class| class.id.is_user());
        let fields = || own().flat_map(|class| &class.fields).filter(|field| !field.is_static());
        let names = |descriptor: &str, class: &Class| {
            descriptor.strip_prefix('L').and_then(|it| it.strip_suffix(';')) == Some(&class.name)
        };
        let links = fields().filter(|field| own().any(|class| names(&field.descriptor, class)));
        let numbers =
            || fields().filter(|field| !matches!(field.storage, Storage::Ref | Storage::Float | Storage::Double));
        let pairs = links.flat_map(|link| numbers().map(|number| (link.slot as usize + 1, number.slot as usize + 1)));
        let first = self.program.class(class).instance_slots.len() + 1;
        pairs.zip(first..).take(MOST_PAIRS).map(|((link, number), at_end)| Pair { link, number, at_end }).collect()
    }

    /// The cells that follow the fields of a new object.
    pub fn link_cells(&self, class: ClassId) -> impl Iterator<Item = Value> + use<> {
        self.pairs(class).into_iter().map(|_| Value::Ints(Range::new(0, 0)))
    }

    /// Call it once `cell` of the object has been written.
    pub fn relate_links(&self, state: &mut AbstractState, reference: &Value, cell: usize) -> Step {
        let target = self.target(state, reference)?;
        for &object in &target.objects {
            for pair in self.pairs(self.sites.of(object).class) {
                if pair.link == cell || pair.number == cell {
                    let (link, number) = (state.read(reference, pair.link), state.read(reference, pair.number));
                    let may_end = state.target(&link).is_none_or(|link| link.null);
                    let own = if may_end { state.blur(&number) } else { Value::Empty };
                    let others =
                        if target.single().is_some() { &Value::Empty } else { state.cell(object, pair.at_end) };
                    state.set_cell(object, pair.at_end, state.mix(others, &own));
                }
            }
        }
        Ok(())
    }

    /// The states in which `link`, just read from `cell` of the object, is null and is not. Any other field gives one.
    pub fn follow_link(
        &self,
        mut state: AbstractState,
        reference: &Value,
        cell: usize,
        link: &Value,
    ) -> Step<Vec<AbstractState>> {
        let objects = self.target(&state, reference)?.objects;
        let class = objects.first().map(|&object| self.sites.of(object).class);
        let class = class.filter(|&class| objects.iter().all(|&object| self.sites.of(object).class == class));
        let mut pairs = class.map(|class| self.pairs(class)).unwrap_or_default();
        pairs.retain(|pair| pair.link == cell);
        if pairs.is_empty() || !matches!(link, Value::Ref(_)) || !self.target(&state, link)?.null {
            return Ok(vec![state]);
        }
        let mut ended = state.fork();
        let can_end = ended.restrict(link, true, |_| false)
            && pairs.iter().all(|pair| {
                let cells = objects.iter().map(|&object| ended.cell(object, pair.at_end));
                let at_end = cells.fold(Value::Empty, |all, cell| ended.mix(&all, cell));
                match (ended.blur(&at_end), ended.read(reference, pair.number)) {
                    (Value::Empty, _) => false,
                    (Value::Ints(range), Value::Int(number)) => {
                        ended.numbers.assume(number.clone() - range.lo) && ended.numbers.assume(-&number + range.hi)
                    }
                    _ => true,
                }
            });
        let can_go_on = state.restrict(link, false, |_| true);
        Ok(can_end.then_some(ended).into_iter().chain(can_go_on.then_some(state)).collect())
    }
}
