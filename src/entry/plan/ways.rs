//! All the ways that a client has to make a value of a type, the most promising first.

use super::members::Members;
use super::planner::Purpose;
use super::{MakerId, Planner, Template, Way, library};
use crate::entry::api::{is_concrete, is_value};
use crate::program::descriptor::Storage;
use crate::program::{Class, Flags, Relation, Type};
use crate::vm::InputType;

const MOST_SUBTYPES: usize = 24;
/// How many ways through other classes a type gets that has ways of its own.
const MOST_FOREIGN: usize = 2;
/// How many of the classes that the entry tests for are tried for an `Object` or another type of the JDK.
const MOST_TESTED: usize = 6;
/// A container with more abstract methods has laws between them, which a stranger's answers would break.
const MOST_INDEPENDENT_METHODS: usize = 3;

impl<'p> Planner<'p> {
    pub(super) fn all_ways(&mut self, maker: MakerId) -> Vec<Way> {
        let (class, ty) = (self.draft(maker).class, self.draft(maker).ty.clone());
        let same = |maker| Way::Expression(Template::same(maker));
        match (self.draft(maker).purpose, &ty) {
            (Purpose::Elements, _) => return vec![Way::Elements(self.want(&ty, Purpose::Value))],
            (Purpose::Copy, _) => {
                let copy = self.library_template(maker, &ty, "new String(#String#)");
                return Vec::from_iter(
                    copy.map(|copy| Way::Expression(Template { result: Some("String".into()), ..copy })),
                );
            }
            (Purpose::Nullable, _) => {
                let null = Way::Expression(Template::new("null", Vec::new()));
                return self.want(&ty, Purpose::Value).map(same).into_iter().chain([null]).collect();
            }
            (_, Type::Array(element)) => {
                let narrower = self.narrower_array(element).map(same);
                return [Way::Array(self.want(element, Purpose::Value))].into_iter().chain(narrower).collect();
            }
            _ => {}
        }
        match (Storage::of_keyword(&class.name), Storage::of_box(&class.name)) {
            (Some(primitive), _) => vec![Way::Input(InputType::Primitive(primitive))],
            (_, Some(held)) => self.boxes(maker, held),
            _ if class.name == "java/lang/String" => vec![Way::Input(InputType::String)],
            _ if class.name == "java/util/Random" => Vec::from_iter(self.any_random(maker).map(Way::Stranger)),
            _ if class.flags.has(Flags::ENUM) => self.constants(class, &ty, Flags::ENUM),
            _ if library::has_ways(class) => {
                let mut ways = self.library_ways(maker);
                if class.name == "java/time/Clock" {
                    ways.extend(self.strangers(maker).into_iter().map(Way::Stranger));
                }
                ways.extend(self.tested_subtypes(class, &ty).into_iter().map(same));
                ways
            }
            _ => self.declared_ways(maker),
        }
    }

    fn boxes(&mut self, maker: MakerId, held: Storage) -> Vec<Way> {
        let (name, ty) = (self.plan[maker].name.clone(), self.draft(maker).ty.clone());
        let cached = format!("{name}.valueOf(#{}#)", held.keyword());
        let fresh = self.reach.effects.compares_references.then(|| format!("new {name}(#{}#)", held.keyword()));
        let templates = [cached].into_iter().chain(fresh).filter_map(|text| self.library_template(maker, &ty, &text));
        templates.map(|template| Way::Expression(Template { result: Some(name.clone()), ..template })).collect()
    }

    /// An array of a subclass passes for one of `element`, until something else is stored in it.
    fn narrower_array(&mut self, element: &Type) -> Option<MakerId> {
        let class = self.program.class(self.program.erasure(element).filter(|_| self.reach.effects.stores_references)?);
        let below = match class.id.is_user() {
            true => self.program.subtypes(class),
            false => ["java/lang/String", "java/lang/Integer"].iter().filter_map(|it| self.api.class(it)).collect(),
        };
        let mut below = below.into_iter().filter(|it| it.id != class.id && is_concrete(it));
        below.find_map(|it| self.want(&Type::Array(self.specialise(it.id, element)?.into()), Purpose::Value))
    }

