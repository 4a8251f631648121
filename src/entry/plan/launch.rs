//! Plans what the `java` launcher does with a `main`, whose arguments and standard input are then inputs.

use super::planner::Purpose;
use super::{MakerId, Member, Planner, Way};
use crate::program::Type;

impl Planner<'_> {
    /// Whether a `main` reads either. One that calls `Verifier` has its inputs from there.
    pub fn main_has_inputs(&self) -> bool {
        let arguments = self.program.code(self.entry).ok().and_then(|code| code.parameters.last());
        let reads_arguments = self.entry.descriptor != "()V" && arguments.is_some_and(|&it| self.is_read(it));
        let mut called = self.reach.effects.external_calls.iter().map(|method| self.program.class(method.class));
        (reads_arguments || self.reads_standard_input()) && !called.any(|class| class.name.starts_with("org/sosy_lab/"))
    }

    fn reads_standard_input(&self) -> bool {
        let (program, effects) = (self.program, &self.reach.effects);
        let mut fields = effects.reads.iter().map(|&field| program.field(field));
        fields.any(|field| field.name == "in" && program.class(field.id.class).name == "java/lang/System")
            || effects.external_calls.iter().any(|&method| program.describe(method) == "java.lang.IO.readln")
    }

    /// Its classes are freshly initialised, and no call comes before it.
    pub fn plan_main(&mut self) -> Result<(), String> {
        self.plan_entry()?;
        self.plan.overriders.clear();
        for maker in self.plan.call.makers().collect::<Vec<_>>() {
            let ways = match self.draft(maker).ty.clone() {
                Type::Array(_) if self.draft(maker).purpose == Purpose::Unread => vec![Way::Array(None)],
                Type::Array(string) => vec![Way::Array(self.want(&string, Purpose::Copy))],
                _ => vec![self.plain_construction(maker).ok_or("its class has no constructor without parameters")?],
            };
            let draft = self.draft_mut(maker);
            (draft.all_ways, draft.has_steps) = (Some(ways), true);
        }
        let stream = self.named_type("java/io/InputStream").filter(|_| self.reads_standard_input());
        self.plan.standard_input = stream.and_then(|stream| self.want(&stream, Purpose::Value));
        if let Some(stream) = self.plan.standard_input.filter(|&stream| self.can_make(stream)) {
            // Text reads better in a witness than bytes do.
            self.draft_mut(stream).all_ways.iter_mut().for_each(|ways| ways.reverse());
            self.use_makers([stream].into_iter(), 0);
        }
        self.expand_waiting();
        Ok(())
    }

    fn plain_construction(&self, maker: MakerId) -> Option<Way> {
        let constructor = Member::Method(self.draft(maker).class.method("<init>", "()V")?.id);
        let mut ways = self.draft(maker).all_ways.iter().flatten();
        ways.find(|way| way.template().is_some_and(|it| it.member == Some(constructor))).cloned()
    }
}
