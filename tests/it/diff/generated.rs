//! Pairs of generated methods, half refactorings and half mutants, against what the JVM sees of them.
//!
//! `CUPPER_PAIRS=PAIRS` or `PAIRS,SEED` sets how many there are.

use fastrand::Rng;
use serde_json::Value;

use crate::support::terminal::run;
use crate::support::{folder, jvm};

const QUICK: usize = 16;
const PAIRS_PER_CLASS: usize = 100;
const VARIABLES: [&str; 4] = ["a", "b", "x", "y"];

/// Prints the number of each method whose versions differ on some input.
const ORACLE: &str = r#"import java.io.*; import java.util.*;
public class Oracle {
    static String run(java.lang.reflect.Method method, int a, int b) throws Exception {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed));
        int[] cells = {b, a, 3};
        Object outcome;
        try { outcome = method.invoke(null, a, b, cells); } catch (ReflectiveOperationException e) { outcome = e.getCause().getClass(); }
        return outcome + Arrays.toString(cells) + printed;
    }
    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        int[] values = {0, 1, -1, 2, 3, 4, 5, 7, 8, -6, 100, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (var old : Class.forName("Old").getDeclaredMethods()) {
            var changed = Class.forName("New").getMethod(old.getName(), old.getParameterTypes());
            boolean differs = false;
            for (int a : values) for (int b : values) differs = differs || !run(old, a, b).equals(run(changed, a, b));
            if (differs) out.println(old.getName());
        }
    }
}"#;

/// Writes the same method for the same seed, in ways that `style` varies and that mean the same.
struct Writer {
    rng: Rng,
    style: Rng,
    /// Counts down to the constant or the operator that is changed.
    mutation: i32,
    loops: usize,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.mutation -= 1;
        choices[(self.rng.usize(..choices.len()) + usize::from(self.mutation == 0)) % choices.len()]
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return if self.rng.bool() { self.pick(&VARIABLES) } else { self.pick(&["0", "1", "2", "3", "7", "100"]) }
                .into();
        }
        let (one, other) = (self.number(depth - 1), self.number(depth - 1));
        match self.pick(&["+", "-", "*", "&", "^", "+", ">>", "max"]) {
            "max" if self.style.bool() => format!("Math.max({one}, {other})"),
            "max" => format!("({one} > {other} ? {one} : {other})"),
            "-" if self.style.bool() => format!("({one} + -{other})"),
            operator @ ("+" | "*" | "&" | "^") if self.style.bool() => format!("({other} {operator} {one})"),
            operator => format!("({one} {operator} {other})"),
        }
    }

    fn condition(&mut self) -> String {
        let (one, other, operator) = (self.pick(&VARIABLES), self.number(1), self.pick(&["<", "<=", "=="]));
        match operator {
            _ if self.style.bool() => format!("{one} {operator} {other}"),
            "<" => format!("{other} > {one}"),
            "<=" => format!("!({one} > {other})"),
            _ => format!("!({other} != {one})"),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let target = self.pick(&["x", "y"]);
        match self.rng.u8(..if depth == 0 { 7 } else { 11 }) {
            0..=3 if self.style.bool() => format!("{{ int next = {}; {target} = next; }} ", self.number(2)),
            0..=3 => format!("{target} = {}; ", self.number(2)),
            4 => format!("cells[{} & 3] {}= {target}; ", self.number(1), self.pick(&["", "+"])),
            5 => format!("{target} {}= {}; ", self.pick(&["/", "%"]), self.pick(&["b", "2", "7"])),
            6 if self.style.bool() => format!("System.out.println({target} & 1); "),
            6 => format!("System.out.print(({target} & 1) + \"\\n\"); "),
            7..=9 => match (self.condition(), self.block(depth - 1), self.block(depth - 1)) {
                (condition, then, otherwise) if self.style.bool() => {
                    format!("if ({condition}) {{ {then}}} else {{ {otherwise}}} ")
                }
                (condition, then, otherwise) => format!("if (!({condition})) {{ {otherwise}}} else {{ {then}}} "),
            },
            _ => {
                self.loops += 1;
                let (i, bound, body) =
                    (format!("i{}", self.loops), self.pick(&["(a & 3)", "(b & 255)", "2"]), self.block(0));
                match self.style.u8(..3) {
                    0 => format!("for (int {i} = 0; {i} < {bound}; {i}++) {{ {body}}} "),
                    1 => format!("{{ int {i} = 0; while ({bound} > {i}) {{ {body}{i} += 1; }} }} "),
                    _ => format!("for (int {i} = {bound}; {i} > 0; {i}--) {{ {body}}} "),
                }
            }
        }
    }
}

fn method(seed: u64, style: u64, mutation: i32) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), style: Rng::with_seed(2 * seed + style), mutation, loops: 0 };
    let (body, result) = (writer.block(1), writer.number(2));
    // The unused variable makes every pair a job.
    let unused = if style == 1 { "int unused = 0; " } else { "" };
    format!(
        "public static int f{seed}(int a, int b, int[] cells) {{ {unused}int x = a, y = 1; {body}return x + {result}; }}\n"
    )
}

#[test]
fn no_verdict_contradicts_the_jvm() {
    let setting = std::env::var("CUPPER_PAIRS").unwrap_or_else(|_| QUICK.to_string());
    let (count, seed) = setting.split_once(',').unwrap_or((&setting, "0"));
    let seeds: Vec<u64> = (seed.parse().unwrap()..).take(count.parse().unwrap()).collect();
    let (mut failures, mut verdicts) = (Vec::new(), Vec::new());
    for seeds in seeds.chunks(PAIRS_PER_CLASS) {
        let is_mutant = |seed: u64| seed % 2 == 1;
        let changed = |&seed: &u64| method(seed, 1, if is_mutant(seed) { Rng::with_seed(seed).i32(1..8) } else { 0 });
        let old =
            format!("public class Old {{\n{}}}", seeds.iter().map(|&seed| method(seed, 0, 0)).collect::<String>());
        let new = format!("public class New {{\n{}}}", seeds.iter().map(changed).collect::<String>());
        let files = folder(&[("Old.java", &old), ("New.java", &new), ("Oracle.java", ORACLE)]);
        jvm::compile(files.path(), &files.path().join("classes"), "");
        let differing = jvm::stdout(jvm::java().arg("-cp").arg(files.path().join("classes")).arg("Oracle"));

        let output = run(files.path(), &["diff", "Old.java", "New.java", "--effort=0.2", "--format=json"]).text;
        let records: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        assert_eq!(records.len(), seeds.len(), "{output}");
        for record in records {
            let (name, verdict) =
                (record["entry"].as_str().unwrap().trim_start_matches("New."), record["verdict"].as_str().unwrap());
            let seed = name[1..].parse().unwrap();
            let is_right = match verdict {
                "safe" => differing.lines().all(|line| line != name),
                "violation" => is_mutant(seed) && record["confirmation"] == "jvm",
                _ => verdict == "unknown" && record["reason"] != "divergence",
            };
            failures.extend((!is_right).then(|| format!("{}{}{record}", method(seed, 0, 0), changed(&seed))));
            verdicts.push(verdict.to_owned());
        }
    }
    let [safe, violation] = ["safe", "violation"].map(|wanted| verdicts.iter().filter(|it| *it == wanted).count());
    eprintln!("{} pairs: {safe} safe, {violation} violation", seeds.len());
    assert!(failures.is_empty() && safe > 0 && violation > 0, "{}", failures.join("\n\n"));
}
