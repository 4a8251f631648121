//! Arrays, with concrete or symbolic lengths and indices. Callers have checked the bounds.

use std::ops::Range;

use super::{Array, Body, ObjId, Object, Step, Stop, Value, Vm};
use crate::job::{Reason, limits, meter};
use crate::program::descriptor::Storage;
use crate::program::{ClassId, Shape};
use crate::term::Term;

/// A longer array starts with no element allocated.
const EAGER: i32 = 4096;
/// What one instruction allocates may fill one in this many bytes of the job's memory; it may be copied a few times.
const LARGEST_PART: usize = 8;
/// A symbolic index over at most this many elements writes to each of them under a condition.
const SPREAD: i64 = 64;

/// The most elements that one array holds one by one.
fn longest() -> usize {
    limits::memory() / LARGEST_PART / size_of::<Value>()
}

/// Ends the path unless one instruction may allocate so many bytes, for `what`.
pub(super) fn check_room(bytes: usize, what: impl FnOnce() -> String) -> Step<()> {
    if bytes > EAGER as usize * size_of::<Value>() && bytes > limits::memory() / LARGEST_PART {
        return Err(Stop::gap(Reason::Memory, format!("{} does not fit in the job's memory", what())));
    }
    Ok(())
}

fn check_rows(rows: usize, elements: usize) -> Step<()> {
    let row = size_of::<Object>() + (1 + elements) * size_of::<Value>();
    check_room(rows.saturating_mul(row), || format!("an array of {rows} rows"))
}

