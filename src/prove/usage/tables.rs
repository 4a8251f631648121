//! How long the array in a field is, and what it may hold where no code ever has that array but to index it.

use super::contents::Flow;
use super::sources::{Operand, Source};
use super::{Contents, Usage, memoised, stored_value};
use crate::program::ir::{Arg, Insn};
use crate::program::{Field, Site};

/// How many copies and fields an array is followed back through.
const DEEPEST: usize = 4;

impl Usage<'_> {
    /// The length of the array in a field, if all that the program stores there are made with the same constant one.
    pub fn table_length(&self, field: &Field) -> Option<i32> {
        memoised(&self.lengths, field.id, || self.length_in(field, DEEPEST))
    }

    fn length_in(&self, field: &Field, depth: usize) -> Option<i32> {
        (field.descriptor.starts_with('[') && !self.client_writes(field) && !self.is_injected(field)).then_some(())?;
        let length = |site: Site| self.length_of(site, stored_value(self.instruction(site)?)?, depth);
        let mut lengths = self.writes(field)?.into_iter().map(length);
        let first = lengths.next()??;
        lengths.all(|other| other == Some(first)).then_some(first)
    }

    fn length_of(&self, site: Site, array: Arg, depth: usize) -> Option<i32> {
        let (program, sources, depth) = (self.program, self.sources(site.method)?, depth.checked_sub(1)?);
        let &[Operand { source: Source::Made(pc), .. }] = sources.at(site.pc, array) else { return None };
        match self.instruction(Site { pc, ..site })? {
            Insn::NewArray { lengths, .. } if let Arg::Int(length) = lengths[0] => Some(length),
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
                self.length_in(program.field(program.resolve_field(site.method.class, field).ok()?.0), depth)
            }
            Insn::Invoke(call) if call.name == "clone" && call.class.starts_with('[') => {
                self.length_of(Site { pc, ..site }, call.args[0], depth)
            }
            _ => None,
        }
    }

    /// `None` unless each value of the field is a new array that is only ever indexed.
    pub fn table_elements(&self, field: &Field) -> Option<Contents> {
        memoised(&self.tables, field.id, || self.follow_table(field))
    }

    fn follow_table(&self, field: &Field) -> Option<Contents> {
        (!self.client_reads(field) && !self.is_injected(field) && !self.program.class(field.id.class).hidden)
            .then_some(())?;
        self.writes(field)?;
        let mut elements = Flow::new(self);
        for &site in self.accesses(field)?.iter() {
            let Some(value) = stored_value(self.instruction(site)?) else {
                self.indexings(site, None, &mut elements)?;
                continue;
            };
            let sources = self.sources(site.method)?;
            let [operand] = sources.at(site.pc, value) else { return None };
            let Source::Made(pc) = operand.source else { return None };
            let Insn::NewArray { lengths, .. } = self.instruction(Site { pc, ..site })? else { return None };
            let [length] = lengths[..] else { return None };
            let filled = self.indexings(Site { pc, ..site }, Some(site.pc), &mut elements)?;
            // An array initialiser stores each element in turn, with no branch on the way.
            let between = self.code(site.method)?.insns.get(pc as usize..site.pc as usize)?;
            let goes_on = |insn: &Insn| insn.falls_through() && !matches!(insn, Insn::Meet { .. } | Insn::If { .. });
            let is_straight = between.iter().all(goes_on);
            let is_full =
                matches!(length, Arg::Int(length) if (0..length).all(|index| filled.binary_search(&index).is_ok()));
            elements.found.null |= !(is_straight && is_full);
        }
        Some(elements.finish())
    }

    /// Adds what is stored in the array that `made` produces. Returns the indices that are set before it is `kept`.
    fn indexings(&self, made: Site, kept: Option<u32>, elements: &mut Flow) -> Option<Vec<i32>> {
        let (sources, mut filled) = (self.sources(made.method)?, Vec::new());
        for (pc, operand) in sources.uses(Source::Made(made.pc)) {
            match *self.instruction(Site { pc, ..made })? {
                Insn::Move { .. } | Insn::Check(_) | Insn::Length { .. } | Insn::Load { .. } => {}
                Insn::Store { array, index, value, .. } if value != operand => {
                    elements.add_operand(Site { pc, ..made }, value, false);
                    if let Arg::Int(index) = index
                        && kept.is_some_and(|kept| (made.pc..kept).contains(&pc))
                        && sources.must_be(pc, array, Source::Made(made.pc))
                    {
                        filled.push(index);
                    }
                }
                _ => (kept == Some(pc)).then_some(())?,
            }
        }
        filled.sort_unstable();
        Some(filled)
    }
}
