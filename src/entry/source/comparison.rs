//! The part of a driver that makes it one side of `cupper.Versions`.

use super::{CLASS, FORMER_CLASS, Optional, PREPARE, RUN, VERIFIER, Writer};
use crate::entry::plan::{Comparison, Look, Target};
use crate::job::{InputValue, literal};

/// What a driver reads its inputs with, and what it uses in its place so that both versions get the same.
pub(super) fn sharing_inputs(source: &str) -> String {
    let string = super::input(crate::vm::InputType::String);
    let fill = "if (cupper.Versions.leads()) cupper.Arbitrary.fill(value); value = cupper.Versions.filled(value);";
    source
        .replace(&string, "cupper.Versions.string()")
        .replace(&format!("{VERIFIER}.nondet"), "cupper.Versions.nondet")
        .replace("cupper.Arbitrary.choose", "cupper.Versions.choose")
        .replace("cupper.Arbitrary.note", "cupper.Versions.note")
        .replace("cupper.Arbitrary.fill(value);", fill)
}

fn quoted(text: &str) -> String {
    literal::java(&InputValue::String(text.encode_utf16().collect()))
}

fn variable(target: Target) -> String {
    match target {
        Target::Operand(place) => format!("a{place}"),
        Target::Result => "result".into(),
    }
}

/// A statement that makes a call and shows how it ends.
fn shown(name: &str, call: &str, is_void: bool, on_failure: &str) -> String {
    let call = if is_void { format!("{call}; shown = Void.TYPE;") } else { format!("shown = {call};") };
    format!(
        "cupper.Versions.next({}); java.lang.Object shown = null; java.lang.Exception thrown = null; \
         try {{ {call} }} catch (java.lang.Exception e) {{ thrown = e; }} \
         if (thrown == null) cupper.Versions.returned(shown); else {{ cupper.Versions.threw(thrown); {on_failure}}}",
        quoted(name)
    )
}

impl Writer<'_> {
    /// `operands` declares a variable for each, `prepare` assigns them, and `call` is an expression unless it is reflective.
    pub(super) fn side(&mut self, comparison: &Comparison, operands: &[String], prepare: &str, call: &str) {
        let Comparison { is_void, prints, changed, statics, probed, result, .. } = comparison;
        let call = match result {
            _ if self.plan.is_reflective => call.into(),
            _ if *is_void => format!("{call}; return Void.TYPE;"),
            Some(ty) => format!("return result = ({ty}) {call};"),
            None => format!("return {call};"),
        };
        let leaves =
            |&place: &usize| format!("cupper.Versions.leaves({}, a{place}); ", quoted(&self.plan.names[place]));
        let alike = |(class, field): &(String, String)| {
            format!(" && cupper.Versions.isStaticAlike({}, {})", quoted(class), quoted(field))
        };
        let is_probed: String = probed.iter().map(|&target| format!(" || object == {}", variable(target))).collect();
        self.lines.extend([
            operands.iter().map(|operand| format!("static {operand}; ")).collect(),
            result.iter().map(|ty| format!("static {ty} result;")).collect(),
            format!("public static void {RUN}() {{ cupper.Versions.compare(new {CLASS}(), new {FORMER_CLASS}(), {prints}); }}"),
            format!("public void {PREPARE}() throws java.lang.Throwable {{ {prepare} }}"),
            format!("public java.lang.Object {}() throws java.lang.Throwable {{ {call} }}", super::CALL),
            format!("public void showOperands() {{ {} }}", changed.iter().map(leaves).collect::<String>()),
            format!("public boolean areStaticsAlike() {{ return true{}; }}", statics.iter().map(alike).collect::<String>()),
            format!("public boolean isProbed(java.lang.Object object) {{ return false{is_probed}; }}"),
        ]);
        self.probes(comparison);
        self.looks(comparison);
    }

    fn probes(&mut self, comparison: &Comparison) {
        self.lines.push("public void probe(boolean hasThrown) throws java.lang.Throwable {".into());
        if !comparison.probes.is_empty() {
            self.lines.push("if (hasThrown) threw(null, true); ".into());
            // What a client cannot make without an exception is no argument.
            self.lines
                .push("try { while (again()) later(); } catch (java.lang.Exception e) { throw drop(); } }".into());
            self.lines.push("static void later() throws java.lang.Throwable {".into());
            let mut alternatives = Vec::new();
            for (index, probe) in comparison.probes.iter().enumerate() {
                let ((declarations, call), target) = (self.expand(&probe.call, "o"), variable(probe.target));
                let call = shown(&probe.name, &call, probe.is_void, "threw(null, true); ");
                let statements = format!("var value = {target}; if (value == null) throw drop(); {declarations}{call}");
                alternatives.push((Optional::Probe(index), (!probe.call.text.is_empty()).then_some(statements)));
            }
            self.alternatives(alternatives);
        }
        self.lines.push("}".into());
    }

    fn looks(&mut self, Comparison { looks, probes, .. }: &Comparison) {
        self.lines.push("public void look(java.lang.Object object) {".into());
        for (index, Look { class, member, is_static }) in looks.iter().enumerate().filter(|it| !it.1.member.is_empty())
        {
            // A later call shows the same, and a test can repeat that.
            let probed = probes.iter().filter(|probe| probe.name == *member && !probe.call.text.is_empty());
            let unprobed: String =
                probed.map(|probe| format!(" && object != (java.lang.Object) {}", variable(probe.target))).collect();
            let (condition, owner) = match is_static {
                true => ("object == null".into(), class.clone()),
                false => (format!("object instanceof {class}{unprobed}"), format!("(({class}) object)")),
            };
            let name = format!("{}.{member}", class.rsplit('.').next().unwrap_or_default());
            self.lines
                .push(format!("if ({condition}) {{ {} }}", shown(&name, &format!("{owner}.{member}"), false, "")));
            self.optional.insert(self.lines.len(), Optional::Look(index));
        }
        self.lines.push("}".into());
    }
}