impl Vm<'_> {
    #[inline]
    pub fn array(&self, id: ObjId) -> Step<&Array> {
        match self.state.heap.get(id) {
            Some(Object { body: Body::Array(array), .. }) => Ok(array),
            _ => Err(self.ill_typed()),
        }
    }

    #[inline]
    pub fn array_mut(&mut self, id: ObjId) -> Step<&mut Array> {
        match self.state.heap.get_mut(id) {
            Some(Object { body: Body::Array(array), .. }) => Ok(array),
            _ => Err(Stop::unsupported("an array access to something else")),
        }
    }

    /// The class of an array class's elements, and how they are stored.
    pub fn element_type(&self, class: ClassId) -> Step<(ClassId, Storage)> {
        match self.program.class(class).shape {
            Shape::Array { element, storage } => Ok((element, storage)),
            _ => Err(self.ill_typed()),
        }
    }

    pub fn storage(&self, array: ObjId) -> Step<Storage> {
        Ok(self.element_type(self.class_of(array)?)?.1)
    }

    pub fn new_bytes(&mut self, bytes: &[u8]) -> ObjId {
        meter::allocate::<Value>(bytes.len());
        self.array_from(self.session.known.bytes, bytes.iter().map(|&byte| Value::Int((byte as i8).into())).collect())
    }

    pub fn array_from(&mut self, class: ClassId, known: Vec<Value>) -> ObjId {
        let array = Array { length: Value::Int(known.len() as i32), known, rest: None };
        self.state.heap.add(Object { class, hash: 0, body: Body::Array(array) })
    }

    /// An array of zeros or nulls, with a length for each of its outer dimensions. None is negative.
    pub fn new_array(&mut self, class: ClassId, lengths: &[Value]) -> Step<ObjId> {
        // Rows are distinct objects, so their number must be concrete.
        let mut lengths = smallvec::SmallVec::<[Value; 2]>::from_slice(lengths);
        let mut rows = 1_usize;
        for index in 0..lengths.len() {
            if index + 1 < lengths.len() && rows > 0 {
                let length = self.pin_int(lengths[index])?;
                (lengths[index], rows) = (Value::Int(length), rows.saturating_mul(length as usize));
                check_rows(rows, 0)?;
            } else if let Value::Sym(_) = lengths[index] {
                let length = self.settled(lengths[index])?;
                lengths[index] = self.value(length);
            }
        }
        if let [_, .., last] = lengths[..] {
            let eager = if let Value::Int(length @ 0..=EAGER) = last { length as usize } else { 0 };
            check_rows(rows, eager)?;
        }
        self.allocate_rows(class, &lengths)
    }

    fn allocate_rows(&mut self, class: ClassId, lengths: &[Value]) -> Step<ObjId> {
        let (element, storage) = self.element_type(class)?;
        let known = match *lengths {
            [Value::Int(length)] if length <= EAGER => vec![Value::zero(storage); length.max(0) as usize],
            [Value::Int(length), _, ..] => {
                (0..length).map(|_| self.allocate_rows(element, &lengths[1..]).map(Value::Ref)).collect::<Step<_>>()?
            }
            _ => Vec::new(),
        };
        let array = Array { length: lengths[0], known, rest: None };
        Ok(self.state.heap.add(Object { class, hash: 0, body: Body::Array(array) }))
    }

    #[inline]
    pub fn load(&mut self, id: ObjId, index: Value) -> Step<Value> {
        if let Value::Int(index) = index
            && let Some(&value) = self.array(id)?.known.get(index as usize)
        {
            return Ok(value);
        }
        self.load_unknown(id, index)
    }

    #[inline(never)]
    fn load_unknown(&mut self, id: ObjId, index: Value) -> Step<Value> {
        let storage = self.storage(id)?;
        let at = |array: &Array, index: i64| array.known.get(index as usize).copied().unwrap_or(Value::zero(storage));
        // Whether all the elements in a range are the same, as far as they are known one by one.
        let uniform = |vm: &Self, lo: i64, hi: i64| {
            vm.array(id).is_ok_and(|array| {
                let (lo, known) = (lo.max(0), array.known.len() as i64);
                let hi = if let Value::Int(length) = array.length { hi.min(i64::from(length) - 1) } else { hi };
                let is_as_first = |index| {
                    meter::scan(1);
                    at(array, index) == at(array, lo)
                };
                (hi < known || array.rest.is_none()) && (lo..=hi.min(known)).all(is_as_first)
            })
        };
        let (lo, hi) = if storage == Storage::Ref { self.narrow_range(index, uniform)? } else { self.range(index)? };
        if storage == Storage::Ref && self.array(id)?.rest.is_some() {
            self.expand(id, lo.max(0) as usize + 1)?;
        }
        if storage == Storage::Ref || uniform(self, lo, hi) {
            return Ok(at(self.array(id)?, lo.max(0)));
        }
        let (contents, index) = (self.contents(id, lo, hi)?, self.settled(index)?);
        let element = self.terms.select(contents, index);
        let element = self.value(element);
        self.narrow(element, storage)
    }

    /// A primitive array as a term that is right at least for the indices `lo..=hi`.
    pub fn contents(&mut self, id: ObjId, lo: i64, hi: i64) -> Step<Term> {
        let (zero, array) = (Value::zero(self.storage(id)?), self.array(id)?);
        let (rest, all) = (array.rest, array.known.len() as i64);
        let complete = array.length == Value::Int(all as i32) || hi < all;
        let known = &array.known[..hi.saturating_add(1).clamp(0, all) as usize];
        meter::allocate::<Value>(known.len());
        let known = known.to_vec();
        self.session.instructions += known.len() as u64 / 4;
        let mut elements = known.into_iter().map(|value| self.term(value)).collect::<Step<Vec<_>>>()?;
        let (count, zero) = (elements.len() as i32, self.term(zero)?);
        match rest {
            Some(rest) if lo.max(0) >= all => Ok(rest),
            Some(rest) if !complete => {
                let (start, count, table) = (self.terms.int(0), self.terms.int(count), self.terms.table(elements));
                Ok(self.terms.copy(rest, start, table, start, count))
            }
            _ => {
                elements.extend((!complete || count == 0).then_some(zero));
                Ok(self.terms.table(elements))
            }
        }
    }

    /// Replaces all the elements of a primitive array by an array term.
    pub fn set_contents(&mut self, id: ObjId, contents: Term) -> Step<()> {
        let array = self.array_mut(id)?;
        (array.known, array.rest) = (Vec::new(), Some(contents));
        Ok(())
    }

    /// Makes the first `count` elements known one by one.
    pub fn expand(&mut self, id: ObjId, count: usize) -> Step<()> {
        let (storage, array) = (self.storage(id)?, self.array(id)?);
        let (from, rest) = (array.known.len(), array.rest);
        if count <= from {
            return Ok(());
        }
        check_room(count * size_of::<Value>(), || format!("an array of {count} elements"))?;
        meter::allocate::<Value>(count - from);
        let added = match (storage, rest) {
            (Storage::Ref, Some(_)) => (from..count).map(|_| self.any_piece()).collect(),
            _ => self.unknown_elements(storage, rest, from..count)?,
        };
        self.state.heap.charge(size_of_val(&added[..]));
        let known = &mut self.array_mut(id)?.known;
        if count > known.capacity() {
            // A copy for a fork has no room to spare, so every path that adds an element moves them all again.
            meter::allocate::<Value>(count + count / 4);
            known.reserve_exact(added.len() + count / 4);
        }
        known.extend(added);
        Ok(())
    }

    /// Elements that lie beyond an array's known ones.
    pub(super) fn unknown_elements(
        &mut self,
        storage: Storage,
        rest: Option<Term>,
        indices: Range<usize>,
    ) -> Step<Vec<Value>> {
        let Some(rest) = rest else { return Ok(vec![Value::zero(storage); indices.len()]) };
        if storage == Storage::Ref {
            return Err(self.ill_typed());
        }
        let element = |index: usize| {
            let index = self.terms.int(index as i32);
            let element = self.terms.select(rest, index);
            let element = self.value(element);
            self.narrow(element, storage)
        };
        indices.map(element).collect()
    }

    /// All the elements of an array, its length pinned.
    pub fn elements(&mut self, id: ObjId) -> Step<Vec<Value>> {
        let length = self.pin(self.array(id)?.length)? as usize;
        self.expand(id, length)?;
        meter::allocate::<Value>(length);
        Ok(self.array(id)?.known[..length].to_vec())
    }

    /// The value must already be narrowed to the element type.
    #[inline]
    pub fn store(&mut self, id: ObjId, index: Value, value: Value) -> Step<()> {
        if let Value::Int(index) = index
            && let Some(element) = self.array_mut(id)?.known.get_mut(index as usize)
        {
            *element = value;
            return Ok(());
        }
        self.store_unknown(id, index, value)
    }

    #[inline(never)]
    fn store_unknown(&mut self, id: ObjId, index: Value, value: Value) -> Step<()> {
        let storage = self.storage(id)?;
        let (lo, hi) =
            if storage == Storage::Ref { self.narrow_range(index, |_, _, _| false)? } else { self.range(index)? };
        let last = self.range(self.array(id)?.length)?.1 - 1;
        let (lo, hi, array) = (lo.max(0), hi.min(last), self.array(id)?);
        let reach = if array.rest.is_some() { SPREAD } else { (longest() as i64 / 16).min(1 << 20) };
        if storage != Storage::Ref && (hi - lo >= SPREAD || hi > array.known.len() as i64 + reach) {
            let (contents, index, value) = (self.contents(id, 0, last)?, self.settled(index)?, self.term(value)?);
            let contents = self.terms.store(contents, index, value);
            return self.set_contents(id, contents);
        }
        self.expand(id, (hi + 1).max(0) as usize)?;
        for at in lo..=hi {
            let mut element = value;
            if lo < hi {
                let old = self.array(id)?.known[at as usize];
                let (old, new, index) = (self.term(old)?, self.term(value)?, self.term(index)?);
                let here = self.terms.int(at as i32);
                let hit = self.terms.eq(index, here);
                let chosen = self.terms.ite(hit, new, old);
                element = self.value(chosen);
            }
            self.array_mut(id)?.known[at as usize] = element;
        }
        Ok(())
    }

    /// Copies between arrays whose elements are stored alike, as if through a temporary array.
    pub fn copy(&mut self, (from, from_at): (ObjId, Value), (to, to_at): (ObjId, Value), count: Value) -> Step<()> {
        let mut spans = [(0, 0); 3];
        for (span, value) in spans.iter_mut().zip([count, from_at, to_at]) {
            let pinned = self.storage(to)? == Storage::Ref;
            *span = self.narrow_range(value, |_, _, _| !pinned)?;
        }
        let [size, source, target] = spans.map(|span| span.0.max(0) as usize);
        let concrete = spans.iter().all(|span| span.0 == span.1);
        if spans[0].1 == 0 {
            return Ok(());
        }
        if concrete && (source.max(target) + size <= longest() || self.storage(to)? == Storage::Ref) {
            self.expand(from, source + size)?;
            self.expand(to, target + size)?;
            self.session.instructions += size as u64 / 8;
            meter::allocate::<Value>(size);
            let moved = smallvec::SmallVec::<[Value; 32]>::from_slice(&self.array(from)?.known[source..source + size]);
            self.array_mut(to)?.known[target..target + size].copy_from_slice(&moved);
            return Ok(());
        }
        let whole = i32::MAX.into();
        let (source, target) = (self.contents(from, 0, whole)?, self.contents(to, 0, whole)?);
        let (from_at, to_at, count) = (self.settled(from_at)?, self.settled(to_at)?, self.settled(count)?);
        let contents = self.terms.copy(target, to_at, source, from_at, count);
        self.set_contents(to, contents)
    }
}