    /// The entry's own class for `equals`, the classes that it tests for, and the program's own implementations.
    fn tested_subtypes(&mut self, class: &'p Class, ty: &Type) -> Vec<MakerId> {
        let own = self.receiver.filter(|_| self.entry.name == "equals" && class.superclass.is_none());
        let own = own.map(|receiver| self.draft(receiver).ty.clone());
        let mut below = self.reach.effects.tested.clone();
        if class.is_interface() && self.program.files().has_loose() {
            let is_loose = |it: &&Class| self.program.files().is_loose(&it.name) && is_concrete(it);
            below.extend(self.program.related(Relation::Extends, class).filter(is_loose).map(|it| it.id));
        }
        below.retain(|&it| it != class.id && self.program.is_subtype(it, class.id));
        let specialise = |class| match self.program.raw_type(class) {
            array @ Type::Array(_) => Some(array),
            _ => self.specialise(class, ty),
        };
        let types: Vec<_> =
            own.into_iter().chain(below.into_iter().take(4 * MOST_TESTED).filter_map(specialise)).collect();
        let mut makers = Vec::new();
        for maker in types.iter().filter_map(|ty| self.want(ty, Purpose::Value)).collect::<Vec<_>>() {
            makers.extend((!makers.contains(&maker) && makers.len() < MOST_TESTED).then_some(maker));
        }
        makers
    }

    /// By what the program or the JDK declares. The kinds of way take turns, so that the first few are diverse.
    fn declared_ways(&mut self, maker: MakerId) -> Vec<Way> {
        let (class, ty) = (self.draft(maker).class, self.draft(maker).ty.clone());
        let is_stubbed = class.is_interface() && self.is_stubbed(class);
        let mut subtypes = if class.id.is_user() && !is_stubbed { self.program.subtypes(class) } else { Vec::new() };
        subtypes.sort_by_key(|it| self.plan.overriders.contains(&it.binary_name()));
        let (named, hidden): (Vec<&Class>, _) = subtypes.iter().partition(|it| self.api.spell(it.id).is_some());

        let mut own = Vec::new();
        if is_concrete(class) {
            let constructors = class.methods.iter().filter(|it| it.name == "<init>" && self.api.can_call(it));
            for constructor in constructors.collect::<Vec<_>>() {
                own.extend(self.call(constructor, Some(&ty)).map(|call| Way::Expression(call.0)));
            }
        } else if !self.has_laws(class) || !subtypes.iter().any(|it| is_concrete(it)) {
            own.extend(self.strangers(maker).into_iter().map(Way::Stranger));
        }
        let mut below = Vec::new();
        for subtype in named.into_iter().take(MOST_SUBTYPES) {
            let maker = self.specialise(subtype.id, &ty).and_then(|ty| self.want(&ty, Purpose::Value));
            below.extend(maker.map(|maker| Way::Expression(Template::same(maker))));
        }
        let members = if is_stubbed { Members::default() } else { self.giving_members(class, &hidden, &ty) };
        let Members { mut constants, mut factories, mut results, mut foreign } = members;
        for ways in [&mut own, &mut constants, &mut factories, &mut results, &mut foreign] {
            ways.sort_by_cached_key(|way| self.weight(way));
        }
        let kinds = [own, constants, factories, below, results].into_iter();
        let mut ranked: Vec<_> = kinds.flat_map(|ways| ways.into_iter().enumerate()).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        if !ranked.is_empty() {
            self.draft_mut(maker).most_ways = ranked.len() + MOST_FOREIGN;
        }
        ranked.into_iter().map(|(_, way)| way).chain(foreign).collect()
    }

    fn has_laws(&self, class: &Class) -> bool {
        let methods = self.abstract_methods(class);
        let is_container = methods.iter().any(|it| matches!(&*it.name, "size" | "iterator" | "hasNext"));
        is_container && methods.len() > MOST_INDEPENDENT_METHODS
    }

    /// How much there is to make for a way.
    fn weight(&self, way: &Way) -> usize {
        way.needs().into_iter().map(|maker| self.weight_of(maker)).sum()
    }

    pub(super) fn weight_of(&self, maker: MakerId) -> usize {
        match self.draft(maker).class {
            class if class.id.is_user() => 8,
            class if class.name.starts_with("java") && !is_value(class) => 4,
            class if class.name.starts_with(['j', '[']) => 2,
            _ => 1,
        }
    }
}
