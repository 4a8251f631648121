//! Records where each exception comes from, for the rule on intended exceptions.

use super::{Body, Frame, ObjId, Object, Site, Step, Value, Vm, attachment};
use crate::intent::Origin;

const DEEPEST_STACK: usize = 1024;

attachment! {
    /// The stack of the `new` that made a throwable. Its own trace will not do: that leaves out hidden frames, and a
    /// program can replace it or do without.
    struct Construction;
}

impl Vm<'_> {
    #[cold]
    pub(super) fn note_construction(&mut self, throwable: ObjId) {
        let sites = self.state.thread.frames.iter().rev().take(DEEPEST_STACK).map(Frame::site).collect();
        let stack = self.state.heap.add(Object { class: self.session.known.object, hash: 0, body: Body::Trace(sites) });
        self.attach(throwable, &Construction(stack.into()));
    }

    /// `None` if the JVM or a model raised it.
    pub(super) fn construction(&mut self, throwable: ObjId) -> Step<Option<Vec<Site>>> {
        let Some(Construction(stack)) = self.attachment(throwable)? else { return Ok(None) };
        let stack = self.reference(stack)?;
        match &self.object(stack)?.body {
            Body::Trace(sites) => Ok(Some(sites.clone())),
            _ => Err(self.ill_typed()),
        }
    }

    pub fn origin(&mut self, throwable: ObjId) -> Step<Origin> {
        self.origin_with_causes(throwable, Origin::LONGEST_CHAIN)
    }

    fn origin_with_causes(&mut self, throwable: ObjId, depth: usize) -> Step<Origin> {
        let construction = self.construction(throwable)?;
        let mut causes = Vec::new();
        for cause in Origin::CAUSE_FIELDS.map(|name| self.field(throwable, name).unwrap_or(Value::NULL)) {
            let cause = self.reference(cause)?;
            if depth > 0 && !cause.is_null() && cause != throwable {
                causes.push(self.origin_with_causes(cause, depth - 1)?);
            }
        }
        let is_constructed = construction.is_some();
        let stack = construction.unwrap_or_else(|| self.trace_of(throwable).to_vec());
        Ok(Origin { class: self.class_of(throwable)?, is_constructed, stack, causes })
    }
}
