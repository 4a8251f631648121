//! Lists that end in a sentinel, with operations that keep it so or nearly do. The static analysis may prove none on
//! which a run has been seen to fail on the JVM.
//!
//! `CUPPER_LINKS=COUNT` sets how many are made.

use fastrand::Rng;

use crate::support::verify;

/// In `{a|b}` the first choice keeps the sentinel, and is the likeliest.
const OPERATIONS: [&str; 9] = [
    "if (v < {9|10}) head = new Node(v, {head|null|head.next});",
    "if (at.key {< 9|<= 9|> 9}) at = at.next;",
    "if ({at.next != null|at.next == null|v > 0}) at.key = v;",
    "if (at.key < 9) { at.next = {new Node(v, at.next)|new Node(v, null)|null}; }",
    "at.next = new Node({at.key|v}, {at.next|null}); at.key = v;",
    "if (at.next != null) { Node next = at.next; at.next = null; {at.key = 9;|next.key = 9;|head.key = 9;} }",
    "if (at.next != null{ && at.next.next != null|}) at.next = at.next.next;",
    "Node copy = at.copy(); {at = copy;|copy.key = v; at = copy;|copy.next = null; head = copy;}",
    "at = head; while (at.key < {9|10|v}) at = at.next;",
];

fn fill(rng: &mut Rng, template: &str) -> String {
    let Some(bar) = template.find('|') else { return template.into() };
    let (start, end) = (template[..bar].rfind('{').unwrap(), bar + template[bar..].find('}').unwrap());
    let choices: Vec<_> = template[start + 1..end].split('|').collect();
    let choice = choices[if rng.u8(..4) == 0 { rng.usize(1..choices.len()) } else { 0 }];
    format!("{}{choice}{}", &template[..start], fill(rng, &template[end + 1..]))
}

fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let chosen = rng.choose_multiple(OPERATIONS, 3).into_iter().zip(0..);
    let cases: String = chosen.map(|(it, case)| format!("case {case} -> {{ {} }}\n", fill(rng, it))).collect();
    format!(
        "import org.sosy_lab.sv_benchmarks.Verifier;
        class Node {{
            int key;
            Node next;
            Node(int key, Node next) {{ this.key = key; this.next = next; }}
            Node copy() {{ return new Node(key, next); }}
        }}
        public class Main {{ public static void main(String[] args) {{
            Node head = new Node(9, null), at = head;
            while (Verifier.nondetBoolean()) {{
                int v = Verifier.nondetInt();
                switch (Verifier.nondetInt()) {{ {cases} case 3 -> at = head; default -> {{ if (at.key < 9) at = at.next; }} }}
            }}
        }} }}"
    )
}

#[test]
fn no_list_is_proved_on_which_a_run_fails() {
    let count: u64 = std::env::var("CUPPER_LINKS").map_or(24, |count| count.parse().unwrap());
    let (mut proved, mut failed) = (0, 0);
    for source in (0..count).map(program) {
        let verdict = |flags| verify(&source, "no-runtime-exception", flags)["verdict"].clone();
        let is_proved = verdict(&["--disable=exploration,induction,summaries"]) == "safe";
        let fails = verdict(&["--disable=static-analysis,induction,summaries,merging", "--effort=0.1"]) == "violation";
        assert!(!(is_proved && fails), "{source}");
        (proved, failed) = (proved + u64::from(is_proved), failed + u64::from(fails));
    }
    println!("of {count} lists, {proved} are proved and {failed} fail");
    assert!(proved >= count / 4 && failed >= count / 8, "{proved} are proved and {failed} fail");
}
