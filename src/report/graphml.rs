//! SV-COMP's violation witness, format 1.0: a chain of nodes with one edge for each `nondet` call.

use super::{Context, Finished, java_escape, specification};
use crate::api::{self, value::Kind};

/// Name, owner and type.
const KEYS: &[(&str, &str, &str)] = &[
    ("witness-type", "graph", "string"),
    ("sourcecodelang", "graph", "string"),
    ("producer", "graph", "string"),
    ("specification", "graph", "string"),
    ("programfile", "graph", "string"),
    ("programhash", "graph", "string"),
    ("architecture", "graph", "string"),
    ("creationtime", "graph", "string"),
    ("entry", "node", "boolean"),
    ("violation", "node", "boolean"),
    ("originFileName", "edge", "string"),
    ("startline", "edge", "int"),
    ("assumption", "edge", "string"),
    ("assumption.scope", "edge", "string"),
];

/// `None` unless the job found a violation.
pub fn witness(job: &Finished, context: &Context) -> Option<String> {
    let finding = job.outcome.findings.first()?;
    let sources = &context.sources;
    let outermost = finding.stack.last().or(finding.location.as_ref()).cloned().unwrap_or_default();
    let program = sources.find(&outermost).and_then(|source| source.contents());
    let inputs = finding.witness.iter().flat_map(|witness| &witness.inputs);
    let inputs: Vec<_> = inputs.filter(|input| input.source() == api::InputSource::Nondet).collect();

    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
    for (name, owner, kind) in KEYS {
        let default = if *kind == "boolean" { "<default>false</default>" } else { "" };
        xml += &format!(
            "  <key id=\"{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\">{default}</key>\n"
        );
    }
    xml += "  <graph edgedefault=\"directed\">\n";
    xml += &data(&[
        ("witness-type", "violation_witness".into()),
        ("sourcecodelang", "Java".into()),
        ("producer", format!("Cupper {}", env!("CARGO_PKG_VERSION"))),
        ("specification", specification(job.spec.property(), &job.outcome.entry)),
        ("programfile", sources.path(&outermost).display().to_string()),
        ("programhash", program.map(api::digest).unwrap_or_default()),
        ("architecture", "64bit".into()),
        ("creationtime", prost_types::Timestamp { nanos: 0, ..job.finish_time }.to_string()),
    ]);
    xml += "  <node id=\"n0\"><data key=\"entry\">true</data></node>\n";
    xml.extend((1..=inputs.len()).map(|node| format!("  <node id=\"n{node}\"/>\n")));
    xml += &format!("  <node id=\"n{}\"><data key=\"violation\">true</data></node>\n", inputs.len() + 1);

    let steps = inputs.iter().map(|input| (&input.location, assumption(input))).chain([(&finding.location, None)]);
    for (node, (location, assumption)) in steps.enumerate() {
        let location = location.clone().unwrap_or_default();
        xml += &format!("  <edge source=\"n{node}\" target=\"n{}\">\n", node + 1);
        let path = sources.path(&location).display().to_string();
        xml += &data(&[("originFileName", path), ("startline", location.line.to_string())]);
        if let Some(assumption) = assumption {
            // wit4java skips an edge whose scope does not mention its file.
            let scope = format!("java::{}.{}:{}", location.class_name, location.method, location.file);
            xml += &data(&[("assumption", assumption), ("assumption.scope", scope)]);
        }
        xml += "  </edge>\n";
    }
    Some(xml + "  </graph>\n</graphml>\n")
}

fn data(pairs: &[(&str, String)]) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let element = |(key, text): &(&str, String)| {
        format!("    <data key=\"{key}\">{}</data>\n", escape(&text.replace(char::is_control, " ")))
    };
    pairs.iter().map(element).collect()
}

/// wit4java takes what follows `= `, or else what stands in the quotes.
fn assumption(input: &api::Input) -> Option<String> {
    let is_variable = !input.name.is_empty() && input.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let name = if is_variable { &input.name } else { "\\result" };
    let decimal = |text: String| text.replace("inf", "Infinity");
    Some(match *input.value.as_ref()?.kind.as_ref()? {
        Kind::BooleanValue(value) => format!("{name} == {value}"),
        Kind::ByteValue(value) | Kind::ShortValue(value) | Kind::IntValue(value) => format!("{name} == {value}"),
        Kind::CharValue(value) => format!("{name} == {value}"),
        Kind::LongValue(value) => format!("{name} == {value}"),
        Kind::FloatBits(bits) => {
            format!("{name}==Float.parseFloat(\"{}\")", decimal(format!("{:?}", f32::from_bits(bits))))
        }
        Kind::DoubleBits(bits) => {
            format!("{name}==Double.parseDouble(\"{}\")", decimal(format!("{:?}", f64::from_bits(bits))))
        }
        Kind::StringValue(ref text) => {
            format!("{name}.equals(\"{}\")", java_escape(text.units.iter().map(|&unit| unit as u16)))
        }
    })
}
