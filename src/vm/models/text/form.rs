//! Moving between a string's forms: any of them as a term, and a term as cells.

use crate::job::{Feature, Reason, meter};
use crate::term::text::TextOp;
use crate::term::{Op, Sort, Term};
use crate::vm::array::check_room;
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply, reply_term};
use crate::vm::{Frame, ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/StringUTF16.getChar", Rust(get_char)),
    ("java/lang/StringUTF16.putChar", Rust(put_char)),
    ("java/lang/OutOfMemoryError.<init>(Ljava/lang/String;)V", Rust(size_error)),
];

/// The longest string that becomes cells.
const MOST_CELLS: i64 = 1 << 20;

/// A string of this length or more may be too long for the JVM, depending on its characters.
const RISKY_LENGTH: i128 = (1 << 30) - 16;

/// About what the terms of one symbolic character take.
const CELL_BYTES: usize = 256;

fn check_cells(count: usize) -> Step<()> {
    check_room(count.saturating_mul(CELL_BYTES), || format!("a string of {count} characters"))
}

impl Vm<'_> {
    pub fn is_string(&self, id: ObjId) -> bool {
        self.class_of(id).is_ok_and(|class| class == self.session.known.string)
    }

    /// The `value` field of a string or a builder, and a builder's length.
    pub(super) fn storage_of(&self, id: ObjId) -> Step<(Value, Option<Value>)> {
        if self.is_string(id) {
            return Ok((self.slot(id, self.session.known.string_value)?, None));
        }
        let (known, class) = (&self.session.known, self.class_of(id)?);
        if !self.program.is_subtype(class, known.builder) {
            return Err(Stop::unsupported(format!("{} is no string or builder", self.program.class(class).name)));
        }
        Ok((self.slot(id, known.builder_value)?, Some(self.slot(id, known.builder_count)?)))
    }

    /// The bytes of a string or builder that is concrete or in cells, so that the JDK's code knows where it ends.
    fn bytes_of(&self, id: ObjId) -> Option<&[Value]> {
        let (Value::Ref(bytes), count) = self.storage_of(id).ok()? else { return None };
        let array = self.array(bytes).ok().filter(|array| array.rest.is_none())?;
        let used = match (count, array.length) {
            (Some(Value::Int(count)), Value::Int(_)) => 2 * usize::try_from(count).ok()?,
            (None, Value::Int(length)) => length as usize,
            _ => return None,
        };
        Some(&array.known[..used.min(array.known.len())])
    }

    fn all_pass(&self, args: &[Value], test: impl Fn(&[Value]) -> bool) -> bool {
        args.iter().all(|&arg| match arg {
            Value::Ref(id) => id.is_null() || self.bytes_of(id).is_some_and(&test),
            other => other.is_concrete(),
        })
    }

    /// Whether these numbers, strings and builders hold nothing symbolic.
    pub fn all_concrete(&self, args: &[Value]) -> bool {
        self.all_pass(args, |bytes| {
            meter::scan(bytes.len());
            bytes.iter().all(|byte| byte.is_concrete())
        })
    }

    /// Whether nothing but characters is symbolic, so that code which only moves them does not fork.
    pub(super) fn all_sized(&self, args: &[Value]) -> bool {
        self.all_pass(args, |_| true)
    }

    /// The characters of a string or a builder in any form; null throws.
    pub fn text(&mut self, value: Value) -> Step<Term> {
        if let Value::Ref(_) = value {
            let id = self.non_null(value)?;
            return self.text_in(id);
        }
        let null = self.same_reference(value, Value::NULL)?;
        if self.decide(null)? {
            return Err(self.throw("java/lang/NullPointerException", None));
        }
        let mut text = None;
        for (guard, id) in self.guarded(value)? {
            if self.truth(guard) != Some(false) && self.storage_of(id).is_ok() {
                let own = self.text_in(id)?;
                text = Some(text.map_or(own, |other| self.terms.ite(guard, own, other)));
            }
        }
        text.ok_or(Stop::AssumptionFailed)
    }

    fn text_in(&mut self, id: ObjId) -> Step<Term> {
        let (bytes, count) = match self.storage_of(id)? {
            (Value::Text(text), _) => return Ok(self.state.path.simplify(self.terms, text)),
            (bytes, count) => (self.reference(bytes)?, count),
        };
        if let Some(units) = self.concrete_units(id) {
            return Ok(self.terms.string(&units));
        }
        let size = self.array(bytes)?.length;
        let length = match (count, size) {
            (Some(count @ Value::Sym(_)), Value::Int(size)) => self.range(count)?.1.min(i64::from(size / 2)),
            (Some(count), _) => self.pin(count)?,
            (None, _) => self.pin(size)? / 2,
        };
        check_cells(length as usize)?;
        self.session.instructions += length as u64;
        let cells = (0..length as i32).map(|index| self.unit(bytes, index.into())).collect::<Step<Vec<_>>>()?;
        let (whole, zero) = (self.terms.string_of(&cells), self.terms.int(0));
        let end = self.settled(count.unwrap_or(Value::Int(length as i32)))?;
        Ok(self.terms.slice(whole, zero, end))
    }

    /// The 16 bits of one character of a `byte[]`.
    fn unit(&mut self, bytes: ObjId, index: Value) -> Step<Term> {
        let mut halves = [Term::FALSE; 2];
        for (half, at) in halves.iter_mut().zip(self.byte_indices(index)?) {
            let byte = self.load(bytes, at)?;
            let byte = self.term(byte)?;
            *half = self.terms.extract(byte, 0, 8);
        }
        Ok(self.terms.concat(halves[1], halves[0]))
    }

    fn byte_indices(&mut self, index: Value) -> Step<[Value; 2]> {
        if let Value::Int(index) = index {
            return Ok([0, 1].map(|half| Value::Int(index.wrapping_mul(2) | half)));
        }
        let index = self.term(index)?;
        let low = self.terms.add(index, index);
        Ok([low, self.terms.plus(low, 1)].map(|at| self.value(at)))
    }

    /// The two bytes of a character, low byte first.
    fn halves(&mut self, unit: Term) -> [Value; 2] {
        [0, 8].map(|low| {
            let byte = self.terms.extract(unit, low, 8);
            let byte = self.terms.sign_extend(byte, 32);
            self.value(byte)
        })
    }

    /// A new string. It is concrete if the term is constant.
    pub fn string_from(&mut self, text: Term) -> ObjId {
        match self.terms.as_string(text).cloned() {
            Some(units) => self.new_string(&units),
            None => self.string_around(Value::Text(text)),
        }
    }

    /// Joins strings. Past the JVM's limit on size that throws `OutOfMemoryError`, which matters only to a
    /// program that could catch it.
    pub(super) fn joined(&mut self, parts: &[Term]) -> Step<Term> {
        let (mut total, mut fits) = (self.terms.int(0), Term::TRUE);
        for &part in parts {
            let length = self.terms.length(part);
            total = self.terms.add(total, length);
            let exact = self.terms.at_least(total, 0);
            fits = self.terms.and(fits, exact);
        }
        let text = self.terms.join(parts);
        if i128::from(self.terms.length_range(text).1) >= RISKY_LENGTH && self.program_catches_errors()? {
            let (large, lucky) = (self.terms.at_least(total, RISKY_LENGTH), self.fresh(Sort::Bool));
            let harmless = self.terms.implies(large, lucky);
            let succeeds = self.terms.and(fits, harmless);
            if !self.decide(succeeds)? {
                return Err(self.throw_unworded("java/lang/OutOfMemoryError"));
            }
        }
        self.require(fits)?;
        Ok(text)
    }

    pub fn program_catches_errors(&self) -> Step<bool> {
        let (program, error) = (self.program, self.program.load("java/lang/OutOfMemoryError")?);
        for frame in self.state.thread.frames.iter().filter(|frame| frame.method.class.is_user()) {
            for handler in program.code(program.method(frame.method))?.handlers_at(frame.pc) {
                let caught = handler.class.as_ref().map(|class| program.resolve_class(frame.method.class, class));
                if caught.transpose()?.is_none_or(|caught| program.is_subtype(error, caught)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The characters one by one. The length of each part is pinned, shortest first.
    pub fn pin_cells(&mut self, text: Term) -> Step<Vec<Term>> {
        let (mut pending, mut parts) = (vec![self.state.path.simplify(self.terms, text)], Vec::new());
        while let Some(part) = pending.pop() {
            meter::allocate::<(Term, usize)>(1);
            if self.terms.op(part) == Op::Text(TextOp::Concat) {
                pending.extend(self.terms.args(part).iter().rev());
                continue;
            }
            let length = self.terms.length(part);
            let length = self.value(length);
            let (length, most) = self.narrow_range(length, |_, least, _| least > MOST_CELLS)?;
            if most > MOST_CELLS {
                return Err(Stop::gap(Reason::Bounded, format!("a string has more than {MOST_CELLS} characters")));
            }
            parts.push((part, length.max(0) as usize));
        }
        check_cells(parts.iter().map(|(_, length)| length).sum())?;
        let mut cells = Vec::new();
        for (part, length) in parts {
            match self.terms.op(part) {
                Op::Text(TextOp::Number(notation)) if self.terms.features().has(Feature::Inversion) => {
                    let value = self.terms.args(part)[0];
                    cells
                        .extend((0..length as u32).rev().map(|place| notation.unit_from_end(self.terms, value, place)));
                }
                _ => cells.extend(self.terms.cells(part, length)),
            }
        }
        self.session.instructions += cells.len() as u64;
        Ok(cells)
    }
}

/// Bytecode reads a `value` field that holds a term: turns it into cells and returns the array.
pub fn reveal(vm: &mut Vm, object: ObjId, slot: usize, text: Term) -> Step<Value> {
    let cells = vm.pin_cells(text)?;
    let bytes = cells.iter().flat_map(|&cell| vm.halves(cell)).collect();
    let array = vm.array_from(vm.session.known.bytes, bytes);
    if !vm.is_string(object) {
        let capacity = super::builder::leave_term_form(vm, object, cells.len() as i32)?;
        vm.array_mut(array)?.length = Value::Int(2 * capacity);
    }
    vm.set_slot(object, slot, array.into())?;
    Ok(array.into())
}

pub(super) fn get_char(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let bytes = vm.non_null(args[0])?;
    if let Value::Int(index @ 0..) = args[1]
        && let Some(&[Value::Int(low), Value::Int(high)]) =
            vm.array(bytes)?.known.get(2 * index as usize..2 * index as usize + 2)
    {
        return reply(i32::from(u16::from_le_bytes([low as u8, high as u8])));
    }
    let unit = vm.unit(bytes, args[1])?;
    let unit = vm.terms.zero_extend(unit, 32);
    reply_term(vm, unit)
}

#[inline]
pub(super) fn bytes_of_unit(unit: u16) -> [Value; 2] {
    unit.to_le_bytes().map(|byte| Value::Int((byte as i8).into()))
}

fn put_char(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let bytes = vm.non_null(args[0])?;
    if let [_, Value::Int(index @ 0..), Value::Int(unit)] = *args
        && let Some(place) = vm.array_mut(bytes)?.known.get_mut(2 * index as usize..2 * index as usize + 2)
    {
        place.copy_from_slice(&bytes_of_unit(unit as u16));
        return Ok(Reply::Void);
    }
    let halves = match args[2] {
        Value::Int(unit) => bytes_of_unit(unit as u16),
        symbolic => {
            let unit = vm.term(symbolic)?;
            let unit = vm.terms.extract(unit, 0, 16);
            vm.halves(unit)
        }
    };
    for (at, byte) in vm.byte_indices(args[1])?.into_iter().zip(halves) {
        vm.store(bytes, at, byte)?;
    }
    Ok(Reply::Void)
}

/// With compact strings on, as they are by default, a string can be twice as long as here before it is too long.
fn size_error(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    let in_string_code = |frame: &Frame| {
        let name = &vm.program.class(frame.method.class).name;
        name.starts_with("java/lang/String") || &**name == "java/lang/AbstractStringBuilder"
    };
    if vm.state.thread.frames.iter().rev().take(3).any(in_string_code) {
        return Err(Stop::unsupported("a string of about 2^30 characters or more"));
    }
    Ok(Reply::Bytecode)
}
