//! Arrays. A read is resolved at once through stores, copies and choices, down to variables and tables.

use super::{ArrayValue, Op, Sort, Term, Terms};

/// How to read an array at an index, in terms of other reads.
enum Read {
    Value(Term),
    Same((Term, Term)),
    /// The value if the condition holds, else the other read.
    Stored(Term, Term, (Term, Term)),
    Either(Term, (Term, Term), (Term, Term)),
}

impl Terms {
    pub fn const_array(&mut self, element: Term) -> Term {
        self.intern(Op::ConstArray, Sort::array_of(self.sort(element)), &[element])
    }

    /// An array that starts with `elements`, of which there must be one, and repeats the last.
    pub fn table(&mut self, elements: Vec<Term>) -> Term {
        if elements.iter().all(|&element| element == elements[0]) {
            return self.const_array(elements[0]);
        }
        self.intern(Op::Table, Sort::array_of(self.sort(elements[0])), &elements)
    }

    pub fn store(&mut self, array: Term, index: Term, value: Term) -> Term {
        debug_assert_eq!((self.sort(index), self.sort(value)), (Sort::INT, self.sort(array).element()));
        let array = match self.matches(array, Op::Store) {
            Some([below, earlier, _]) if earlier == index => below,
            _ => array,
        };
        if self.matches(array, Op::ConstArray) == Some([value]) {
            return array;
        }
        self.intern(Op::Store, self.sort(array), &[array, index, value])
    }

    /// `dst` with `len` elements from `src`, as `System.arraycopy` leaves it. The caller checks the bounds.
    pub fn copy(&mut self, dst: Term, dst_pos: Term, src: Term, src_pos: Term, len: Term) -> Term {
        debug_assert_eq!(self.sort(dst), self.sort(src));
        if self.as_bits(len) == Some(0) || (dst == src && (dst_pos == src_pos || self.op(dst) == Op::ConstArray)) {
            return dst;
        }
        self.intern(Op::Copy, self.sort(dst), &[dst, dst_pos, src, src_pos, len])
    }

    pub fn select(&mut self, array: Term, index: Term) -> Term {
        debug_assert_eq!(self.sort(index), Sort::INT);
        let mut stack = vec![((array, index), None)];
        while let Some((key, read)) = stack.pop() {
            if self.selects.contains_key(&key) {
                continue;
            }
            let Some(read) = read else {
                let read = self.read(key.0, key.1);
                let needs = match read {
                    Read::Value(_) => [None, None],
                    Read::Same(a) | Read::Stored(_, _, a) => [Some(a), None],
                    Read::Either(_, a, b) => [Some(a), Some(b)],
                };
                stack.push((key, Some(read)));
                stack.extend(needs.into_iter().flatten().map(|key| (key, None)));
                continue;
            };
            let value = match read {
                Read::Value(value) => value,
                Read::Same(a) => self.selects[&a],
                Read::Stored(condition, value, b) => self.ite(condition, value, self.selects[&b]),
                Read::Either(condition, a, b) => self.ite(condition, self.selects[&a], self.selects[&b]),
            };
            self.selects.insert(key, value);
        }
        self.selects[&(array, index)]
    }

    fn read(&mut self, mut array: Term, index: Term) -> Read {
        // Stores at other offsets from the same base need no term and no memo.
        let place = |term| self.as_i64(term).map_or(self.split_offset(term), |offset| (Term::FALSE, offset));
        while let Some([below, at, _]) = self.matches(array, Op::Store)
            && place(at).0 == place(index).0
            && at != index
        {
            array = below;
        }
        let (condition, a, b) = match (self.op(array), self.args(array)) {
            (Op::ConstArray, &[element]) => return Read::Value(element),
            (Op::Store, &[below, at, value]) => {
                return match self.eq(at, index) {
                    Term::TRUE => Read::Value(value),
                    same => Read::Stored(same, value, (below, index)),
                };
            }
            (Op::Ite, &[condition, a, b]) => (condition, (a, index), (b, index)),
            (Op::Copy, &[dst, dst_pos, src, src_pos, len]) => {
                let offset = self.sub(index, dst_pos);
                (self.ult(offset, len), (src, self.add(src_pos, offset)), (dst, index))
            }
            (Op::Text(_), &[string]) => {
                let unit = self.char_at(string, index);
                return Read::Value(self.zero_extend(unit, 32));
            }
            (Op::Table, _) => return Read::Value(self.read_table(array, index)),
            (_, _) => return Read::Value(self.make(Op::Select, self.sort(array).element(), &[array, index])),
        };
        match self.as_bool(condition) {
            Some(value) => Read::Same(if value { a } else { b }),
            None => Read::Either(condition, a, b),
        }
    }

    fn read_table(&mut self, table: Term, index: Term) -> Term {
        let elements = self.args(table);
        let (lo, hi) = self.facts(index).unsigned(Sort::INT);
        let [lo, hi] = [lo, hi].map(|end| (end as usize).min(elements.len() - 1));
        if elements[lo..=hi].iter().all(|&element| element == elements[lo]) {
            return elements[lo];
        }
        if let Some([condition, a, b]) = self.matches(index, Op::Ite).filter(|_| (2..=16).contains(&self.leaves(index)))
        {
            let (a, b) = (self.read_table(table, a), self.read_table(table, b));
            return self.ite(condition, a, b);
        }
        self.make(Op::Select, self.sort(table).element(), &[table, index])
    }

    pub(super) fn array_constant(&mut self, array: &ArrayValue) -> Term {
        let mut runs = array.runs().iter().rev();
        let (mut end, last) = runs.next().expect("an array has a run").clone();
        let last = self.constant(&last);
        let mut result = self.const_array(last);
        for (start, element) in runs {
            let (element, at, len) = (self.constant(element), self.int(*start as i32), self.int((end - start) as i32));
            let filled = self.const_array(element);
            result = self.copy(result, at, filled, at, len);
            end = *start;
        }
        result
    }
}
