//! Whether what the new version of a program has made is built like what the old one has, field by field.
//!
//! Two arrays of unknown length are compared at one new index, which may be any. So the condition can hold for arrays that
//! differ, but then it can also fail, and both sides of it are followed.

use rustc_hash::FxHashMap;

use super::{Body, Init, ObjId, Step, Value, Vm};
use crate::job::meter;
use crate::program::descriptor::Storage;
use crate::program::ir::{Cond, Ty};
use crate::program::{Class, Field, Flags};
use crate::term::{Sort, Term};

/// The JDK's fields that count changes for iterators, or cache views.
const UNSEEN: [&str; 4] = ["modCount", "keySet", "values", "entrySet"];
const MOST_OBJECTS: usize = 4096;
/// Longer arrays are compared at one index, even if their length is known.
const MOST_ELEMENTS: i32 = 256;

pub struct Alike<'v, 'a> {
    vm: &'v mut Vm<'a>,
    /// The partner of each object that can change, in both directions.
    partners: FxHashMap<(bool, ObjId), ObjId>,
    pending: Vec<(Value, Value)>,
    conditions: Vec<Term>,
}

impl<'v, 'a> Alike<'v, 'a> {
    /// For null, strings, boxes and arrays of primitives it is `Objects.deepEquals`.
    pub fn objects(vm: &'v mut Vm<'a>, newer: Value, older: Value) -> Step<Term> {
        let mut alike =
            Self { vm, partners: FxHashMap::default(), pending: vec![(newer, older)], conditions: Vec::new() };
        while let Some((newer, older)) = alike.pending.pop() {
            meter::scan(16);
            if alike.partners.len() > 2 * MOST_OBJECTS || !alike.pair(newer, older)? {
                return Ok(Term::FALSE);
            }
        }
        Ok(alike.vm.terms.all(&alike.conditions))
    }

    /// Of a static field, by the names that it and its class have in the new version.
    pub fn statics(vm: &'v mut Vm<'a>, class: &str, name: &str) -> Step<Term> {
        let program = vm.program;
        let newer = program.load(class).ok().and_then(|class| program.find_field(class, &|it| it.name == name));
        let Some((newer, older)) = newer.and_then(|newer| Some((newer, program.counterpart_of_field(newer)?))) else {
            return Ok(Term::FALSE);
        };
        match [newer, older].map(|field| (vm.state.init(field.id.class), field.slot as usize)) {
            // In a library that both share, one version has seen what the other wrote.
            _ if newer.id == older.id => Ok(Term::FALSE),
            [(Init::NotBegun, _), (Init::NotBegun, _)] => Ok(Term::TRUE),
            [(Init::Begun(one), at), (Init::Begun(other), other_at)] => {
                let (newer, older) = (vm.slot(one, at)?, vm.slot(other, other_at)?);
                Self::objects(vm, newer, older)
            }
            _ => Ok(Term::FALSE),
        }
    }

    /// False if they plainly differ.
    fn pair(&mut self, newer: Value, older: Value) -> Step<bool> {
        let is_reference = |value| matches!(value, Value::Ref(_) | Value::Either(_));
        match (newer, older) {
            _ if newer == older && !is_reference(newer) => Ok(true),
            _ if is_reference(newer) && is_reference(older) => {
                let (newer, older) = (self.vm.reference(newer)?, self.vm.reference(older)?);
                if newer == older || newer.is_null() || older.is_null() {
                    Ok(newer == older)
                } else {
                    self.contents(newer, older)
                }
            }
            (Value::Text(newer), Value::Text(older)) => Ok(self.equal(newer, older)),
            (Value::Unset | Value::Text(_), _) | (_, Value::Unset | Value::Text(_)) => Ok(false),
            _ if is_reference(newer) || is_reference(older) => Ok(false),
            _ => {
                let (newer, older) = (self.vm.term(newer)?, self.vm.term(older)?);
                Ok(self.equal(newer, older))
            }
        }
    }

    fn equal(&mut self, newer: Term, older: Term) -> bool {
        let terms = &mut *self.vm.terms;
        let is_comparable = terms.sort(newer) == terms.sort(older) && terms.sort(newer) == terms.sort(newer).element();
        self.conditions.extend(is_comparable.then(|| terms.eq(newer, older)));
        is_comparable && self.conditions.last() != Some(&Term::FALSE)
    }

