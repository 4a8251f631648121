//! The abstract objects that stand for inputs, and what is known of their types.

use crate::job::Assumption;
use crate::program::descriptor::Storage;
use crate::program::{ClassId, FieldId, Flags};
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{AbstractState, Key, Mark, Object, Range, Target, Value};
use crate::prove::analysis::sites::{Origin, array_cells};
use crate::prove::usage::{Contents, Generic, Kind};

/// The cell of a `Class` object that remembers the object whose `getClass` returned it.
const INSTANCE: usize = 7;
/// A sealed type with more subtypes is not split into them.
const MOST_PERMITTED: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub provenance: Provenance,
    /// The type arguments of what a client has given. For a `Class`, a class that it is at or below.
    pub arguments: Vec<Generic>,
    /// Another type that it is known to have.
    pub also: Option<ClassId>,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Provenance {
    /// Of the site's very class.
    Exact,
    /// Of that class or one below it, and provided by a client.
    Given,
    /// Of that class or one below it.
    Unknown,
    /// A throwable that is no violation: a checked one, or one that a call which is proved apart lets out.
    Permitted,
}

/// Where an array or collection was found, which tells what its elements may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    /// The client has just handed it over.
    Client,
    Field(FieldId),
    Elsewhere,
}

impl Input {
    pub fn new(provenance: Provenance) -> Self {
        Self { provenance, arguments: Vec::new(), also: None, home: Home::Elsewhere }
    }
}

