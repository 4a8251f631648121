//! The native methods of `cupper.summaries.Abstract`, on which the summaries of collections are built. That class
//! says what each means.

use super::apart::Effect;
use super::inputs::{Home, Provenance};
use crate::job::Assumption;
use crate::program::descriptor::Storage;
use crate::program::{ClassId, Flags, Method};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, COUNTS, Key, Mark, Object, Poly, Range, Target, Value};
use crate::prove::analysis::sites::Origin;
use crate::prove::usage::{Container, Contents, Generic, Kind, Part};

pub const CLASS: &str = "cupper/summaries/Abstract";

/// The cell of a container's size, as of a builder's length.
pub const SIZE: usize = COUNTS[0];
/// The cells of a local container's keys and values follow it.
const PARTS: usize = 2;
/// The cell whose value changes with each change of a container's structure.
pub const VERSION: usize = COUNTS[1];
/// The cell with how many elements an iterator has left.
const REMAINING: usize = COUNTS[2];

const SIZES: Range = Range::new(0, i32::MAX as i128 - 1);
/// Literals stand for themselves as keys by numbers from this one on.
const FIRST_LITERAL: i128 = 1 << 70;

impl Analyser<'_> {
    pub fn container_cells() -> Vec<Value> {
        vec![Value::Unknown, Value::Unknown, Value::Empty, Value::Empty, Value::int(0)]
    }

    pub(super) fn size(&mut self, state: &mut AbstractState, container: &Value) -> Step<Poly> {
        self.rely_on(Assumption::SmallCollections);
        let size = state.read(container, SIZE);
        self.as_integer(state, size, SIZES)
    }

    pub(super) fn primitive(
        &mut self,
        mut state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let objects = arguments.first().and_then(|first| state.target(first)).unwrap_or_default().objects;
        let container = |it: &Object| {
            Container::of(&self.program.class(self.sites.of(*it).class).name).filter(|_| self.is_container(*it))
        };
        let is_unknown = |it: &Object| self.provenance(*it) == Provenance::Unknown;
        let result = match (method.name.as_str(), arguments) {
            ("any", []) => Value::any(Storage::Boolean),
            ("anyInt", []) => Value::any(Storage::Int),
            ("anyLong", []) => Value::any(Storage::Long),
            ("anyDouble", []) => Value::Float,
            ("anyString", []) => Value::Refs(self.unknown(&mut state, self.class("java/lang/String")?)?),
            ("anyText", []) => Value::Refs(self.given(
                &mut state,
                &Generic::raw(self.class("java/lang/CharSequence")?),
                Home::Client,
            )?),
            ("textLength", [of]) => state.read(of, SIZE),
            ("forgetMembers", [of]) => {
                let target = self.target(&state, of)?;
                state.forget_about(|other| other.overlaps(&target), |_| false, true);
                Value::Unknown
            }
            ("lengthen", _) => {
                let builder = self.class("java/lang/AbstractStringBuilder")?;
                if objects.iter().any(|&it| self.is_instance(it, builder) != Some(false)) {
                    self.note_effect(Effect::Counts);
                    let is_text = |it: &Object| it.is_shared() && self.may_overlap(self.sites.of(*it).class, builder);
                    state.forget_about(|target| target.objects.iter().any(is_text), |cell| cell == SIZE, false);
                }
                Value::Unknown
            }
            ("overwrite", [array]) => {
                let storage = objects
                    .first()
                    .and_then(|&it| self.element(self.sites.of(it).class))
                    .map_or(Storage::Int, |it| it.1);
                state.store(array, None, Value::any(storage));
                Value::Unknown
            }
            ("impossible", []) => return Ok(()),
            ("giveUp", []) => return self.decline("a summary does not cover this use"),
            ("fail", _) => {
                return self.raise(&state, &self.program.class(self.mirrored(&objects)?).name, &mut exits.thrown);
            }
            ("make", [name]) => {
                let class =
                    self.class(&String::from_utf16_lossy(self.literal_text(&state, name).unwrap_or_default()))?;
                let made = state.allocate(self.here(class), Self::container_cells());
                state.write(&made, SIZE, Value::int(0));
                made
            }
            ("mayBeReadOnly", _) => {
                if objects.iter().any(|&it| self.provenance(it) == Provenance::Given) {
                    self.rely_on(Assumption::ModifiableCollections);
                }
                Value::int(objects.iter().any(|it| is_unknown(it) || container(it).is_some_and(|it| !it.modifiable)))
            }
            ("mayRejectNull", _) => {
                Value::int(!objects.iter().all(|it| container(it).is_some_and(|it| it.accepts_null)))
            }
            ("mayBeSorted", _) => Value::int(objects.iter().any(|it| container(it).is_some_and(|it| it.sorted))),
            ("mayBeUnknown", _) => Value::int(objects.iter().any(is_unknown)),
            ("keepsContract", _) => Value::int(objects.iter().all(|&it| self.keeps_contract(it))),
            ("isJdks", _) => Value::int(objects.iter().all(|it| container(it).is_some())),
            ("isSummarised", _) => {
                Value::int(objects.iter().all(|&it| self.is_container(it) || self.is_well_behaved(it)))
            }
            ("mayBeOwn", _) => Value::int(objects.iter().any(|&it| self.sites.of(it).class.is_user())),
            ("isValue", _) => Value::int(objects.iter().all(|&object| self.is_value(object))),
            ("areOrdered", [_, other]) => {
                let all = Target { objects, null: false }.union(&self.target(&state, other)?).objects;
                let class = |object: &Object| self.sites.of(*object).class;
                Value::int(all.iter().all(|it| self.is_value(*it) && class(it) == class(&all[0])))
            }
            ("size", [of]) => Value::Int(self.size(&mut state, of)?),
            ("version", [of]) => state.read(of, VERSION),
            ("remaining", [of]) => state.read(of, REMAINING),
            ("setRemaining", [of, count]) => {
                self.note_effect(Effect::Counts);
                state.write(of, REMAINING, count.clone());
                Value::Unknown
            }
            ("resize", [of, Value::Int(size)]) if !self.resize(&mut state, of, size)? => return Ok(()),
            ("resize", _) => Value::Unknown,
            ("disturb", []) => {
                self.forget_shared_contents(&mut state);
                Value::Unknown
            }
            ("key", [of]) => self.part(&mut state, of, Part::Keys)?,
            ("value", [of]) => self.part(&mut state, of, Part::Values)?,
            ("addKey", [to, key]) => self.add_to_part(&mut state, to, Part::Keys, key)?,
            ("addValue", [to, value]) => self.add_to_part(&mut state, to, Part::Values, value)?,
            ("membership", [of, key]) => self.membership(&mut state, of, key, None),
            ("setMember", [of, key]) => self.membership(&mut state, of, key, Some(Value::int(1))),
            _ => return self.decline(format_args!("there is no primitive {}", method.name)),
        };
        match result {
            Value::Empty => {}
            Value::Int(truth) if method.descriptor.ends_with('Z') => exits.give_truth(state, truth != Poly::of(0)),
            result => exits.give(state, result),
        }
        Ok(())
    }

    fn mirrored(&self, objects: &[Object]) -> Step<ClassId> {
        match objects.first().map(|&mirror| &self.sites.of(mirror).origin) {
            Some(&Origin::Mirror(class)) if objects.len() == 1 => Ok(class),
            _ => self.decline("a class is unclear"),
        }
    }

    /// Whether an object is a string, a box or an enum constant, whose equality calls nothing and never changes.
    pub(super) fn is_value(&self, object: Object) -> bool {
        let class = self.program.class(self.sites.of(object).class);
        class.name == "java/lang/String" || Storage::of_box(&class.name).is_some() || class.flags.has(Flags::ENUM)
    }

    /// False if no container has that size.
    fn resize(&mut self, state: &mut AbstractState, container: &Value, size: &Poly) -> Step<bool> {
        self.rely_on(Assumption::SmallCollections);
        if !state.numbers.assume(size.clone()) || !state.numbers.assume(-size + SIZES.hi) {
            return Ok(false);
        }
        let (target, version) = (self.target(state, container)?, state.numbers.fresh(Range::LENGTH));
        if self.is_input(state, container) {
            self.note_effect(Effect::Contents);
        }
        state.forget_about(|other| other.overlaps(&target), |_| false, true);
        state.write(container, SIZE, Value::Int(size.clone()));
        state.write(container, VERSION, Value::Int(version));
        self.unsettle_owner(state, container)?;
        self.settle(state).map(|()| true)
    }

    /// A cell that stands for a container's keys or values.
    fn part(&mut self, state: &mut AbstractState, container: &Value, part: Part) -> Step<Value> {
        let mut all = Value::Empty;
        for object in self.target(state, container)?.objects {
            let own = match object.is_foreign() {
                true => self.part_of_input(state, object, part)?,
                false => state.cell(object, PARTS + part as usize).clone(),
            };
            all = state.mix(&all, &own);
        }
        Ok(all)
    }

    fn element_type(&self, object: Object, part: Part) -> Step<Generic> {
        let declared = self.given_type(object).and_then(|ty| part.type_in(self.program, &ty));
        declared.map_or_else(|| self.class("java/lang/Object").map(Generic::raw), Ok)
    }

    fn part_of_input(&mut self, state: &mut AbstractState, object: Object, part: Part) -> Step<Value> {
        let (ty, home) = (self.element_type(object, part)?, self.input_of(object).map(|input| input.home));
        let is_given = self.provenance(object) == Provenance::Given;
        let is_iterator = ["java/util/Iterator", "java/util/Enumeration"]
            .iter()
            .any(|it| self.extends(self.sites.of(object).class, it));
        let (contents, home) = match home {
            Some(Home::Field(field)) => {
                (self.usage().keeping(self.program.field(field)).elements[part as usize].clone(), Home::Elsewhere)
            }
            Some(home)
                if is_given && (is_iterator || home == Home::Client && !state.marks.contains(&Mark::Polluted)) =>
            {
                (Contents { kinds: vec![Kind::Given(ty.clone())], null: self.usage().client.passes_null }, home)
            }
            _ => (Contents::anything(), Home::Elsewhere),
        };
        self.any_of(state, &contents, ty.class, &ty, home)
    }

    fn add_to_part(
        &mut self,
        state: &mut AbstractState,
        container: &Value,
        part: Part,
        element: &Value,
    ) -> Step<Value> {
        let containers = self.target(state, container)?.objects;
        if containers.iter().any(|object| object.is_foreign()) {
            self.note_effect(Effect::Contents);
            self.publish(state, element, None)?;
        }
        let elements = self.target(state, element)?;
        for object in containers {
            if !object.is_foreign() {
                // The summary may be adding one element for many.
                let all = state.mix(state.cell(object, PARTS + part as usize), &Value::Refs(elements.clone()));
                state.set_cell(object, PARTS + part as usize, all);
                continue;
            }
            let class = self.element_type(object, part)?.class;
            if elements.objects.iter().any(|&element| self.is_instance(element, class) != Some(true)) {
                return self.decline("a collection may be given an element of the wrong type");
            }
            let is_as_given = |&it: &Object| {
                let is_plain = self.sites.of(it).class.is_user()
                    && self.program.type_variables(self.sites.of(it).class).is_empty();
                is_plain
                    || self.is_value(it)
                    || self.provenance(it) == Provenance::Given
                        && self.input_of(it).is_some_and(|it| it.home == Home::Client)
            };
            if object.is_shared() && (elements.null || !elements.objects.iter().all(is_as_given)) {
                state.add_mark(Mark::Polluted);
            }
        }
        Ok(Value::Unknown)
    }

    /// Whether a key is in a container, as a number that stays the same until the container is resized.
    fn membership(&mut self, state: &mut AbstractState, container: &Value, key: &Value, known: Option<Value>) -> Value {
        let (&Value::Ref(container), Some(key)) = (container, self.identity(state, key)) else {
            return known.unwrap_or(Value::any(Storage::Boolean));
        };
        let key = Key::Element(container, key);
        if let Some(remembered) = state.recall(&key).filter(|_| known.is_none()) {
            return remembered.clone();
        }
        let member = known.unwrap_or_else(|| state.pick(Value::any(Storage::Boolean)));
        state.forget_key(&key);
        state.remember(key, member.clone());
        member
    }

    /// What two keys have in common only if they are equal for good.
    fn identity(&self, state: &AbstractState, key: &Value) -> Option<Poly> {
        let (&Value::Ref(symbol), target) = (key, state.target(key).filter(|target| !target.null)?) else {
            return None;
        };
        let is_lawful =
            |&it: &Object| self.is_value(it) || self.provenance(it) == Provenance::Given && self.is_well_behaved(it);
        target.objects.iter().all(is_lawful).then_some(())?;
        let site = target.single().map(|object| (object, self.sites.of(object)));
        Some(match site {
            Some((literal, site)) if matches!(site.origin, Origin::Literal(_)) => {
                Poly::of(FIRST_LITERAL + literal.site() as i128)
            }
            Some((boxed, site)) if self.program.class(site.class).name == "java/lang/Integer" => {
                match state.cell(boxed, 1) {
                    Value::Int(number) => number.clone(),
                    _ => symbol.into(),
                }
            }
            _ => symbol.into(),
        })
    }
}
