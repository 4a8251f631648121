//! What the array in a field may hold, where no code ever has that array but to index it.

use super::contents::Flow;
use super::sources::Source;
use super::{Contents, Usage, memoised, stored_value};
use crate::program::ir::{Arg, Insn};
use crate::program::{Field, Site};

impl Usage<'_> {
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
