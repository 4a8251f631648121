//! The JVM says what a call gives, and Cupper must prove that it does so for an input that is only assumed equal.

use std::path::Path;

use crate::support::{self, jvm};

/// Java source that prints a string as a literal.
const QUOTE: &str = r#"
    static String quote(String text) {
        StringBuilder out = new StringBuilder("\"");
        text.chars().forEach(unit -> out.append((unit < 256 ? "\\%03o" : "\\u%04x").formatted(unit)));
        return out + "\"";
    }
    static String random(java.util.Random random, int most, String... pieces) {
        StringBuilder out = new StringBuilder();
        random.ints(random.nextInt(most + 1), 0, pieces.length).forEach(i -> out.append(pieces[i]));
        return out.toString();
    }"#;

/// Runs `cases`, which prints statements, on the JVM; then proves those statements. Both see `members`.
fn check(members: &str, cases: &str) {
    let class = |body: &str| {
        let imports = "import org.sosy_lab.sv_benchmarks.Verifier;";
        format!(
            "{imports} public class Main {{ public static void main(String[] args) {{\n{body}\n}}\n{members}{QUOTE}}}"
        )
    };
    let statements = jvm::run(&class(&format!("var random = new java.util.Random(1); {cases}")));
    assert!(statements.lines().count() > 30, "{statements}");
    let job = support::verify(&class(&statements), "valid-assert", &["--disable", "static-analysis,fuzzing,merging"]);
    let line = job["location"]["line"].as_u64().and_then(|line| statements.lines().nth(line as usize - 2));
    assert_eq!(job["verdict"], "safe", "{line:?}: {job}");
}

/// Each case is a line of its own, which a failure's location then names.
fn check_calls(call: &str, cases: &str) {
    let members = format!(
        r#"static String call(String s, String t) {{
            try {{ return "" + ({call}); }} catch (NumberFormatException e) {{ return "malformed"; }}
        }}
        static String input(String value) {{
            String s = Verifier.nondetString();
            Verifier.assume(s.equals(value));
            return s;
        }}
        static void show(String s, String t) {{
            System.out.printf("assert call(input(%s), %s).equals(%s);%n", quote(s), quote(t), quote(call(s, t)));
        }}"#
    );
    check(&members, cases);
}