impl Analyser<'_> {
    pub fn input_of(&self, object: Object) -> Option<&Input> {
        if let Origin::Input(input) = &self.sites.of(object).origin { Some(input) } else { None }
    }

    pub(super) fn provenance(&self, object: Object) -> Provenance {
        self.input_of(object).map_or(Provenance::Exact, |input| input.provenance)
    }

    /// The generic type of an object that a client has given.
    pub(super) fn given_type(&self, object: Object) -> Option<Generic> {
        let input = self.input_of(object).filter(|input| input.provenance == Provenance::Given)?;
        Some(Generic { class: self.sites.of(object).class, arguments: input.arguments.clone() })
    }

    /// Whether no other class is below this one.
    pub(super) fn is_leaf(&self, class: ClassId) -> bool {
        match self.element(class) {
            Some((element, storage)) => storage != Storage::Ref || self.is_leaf(element),
            None => self.program.class(class).flags.has(Flags::FINAL),
        }
    }

    /// Whether an object's site names a class that no object has, and that only stands for the JDK's private ones.
    pub(super) fn is_stand_in(&self, object: Object) -> bool {
        let site = self.sites.of(object);
        let is_abstract =
            self.program.class(site.class).flags.has(Flags::ABSTRACT) && self.element(site.class).is_none();
        is_abstract
            && !site.class.is_user()
            && self.provenance(object) == Provenance::Exact
            && matches!(site.origin, Origin::Allocated(..) | Origin::Input(_))
    }

    /// Whether an object is a summary's iterator, view or entry, whose class is not the one that the JDK's has.
    pub(super) fn is_of_summary(&self, object: Object) -> bool {
        let name = &self.program.class(self.sites.of(object).class).name;
        name.starts_with("cupper/summaries/") && !name.contains("$$")
    }

    pub fn has_exact_class(&self, object: Object) -> bool {
        !self.is_open_world()
            || self.is_leaf(self.sites.of(object).class) && !self.is_of_summary(object)
            || self.provenance(object) == Provenance::Exact
                && !self.is_stand_in(object)
                && !self.is_of_summary(object)
                && !self.may_be_of_subclass(object)
    }

    pub(super) fn input(&mut self, state: &mut AbstractState, class: ClassId, mut input: Input) -> Step<Object> {
        if self.program.class(class).name == "java/lang/String" {
            return Ok(self.sites.object(class, Origin::Library).older());
        }
        let element = self.element(class);
        let is_held_container =
            !class.is_user() && (self.extends(class, "java/lang/Iterable") || self.extends(class, "java/util/Map"));
        let table = match (input.home, element) {
            (Home::Field(field), Some((_, Storage::Ref))) => self.usage().table_elements(self.program.field(field)),
            _ => None,
        };
        let is_shared = match input.home {
            Home::Field(field) if is_held_container => {
                self.usage().keeping(self.program.field(field)).is_seen_elsewhere
            }
            Home::Field(_) if table.is_some() => false,
            Home::Field(_) => {
                input.home = Home::Elsewhere;
                true
            }
            _ => true,
        };
        let object = self.sites.object(class, Origin::Input(input.clone())).foreign(is_shared);
        if let Some((element, storage)) = element.filter(|_| state.cells(object).is_empty()) {
            let elements = match (storage, input.provenance, input.home) {
                _ if let Some(table) = &table => {
                    self.any_of(state, table, element, &Generic::raw(element), Home::Elsewhere)?
                }
                (Storage::Ref, Provenance::Given, Home::Client) => {
                    let given =
                        self.given(state, &Generic { class: element, arguments: input.arguments }, Home::Client)?;
                    let null = self.usage().client.passes_null || state.marks.contains(&Mark::Polluted);
                    Value::Refs(Target { null, ..given })
                }
                (Storage::Ref, ..) => Value::Refs(Target { null: true, ..self.unknown(state, element)? }),
                (primitive, ..) => Value::any(primitive),
            };
            state.replace(object, array_cells(Value::Ints(Range::LENGTH), elements));
        }
        Ok(object)
    }

    /// The objects of a type. A sealed type is split into the ones that it permits.
    fn inputs(&mut self, state: &mut AbstractState, class: ClassId, input: Input) -> Step<Target> {
        let (program, mut all) = (self.program, Target::default());
        let (linked, below) = (program.class(class), self.usage().subtypes(class));
        let is_split = class.is_user()
            && linked.is_sealed()
            && self.usage().knows_subtypes(class)
            && linked.flags.has(Flags::ABSTRACT)
            && !linked.flags.has(Flags::ENUM)
            && (1..=MOST_PERMITTED).contains(&below.len());
        if !is_split {
            return Ok(Target::of(self.input(state, class, input)?));
        }
        for subtype in below.iter().map(|&subtype| program.class(subtype)) {
            if subtype.superclass == Some(class) || subtype.interfaces.contains(&class) {
                all = all.union(&self.inputs(state, subtype.id, Input { arguments: Vec::new(), ..input.clone() })?);
            }
        }
        Ok(all)
    }

    pub(super) fn given(&mut self, state: &mut AbstractState, ty: &Generic, home: Home) -> Step<Target> {
        self.rely_on(Assumption::NonNullParameters);
        if !ty.arguments.is_empty() {
            self.rely_on(Assumption::GenericTypes);
        }
        self.inputs(state, ty.class, Input { arguments: ty.arguments.clone(), home, ..Input::new(Provenance::Given) })
    }

    pub(super) fn unknown(&mut self, state: &mut AbstractState, class: ClassId) -> Step<Target> {
        self.inputs(state, class, Input::new(Provenance::Unknown))
    }

    /// A cell for the values among `contents` that a place of class `erased` can hold. What a client has given also
    /// has the `declared` type.
    pub(super) fn any_of(
        &mut self,
        state: &mut AbstractState,
        contents: &Contents,
        erased: ClassId,
        declared: &Generic,
        home: Home,
    ) -> Step<Value> {
        let mut all = Target { null: contents.null, ..Target::default() };
        for kind in &contents.kinds {
            let objects = match *kind {
                Kind::Exact(class) if self.program.is_subtype(class, erased) => {
                    Target::of(self.input(state, class, Input { home, ..Input::new(Provenance::Exact) })?)
                }
                Kind::Given(ref given) if self.may_overlap(given.class, erased) => {
                    self.given(state, &self.more_specific(given, declared), home)?
                }
                Kind::Below(class) if self.may_overlap(class, erased) => {
                    let class = if self.program.is_subtype(class, erased) { class } else { erased };
                    self.inputs(state, class, Input { home, ..Input::new(Provenance::Unknown) })?
                }
                Kind::Unknown => self.inputs(state, erased, Input { home, ..Input::new(Provenance::Unknown) })?,
                _ => continue,
            };
            all = all.union(&objects);
        }
        Ok(if all == Target::default() { Value::Empty } else { Value::Refs(all) })
    }

    fn more_specific(&self, given: &Generic, declared: &Generic) -> Generic {
        if given.class == declared.class && given.arguments.len() == declared.arguments.len() {
            let arguments = given.arguments.iter().zip(&declared.arguments).map(|(a, b)| self.more_specific(a, b));
            return Generic { class: given.class, arguments: arguments.collect() };
        }
        let says_more = given.class != declared.class && self.program.is_subtype(given.class, declared.class);
        if says_more { given.clone() } else { declared.clone() }
    }

    /// Whether an object may have both types.
    pub(super) fn may_overlap(&self, a: ClassId, b: ClassId) -> bool {
        let program = self.program;
        if let (Some((a, Storage::Ref)), Some((b, Storage::Ref))) = (self.element(a), self.element(b)) {
            return self.may_overlap(a, b);
        }
        let may_implement =
            |class, interface| program.class(interface).is_interface() && !program.class(class).flags.has(Flags::FINAL);
        program.is_subtype(a, b) || program.is_subtype(b, a) || may_implement(a, b) || may_implement(b, a)
    }

    /// [`is_instance`](Self::is_instance), for the objects whose class is not known exactly.
    pub fn is_inexact_instance(&self, object: Object, class: ClassId) -> Option<bool> {
        let bounds = || [self.sites.of(object).class].into_iter().chain(self.input_of(object).and_then(|it| it.also));
        if bounds().any(|bound| self.program.is_subtype(bound, class)) {
            return Some(true);
        }
        if self.is_of_summary(object) {
            return class.is_user().then_some(false);
        }
        let is_ruled_out = match self.provenance(object) {
            Provenance::Exact => class.is_user() && !self.may_be_of_subclass(object),
            Provenance::Permitted => self.extends(class, "java/lang/AssertionError"),
            _ => false,
        };
        (is_ruled_out || !bounds().all(|bound| self.may_overlap(bound, class))).then_some(false)
    }

    /// The objects that `object` stands for that are instances of `class`.
    pub(super) fn narrowed_to(&mut self, state: &mut AbstractState, object: Object, class: ClassId) -> Step<Target> {
        let (program, own) = (self.program, self.sites.of(object).class);
        let input = match (self.is_instance(object, class), self.input_of(object)) {
            (Some(false), _) => return Ok(Target::default()),
            (None, Some(input)) if input.provenance != Provenance::Exact => input.clone(),
            _ => return Ok(Target::of(object)),
        };
        if program.is_subtype(class, own) {
            // A subtype whose parameters are those of its parent, as `List`'s are `Iterable`'s, has the same arguments.
            let guess = Generic { class, arguments: input.arguments.clone() };
            let fits = self.element(class).is_none() && guess.as_supertype(program, own).arguments == input.arguments;
            return self.inputs(
                state,
                class,
                Input { arguments: if fits { guess.arguments } else { Vec::new() }, ..input },
            );
        }
        if program.class(class).is_interface() {
            return Ok(Target::of(self.input(state, own, Input { also: Some(class), ..input })?));
        }
        self.inputs(state, class, Input { arguments: Vec::new(), also: Some(own), ..input })
    }

    /// Records that a reference is null or an instance of `class`. False if it cannot be.
    pub fn narrow(&mut self, state: &mut AbstractState, value: &Value, class: ClassId) -> Step<bool> {
        let Some(target) = state.target(value).filter(|it| it.objects.iter().any(|it| it.is_foreign())) else {
            return Ok(true);
        };
        let mut narrowed = Target { null: target.null, ..Target::default() };
        for object in target.objects {
            narrowed = narrowed.union(&self.narrowed_to(state, object, class)?);
        }
        Ok(state.retarget(value, narrowed))
    }

    /// Whether two different abstract objects may be one at run time for a reason that only the open world has.
    pub fn may_be_same_input(&self, a: Object, b: Object) -> bool {
        let may_be_old = |object: Object| {
            let (site, class) = (self.sites.of(object), self.program.class(self.sites.of(object).class));
            !matches!(site.origin, Origin::Allocated(..))
                || self.is_shareable(object)
                || self.is_stand_in(object)
                || class.hidden
                || self.tracks_statics(class.id) && class.name.starts_with("java/util/Optional")
        };
        let is_repeatable = |object| self.is_stand_in(object) || self.program.class(self.sites.of(object).class).hidden;
        self.is_open_world()
            && [a, b].into_iter().any(|object| object.is_foreign() || is_repeatable(object))
            && may_be_old(a)
            && may_be_old(b)
    }

    /// The result of `getClass` on an object whose class is not known exactly.
    pub(super) fn class_of_input(&mut self, state: &mut AbstractState, object: &Value) -> Step<Value> {
        let classes: Vec<_> = self.target(state, object)?.objects.iter().map(|&it| self.sites.of(it).class).collect();
        let above_all = |&bound: &ClassId| classes.iter().all(|&class| self.program.is_subtype(class, bound));
        let arguments = classes.iter().copied().find(above_all).map(Generic::raw).into_iter().collect();
        let mirror =
            self.input(state, self.class("java/lang/Class")?, Input { arguments, ..Input::new(Provenance::Exact) })?;
        let mirror = state.reference(mirror);
        if let Value::Ref(symbol) = mirror {
            state.remember(Key::Cell(symbol, INSTANCE), object.clone());
        }
        Ok(mirror)
    }

    /// Learns from `a.getClass() == b.getClass()`. False if that cannot hold.
    pub fn equate_classes(&mut self, state: &mut AbstractState, a: &Value, b: &Value) -> Step<bool> {
        for (own, other) in [(a, b), (b, a)] {
            let &Value::Ref(symbol) = own else { continue };
            let Some(instance) =
                state.recall(&Key::Cell(symbol, INSTANCE)).filter(|_| self.is_input(state, own)).cloned()
            else {
                continue;
            };
            let bound = match self.target(state, other)?.objects[..] {
                [mirror] => match &self.sites.of(mirror).origin {
                    &Origin::Mirror(class) => Some(class),
                    Origin::Input(input) if input.provenance == Provenance::Exact => {
                        input.arguments.first().map(|it| it.class)
                    }
                    _ => None,
                },
                _ => None,
            };
            if let Some(bound) = bound
                && !self.narrow(state, &instance, bound)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a reference may point to an input.
    pub fn is_input(&self, state: &AbstractState, value: &Value) -> bool {
        self.is_open_world()
            && state.target(value).is_some_and(|target| target.objects.iter().any(|it| it.is_foreign()))
    }
}