    fn contents(&mut self, newer: ObjId, older: ObjId) -> Step<bool> {
        let program = self.vm.program;
        let (class, other) = (program.class(self.vm.class_of(newer)?), program.class(self.vm.class_of(older)?));
        if class.id != other.id && program.counterpart(class.id).is_none_or(|it| it.id != other.id) {
            return Ok(false);
        }
        let is_value = self.vm.is_string(newer) || Storage::of_box(&class.name).is_some();
        if !is_value {
            match [(true, newer, older), (false, older, newer)]
                .map(|(side, own, other)| self.partners.insert((side, own), other))
            {
                [None, None] => {}
                known => return Ok(known == [Some(older), Some(newer)]),
            }
        }
        if self.vm.is_string(newer) || program.lineage(class.id).any(|it| it.name == "java/lang/AbstractStringBuilder")
        {
            let (newer, older) = (self.vm.text(newer.into())?, self.vm.text(older.into())?);
            return Ok(self.equal(newer, older));
        }
        match (&self.vm.object(newer)?.body, class.name.as_str()) {
            (Body::Trace(_), _) => Ok(true),
            (Body::Array(array), _) => self.elements([newer, older], [array.length, self.vm.array(older)?.length]),
            (_, "java/util/ArrayList") => {
                let mut arrays = [ObjId::NULL; 2];
                for (array, list) in arrays.iter_mut().zip([newer, older]) {
                    *array = self.vm.reference(self.vm.field(list, "elementData")?)?;
                }
                self.elements(arrays, [self.vm.field(newer, "size")?, self.vm.field(older, "size")?])
            }
            (_, "java/lang/Class") => {
                let (newer, older) = (self.vm.mirrored(newer.into())?, self.vm.mirrored(older.into())?);
                Ok(program.counterpart(newer).is_some_and(|it| it.id == older))
            }
            _ => self.fields([newer, older], [class, other]),
        }
    }

    /// The methods of a class that clients can name are compared by their own jobs. Those of any other must be unchanged.
    fn is_compared_apart(&self, class: &Class) -> bool {
        let program = self.vm.program;
        let is_near = class.nesting().is_none() && self.vm.session.client_package.as_deref() == Some(class.package());
        let is_public = class.nesting().map_or(class.flags, |nest| nest.flags).has(Flags::PUBLIC);
        let has_name = (is_public || is_near) && !program.is_library(class);
        let is_driver = class.name.contains("CupperDriver$");
        !class.id.is_user() || !class.hidden && (has_name || is_driver || program.affected_methods(class).is_empty())
    }

    fn fields(&mut self, [newer, older]: [ObjId; 2], [class, other]: [&Class; 2]) -> Step<bool> {
        let program = self.vm.program;
        let fields = |class: &Class| -> Vec<&Field> {
            program.lineage(class.id).flat_map(|it| &it.fields).filter(|it| !it.is_static()).collect()
        };
        let (own, others) = (fields(class), fields(other));
        let (values, other_values) = (self.vm.object(newer)?.values(), self.vm.object(older)?.values());
        let is_known = program.lineage(class.id).all(|it| self.is_compared_apart(it));
        if !is_known || own.len() != others.len() || values.len() != other_values.len() {
            return Ok(false);
        }
        for field in own.iter().filter(|it| it.id.class.is_user() || !UNSEEN.contains(&&*it.name)) {
            let Some(partner) =
                program.counterpart_of_field(field).filter(|it| others.iter().any(|own| own.id == it.id))
            else {
                return Ok(false);
            };
            self.pending.push((values[field.slot as usize], other_values[partner.slot as usize]));
        }
        // What models have attached.
        self.pending.extend(values.iter().copied().zip(other_values.iter().copied()).skip(class.instance_slots.len()));
        Ok(true)
    }

    fn elements(&mut self, [newer, older]: [ObjId; 2], [length, other_length]: [Value; 2]) -> Step<bool> {
        if !self.vm.test(Cond::Eq, Ty::Int, length, other_length, false)? {
            return Ok(false);
        }
        let is_short = matches!(length, Value::Int(..=MOST_ELEMENTS));
        if self.vm.storage(newer)? == Storage::Ref || is_short || self.vm.session.mode.is_concrete() {
            let count = self.vm.pin_int(length)?;
            meter::allocate::<(Value, Value)>(count as usize);
            for index in 0..count {
                let pair = (self.vm.load(newer, index.into())?, self.vm.load(older, index.into())?);
                self.pending.push(pair);
            }
            return Ok(true);
        }
        let [newer, older] =
            [self.vm.contents(newer, 0, i32::MAX.into())?, self.vm.contents(older, 0, i32::MAX.into())?];
        if newer != older {
            let (index, length) = (self.vm.fresh(Sort::INT), self.vm.term(length)?);
            let terms = &mut *self.vm.terms;
            let (within, newer, older) =
                (terms.ult(index, length), terms.select(newer, index), terms.select(older, index));
            let same = terms.eq(newer, older);
            self.conditions.push(terms.implies(within, same));
        }
        Ok(true)
    }
}