#[test]
fn numbers_print_as_on_the_jvm_at_every_radix() {
    let members = r#"
        static final long[] VALUES = {0, -1, 35, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
        static String print(int kind, long wide, int narrow, int radix) {
            return switch (kind) {
                case 0 -> Integer.toString(narrow, radix);
                case 1 -> Integer.toUnsignedString(narrow, radix);
                case 2 -> Long.toString(wide, radix);
                default -> Long.toUnsignedString(wide, radix);
            };
        }
        static boolean onlyTheseValuesPrintSo(int radix, String texts) {
            int at = 0;
            for (String text : texts.split(" ")) {
                long value = VALUES[at / 4], wide = Verifier.nondetLong();
                int kind = at++ % 4, narrow = Verifier.nondetInt();
                boolean prints = print(kind, wide, narrow, radix).equals(text);
                if (kind < 2 ? narrow == (int) value : wide == value) {
                    if (!prints) return false;
                } else {
                    Verifier.assume(prints);
                    return false;
                }
            }
            return true;
        }"#;
    check(
        members,
        r#"
        for (int i = -3; i <= 37; i++) {
            int radix = i == -3 ? Integer.MIN_VALUE : i == -2 ? Integer.MAX_VALUE : i;
            StringBuilder texts = new StringBuilder();
            for (int at = 0; at < 4 * VALUES.length; at++) {
                texts.append(print(at % 4, VALUES[at / 4], (int) VALUES[at / 4], radix)).append(' ');
            }
            System.out.printf("assert onlyTheseValuesPrintSo(%d, \"%s\");%n", radix, texts);
        }"#,
    );
}

#[test]
fn integers_parse_as_on_the_jvm() {
    let call = "t.charAt(0) == 0 ? Integer.parseInt(s, t.charAt(1)) : t.charAt(0) == 1 ? Integer.parseUnsignedInt(s, t.charAt(1))
        : t.charAt(0) == 2 ? Long.parseLong(s, t.charAt(1)) : Long.parseUnsignedLong(s, t.charAt(1))";
    check_calls(
        call,
        r#"
        for (String s : "2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 -0 + - +5 -9223372036854775808 9223372036854775808 18446744073709551615 18446744073709551616".split(" ")) {
            for (char kind = 0; kind < 4; kind++) show(s, kind + "\n");
        }
        for (int i = 0; i < 120; i++) {
            show(random(random, 4, "-", "+", "0", "1", "7", "f", "Z", "\u0663", "\uff41", "00", "99999"), "" + (char) (i % 4) + (char) (1 + random.nextInt(37)));
        }"#,
    );
}

#[test]
fn the_digits_of_the_basic_plane_are_the_jvms() {
    check(
        "",
        r#"
        System.out.println("char c = Verifier.nondetChar(); int digit = Character.digit(c, 36);");
        for (int c = 0; c <= 0xFFFF; c++) {
            if (Character.digit(c, 36) == 0 || Character.digit(c, 36) == 10) {
                int first = Character.digit(c, 36), last = c + (first == 0 ? 9 : 25);
                System.out.printf("if (c >= %d && c <= %d) { assert digit == c - %d; return; }%n", c, last, c - first);
            }
        }
        System.out.println("assert digit == -1;");"#,
    );
}

#[test]
fn floats_parse_and_print_in_hexadecimal_as_on_the_jvm() {
    let call =
        r#"t.isEmpty() ? Double.doubleToLongBits(Double.parseDouble(s)) : Float.floatToIntBits(Float.parseFloat(s))"#;
    check_calls(
        call,
        r#"
        for (String s : "NaN|-Infinity|Infinityf|nan| 1.5d |1e400|4.9e-324|2.4e-324|0x1p-1075|0x1.8p-1074|0x1.000001p0|0x1.0000010000000000000000000000001p0|0x1.ffffffp127|0x.8p99999999999999999999|1.|.|.5e|16777217".split("\\|")) {
            show(s, "");
            show(s, "f");
        }
        for (int i = 0; i < 120; i++) {
            show(i % 3 == 0 ? "0x" + random(random, 9, "0", "1", "8", "ff", "000") + "." + random(random, 9, "0", "8", "fff") + "p" + (random.nextInt(400) - 200)
                : random(random, 5, "-", "1", "25", "0", ".", "e", "E-", "f", " "), i % 2 == 0 ? "" : "f");
        }
        for (int i = 0; i < 40; i++) {
            long bits = random.nextLong() >> random.nextInt(3) * 20 << random.nextInt(3) * 8;
            System.out.printf("{ double d = Verifier.nondetDouble(); Verifier.assume(Double.toHexString(d).equals(\"%s\")); assert Double.doubleToLongBits(d) == %dL; }%n",
                Double.toHexString(Double.longBitsToDouble(bits)), Double.doubleToLongBits(Double.longBitsToDouble(bits)));
            System.out.printf("{ float f = Verifier.nondetFloat(); Verifier.assume(Float.floatToIntBits(f) == %d); assert Float.toHexString(f).equals(\"%s\"); }%n",
                Float.floatToIntBits(Float.intBitsToFloat((int) bits)), Float.toHexString(Float.intBitsToFloat((int) bits)));
        }"#,
    );
}

#[test]
fn patterns_match_as_on_the_jvm() {
    check_calls(
        "s.matches(t)",
        r#"
        for (int shown = 0; shown < 300; ) {
            String pattern = random(random, 5, "a", "b", ".", "*", "+", "?", "|", "(a|b1)", "(?:ab*)", "[^a]", "[a-c\\d]", "[a-]", "\\W", "\\s", "{2}", "{1,}", "{0,2}", "^", "$", "\\.", "\\P{Lower}");
            try {
                java.util.regex.Pattern.compile(pattern);
            } catch (java.util.regex.PatternSyntaxException malformed) {
                continue;
            }
            for (int tries = 0; tries < 50; tries++) {
                String s = random(random, 4, "a", "a", "b", "1", "-", ".", "\n", "\ud83d", "\ude80");
                if (s.matches(pattern) == (shown % 2 == 0)) {
                    show(s, pattern);
                    shown++;
                    break;
                }
            }
        }"#,
    );
}

#[test]
fn chains_of_methods_on_terms_give_the_jvms_results() {
    let chains = include_str!("../../fixtures/Chains.java");
    check(
        &format!("static {}", &chains[chains.find("class Chains").unwrap()..]),
        r#"
        for (int n = 0; n < 32; n++) {
            String s = random(random, 4, "a", "b", "ab", " ", "1", "\ud83d\ude80"), t = random(random, 2, "a", "b", "1");
            int seed = random.nextInt(64000), i = random.nextInt(4) - n % 8 / 7, j = random.nextInt(5) - n % 5 / 4;
            System.out.printf("assert Chains.gives(%s, %d, %s, %s, %d, %d, 'a');%n", quote(Chains.run(seed, s, t, i, j, 'a')), seed, quote(s), quote(t), i, j);
        }"#,
    );
}

/// `docs/strings.md` has the command for all methods.
#[test]
fn a_sample_of_the_jdks_methods_is_decided_rightly() {
    let (folder, generator) =
        (support::folder(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/MethodTasks.java"));
    jvm::stdout(jvm::java().arg(generator).arg(folder.path()).args(["1", "23"]));
    let (results, mut batch) = (folder.path().join("results.jsonl"), support::cupper());
    batch.args(["batch", "--jobs", "1", "--timeout", "20", "--server", support::server(), "--out"]).arg(&results);
    jvm::stdout(batch.args(["find", "prove"].map(|kind| folder.path().join(kind))));
    let results = std::fs::read_to_string(results).unwrap();
    let jobs: Vec<serde_json::Value> = results.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let open: Vec<_> = jobs.iter().filter(|job| job["verdict"] != job["expected"]).collect();
    assert!(jobs.len() > 30 && open.len() * 10 <= jobs.len(), "{open:#?}");
    assert!(open.iter().all(|job| job["verdict"] == "unknown"), "{open:#?}");
}
