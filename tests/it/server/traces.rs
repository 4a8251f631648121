//! The trace of a finding, held against the real JVM.

use std::fmt::Write;

use fastrand::Rng;
use tonic::Code;

use super::harness::*;
use crate::support::jvm;

const METHODS: usize = 10;
const BRANCHES: usize = 7;

async fn trace(client: &Client, id: &str) -> Result<api::Trace, tonic::Status> {
    Ok(client.rpc().get_trace(api::GetTraceRequest { id: id.into(), index: 0 }).await?.into_inner())
}

async fn traced(source: &str, entry: &str, property: api::Property) -> (api::Finding, api::Trace) {
    let client = Client::shared();
    let spec = spec_of(vec![file("Main.java", source)]);
    let id = client.submit(api::JobSpec { entry: entry.into(), property: property.into(), ..spec }).await;
    (client.wait(&id).await.findings.remove(0), trace(&client, &id).await.unwrap())
}

/// Branches that a search merges, each on a line of its own, and an assertion that only one way through them breaks.
fn method(number: usize, rng: &mut Rng) -> String {
    let (mut parameters, mut body) = (Vec::new(), String::new());
    for branch in 0..BRANCHES {
        let (x, constant) = (format!("x{branch}"), rng.i32(-9..99));
        let relation = ["==", "!=", "<", "<=", ">", ">="][rng.usize(..6)];
        let (ty, condition) = match rng.u8(..6) {
            0 => ("int", format!("{x} {relation} {constant}")),
            1 => ("int", format!("2 * ({x} - fee) {relation} {}", 2 * constant)),
            2 => ("long", format!("{x} > {constant} && {x} % 2 == 0 || {x} < -20")),
            3 => ("boolean", format!("!{x}")),
            4 => ("char", format!("{x} {relation} 'k'")),
            _ => ("int", format!("half({x}) {relation} {constant}")),
        };
        parameters.push(format!("{ty} {x}"));
        writeln!(body, "if ({condition})\nfee += {};", 1 << branch).unwrap();
    }
    let (parameters, fee) = (parameters.join(", "), rng.i32(0..1 << BRANCHES));
    format!("public static void m{number}({parameters}) {{\nint fee = 0;\n{body}assert fee != {fee};\n}}\n")
}

#[tokio::test]
async fn a_trace_is_the_path_that_the_inputs_take() {
    let mut rng = Rng::with_seed(16);
    let methods: String = (0..METHODS).map(|number| method(number, &mut rng)).collect();
    let source = format!("public class Main {{\n{methods}static int half(int x) {{ return x / 2; }}\n}}");
    let mut lines: Vec<String> = source.lines().map(String::from).collect();
    let (mut calls, mut expected, mut conditions) = (String::new(), String::new(), 0);
    for number in 0..METHODS {
        let (finding, trace) = traced(&source, &format!("Main.m{number}"), api::Property::ValidAssert).await;
        writeln!(calls, "try {{ {}; }} catch (AssertionError e) {{ }}", finding.witness.unwrap().call).unwrap();
        assert_eq!(trace.steps.last().unwrap().location, finding.location);
        for step in trace.steps {
            let number = step.location.unwrap().line as usize;
            let line = &mut lines[number - 1];
            if line.starts_with("fee +=") {
                let fee = &step.variables.iter().find(|variable| variable.name == "fee").unwrap().value;
                writeln!(expected, "line {number} with {fee}").unwrap();
            }
            for condition in step.conditions {
                conditions += 1;
                line.insert_str(0, &format!("if (!({condition})) System.out.println(\"false on {number}\"); "));
            }
        }
    }
    assert!(conditions > METHODS * BRANCHES, "{conditions} conditions");
    for (line, number) in lines.iter_mut().zip(1..).filter(|(line, _)| line.starts_with("fee +=")) {
        *line = format!("{{ System.out.println(\"line {number} with \" + fee); {line} }}");
    }
    lines.insert(1, format!("public static void main(String[] args) {{ {calls} }}"));
    assert_eq!(jvm::run(&lines.join("\n")), expected);
}

const CART: &str = r#"import java.util.*;
public class Main {
    public enum Tier { BASIC, GOLD }
    private final List<Integer> prices = new ArrayList<>();
    public void add(int price) { prices.add(price); }
    public int share(Tier tier, String code) {
        if (prices.isEmpty() || !code.equals("é")) return 0;
        switch (tier) {
            case GOLD: return ratio(prices.get(0));
            default: return 0;
        }
    }
    private int ratio(int price) {
        return 100 / price;
    }
    public static void count(int n) {
        int sum = 0;
        for (int i = 0; i < 5000; i++) sum++;
        assert sum != n;
    }
}"#;

#[tokio::test]
async fn steps_have_the_sources_names_and_say_what_is_left_out() {
    let (_, found) = traced(CART, "Main.share", api::Property::NoRuntimeException).await;
    let conditions: Vec<_> = found.steps.iter().flat_map(|step| &step.conditions).collect();
    assert_eq!(conditions, ["!this.prices.isEmpty()", r#"code.equals("\u00e9")"#, "tier == GOLD"]);
    assert!(found.steps.iter().any(|step| step.location.as_ref().unwrap().method == "add"));
    let last = found.steps.last().unwrap();
    let variables: Vec<_> = last.variables.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    assert_eq!(variables, ["this = Main {prices = [0]}", "price = 0"]);
    assert_eq!(last.callers.iter().map(|caller| caller.line).collect::<Vec<_>>(), [9]);

    let (_, long) = traced(CART, "Main.count", api::Property::ValidAssert).await;
    assert!(long.omitted > 0 && long.omitted_at > 0 && long.omitted + long.steps.len() as u64 > 5000);
    assert_eq!(long.steps.last().unwrap().conditions, ["sum == n"]);

    let client = Client::shared();
    let safe = client.submit(spec("Small")).await;
    client.wait(&safe).await;
    assert_eq!(code(trace(&client, &safe).await), Code::NotFound);
}
