//! The interpreter must give the real JVM's results: on generated programs, run concretely and again on symbolic
//! inputs that are assumed equal to the same values, and on calls of the library.
//!
//! `CUPPER_DIFFERENTIAL=COUNT` or `COUNT,SEED` sets how many programs are made, and from which seed on.

use fastrand::Rng;

use crate::support::{self, jvm};

/// What a `$` and a letter may stand for. The first `LEAVES` of each end the recursion.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str])] = &[
    ('i', &[
        "a", "cell.i", "$I", "$i + $i", "$i - $i", "$i * $i", "$i / $i", "$i % $i", "-$i", "~$i", "$i << $i", "$i >> $i",
        "$i >>> $l", "$i & $i", "$i | $i", "$i ^ $i", "(int) $l", "(int) $f", "(int) $d", "+(byte) $i", "+(short) $d",
        "+(char) $l", "$b ? $i : $i", "ints[$i & 3]", "+bytes[$i % 3]", "+cell.s", "+cell.c", "$o.apply($i)",
        "$o.twice($i)", "Long.compare($l, $l)", "Double.compare($d, $d)", "Math.max($i, $i)", "Math.round($f)",
        "Long.numberOfLeadingZeros($l)", "new int[$i % 5].length", "(\"\" + $i + (char) $i + $b + $l).length()",
        "switch ($i % 4) { case 0 -> $i; case 1, -1 -> $i; case 2 -> $i; default -> $i; }", "sum($i & 3, $i)",
    ]),
    ('l', &[
        "b", "cell.l", "$L", "$l + $l", "$l - $i", "$l * $l", "$l / $l", "$l % $l", "-$l", "$l << $i", "$l >> $l",
        "$l >>> $i", "$l & $l", "$l | $i", "$l ^ $l", "(long) $i", "(long) $f", "(long) $d", "Math.abs($l)",
        "Math.floorMod($l, $l)", "Math.addExact($l, $l)", "Double.doubleToLongBits($d)",
    ]),
    ('f', &[
        "c", "cell.f", "$F", "$f + $f", "$f - $i", "$f * $f", "$f / $f", "$f % $f", "-$f", "(float) $i", "(float) $l",
        "(float) $d", "Math.min($f, $f)",
    ]),
    ('d', &[
        "d", "doubles[1]", "$D", "$d + $d", "$d - $f", "$d * $l", "$d / $d", "$d % $d", "-$d", "(double) $i",
        "(double) $l", "(double) $f", "Math.sqrt($d)", "Math.floor($d)", "Math.rint($d)", "doubles[$i & 1]",
    ]),
    ('b', &[
        "a < 3", "c >= d", "cell.z", "$i $r $i", "$l $r $l", "$f $r $f", "$d $r $d", "!($d $r $f)", "$b && $b",
        "$b || $b", "$b ^ $b", "$o instanceof Cell", "(Integer) $i == (Integer) $i",
    ]),
    ('o', &[
        "(Op) cell", "op", "(Op) Main::negate", "(Op) new Wide($i)", "(Op) (Cell) op", "$b ? $o : null", "adding($i, $l)",
        "(Op) cell::twice",
    ]),
    ('s', &[
        "a = $i;", "see($l);", "see($d);", "b = $l;", "c = $f;", "d = $d;", "a += $d;", "b *= $f;", "a >>>= $i;",
        "cell.i = $i;", "cell.l ^= $l;", "cell.f = $f;", "cell.s += $l;", "cell.c--;", "cell.z = $b;", "op = $o;",
        "ints[$i % 5] = $i;", "bytes[$i & 1] += $i;", "doubles[$i & 1] = $d;", "see($i);", "see($f);",
        "System.arraycopy(ints, $i & 1, ints, $i & 3, 2);", "if ($b) { $s $s } else { $s }",
        "for (int $n : new int[$i & 3]) { $s $s }", "see((\"<\" + $l + $b + (byte) $i).hashCode());",
        "switch ($i) { case 0: $s case 1000: $s break; case -1: $s default: $s }",
        "try { $s $s } catch (ArithmeticException | NullPointerException $n) { $s } finally { $s }",
        "if ($b) throw new IllegalStateException();",
    ]),
    ('r', &["<", "<=", "==", "!=", ">", ">="]),
    ('I', &["0", "1", "-1", "2", "7", "31", "33", "127", "-129", "65536", "16777217", "2147483647", "-2147483648"]),
    ('L', &["0L", "1L", "-1L", "63L", "4294967296L", "9007199254740993L", "Long.MAX_VALUE", "Long.MIN_VALUE"]),
    ('F', &["0f", "-0f", "0.1f", "-2.5f", "0.5f", "3e9f", "Float.NaN", "Float.MIN_VALUE", "Float.MAX_VALUE", "1f / 0"]),
    ('D', &["0d", "-0d", "0.1", "2.5", "-7.75", "1e19", "1e300", "Double.NaN", "Double.MIN_VALUE", "-1d / 0"]),
];
const LEAVES: usize = 3;

const SUPPORT: &str = "
    interface Op { int apply(int x); default int twice(int x) { return apply(apply(x)); } }
    static class Cell implements Op {
        int i = 5; long l = -3; float f = 1.5f; short s; char c; boolean z;
        public int apply(int x) { return i += x; }
    }
    static class Wide extends Cell {
        Wide(int i) { this.i = i; }
        public int apply(int x) { return super.apply(x) * 3; }
    }
    static long seen;
    static void see(long value) { seen = Long.rotateLeft(seen, 7) + value; }
    static void see(double value) { see(Double.doubleToLongBits(value)); }
    static int negate(int x) { return -x; }
    static int sum(int n, int x) { return n == 0 ? x : n + sum(n - 1, x); }
    static Op adding(int i, long l) { return x -> (int) (x + i + l); }
    static int pinned(int value) { int x = Verifier.nondetInt(); Verifier.assume(x == value); return x; }
    static long pinned(long value) { long x = Verifier.nondetLong(); Verifier.assume(x == value); return x; }
    static float pinned(float value) { return Float.intBitsToFloat(pinned(Float.floatToIntBits(value))); }
    static double pinned(double value) { return Double.longBitsToDouble(pinned(Double.doubleToLongBits(value))); }";

fn expand(rng: &mut Rng, form: &str, depth: usize) -> String {
    let mut pieces = form.split('$');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let kind = piece.chars().next().unwrap();
        text += &match GRAMMAR.iter().find(|rule| rule.0 == kind) {
            None => format!("v{}", rng.u32(..)),
            Some((_, forms)) => {
                let nests = kind.is_lowercase() && kind != 'r';
                let form = forms[rng.usize(..if nests && depth == 0 { LEAVES } else { forms.len() })];
                let inner = expand(rng, form, depth.saturating_sub(1));
                if matches!(kind, 's' | 'r') { inner } else { format!("({inner})") }
            }
        };
        text += &piece[1..];
    }
    text
}

/// A method whose result depends on all that its statements compute or throw.
fn program(rng: &mut Rng, name: &str) -> String {
    let statement = "try { $s } catch (RuntimeException e) { see(e.getClass().getName().length()); }\n";
    let body = expand(rng, &statement.repeat(12), 4);
    format!(
        "static long {name}(int a, long b, float c, double d) {{
        seen = 0; Cell cell = new Cell(); Op op = x -> x + 1;
        int[] ints = {{a, 2, -3, 4}}; byte[] bytes = {{(byte) b, -1}}; double[] doubles = {{c, d}};
        {body}
        see(a); see(b); see(c); see(d); see(cell.i); see(cell.l); see(cell.f); see(cell.s); see(cell.c);
        see(ints[0] + ints[1] * 3 + ints[2] * 5 + ints[3] * 7 + bytes[0] + bytes[1]); see(doubles[0]); see(doubles[1]);
        return seen; }}\n"
    )
}

/// Has the JVM give each expression of `oracle` as text, and proves that its counterpart in `checked` gives the same.
fn check(members: &str, oracle: &[String], checked: &[String]) {
    let packages = "io lang.invoke lang.reflect math net nio nio.charset security text time time.format util \
        util.concurrent util.concurrent.atomic util.concurrent.locks util.regex util.stream";
    let imports: String = packages.split(' ').map(|package| format!("import java.{package}.*; ")).collect();
    let class = |body: String| {
        format!(
            r#"{imports} import org.sosy_lab.sv_benchmarks.Verifier; class Main {{ public static void main(String[] args) {{
            {body} }}
            static String text(Callable<?> call) {{
                try {{ return String.valueOf(call.call()); }} catch (Exception e) {{ return e.getClass().getName(); }}
            }}
            static void show(String text) {{
                text.chars().forEach(unit -> System.out.printf(unit < 256 ? "\\%03o" : "\\u%04x", unit));
                System.out.println();
            }}
            {members} }}"#
        )
    };
    let results = jvm::run(&class(oracle.iter().map(|call| format!("show({call});\n")).collect()));
    assert_eq!(results.lines().count(), oracle.len());
    let claims = checked.iter().zip(results.lines().cycle());
    let source = class(claims.map(|(call, result)| format!("assert {call}.equals(\"{result}\");\n")).collect());
    // A property file keeps the world closed, as the JVM's was.
    let files = support::folder(&[("assert.prp", "CHECK( init(Main.main()), LTL(G assert) )")]);
    let property = files.path().join("assert.prp").display().to_string();
    let job = support::verify(&source, &property, &["--disable", "static-analysis,fuzzing,merging,induction"]);
    let line = job["location"]["line"].as_u64().and_then(|line| source.lines().nth(line as usize - 1));
    assert_eq!(job["verdict"], "safe", "{line:?}: {job}");
    // Otherwise the claims could hold for want of a path that reaches them.
    assert!(job["statistics"]["abnormal_paths"] == 0 && job["warnings"] == serde_json::json!([]), "{job}");
}

#[test]
fn generated_programs_give_the_jvms_results() {
    let setting = std::env::var("CUPPER_DIFFERENTIAL").unwrap_or_else(|_| "40".into());
    let (count, first) = setting.split_once(',').unwrap_or((&setting, "0"));
    let (count, first): (u64, u64) = (count.parse().unwrap(), first.parse().unwrap());
    for seeds in (first..first + count).collect::<Vec<_>>().chunks(100) {
        let (mut members, mut concrete, mut symbolic) = (SUPPORT.to_owned(), Vec::new(), Vec::new());
        for &seed in seeds {
            let (rng, name) = (&mut Rng::with_seed(seed), format!("seed{seed}"));
            members += &program(rng, &name);
            for _ in 0..2 {
                let inputs = ["$I", "$L", "$F", "$D"].map(|form| expand(rng, form, 0));
                concrete.push(format!("Long.toString({name}({}))", inputs.join(", ")));
                symbolic.push(format!("Long.toString({name}(pinned{}))", inputs.join(", pinned")));
            }
        }
        check(&members, &concrete, &[concrete.clone(), symbolic].concat());
    }
}

#[test]
fn the_library_gives_the_jvms_results() {
    let lines = include_str!("../fixtures/library.txt").lines().filter(|line| !line.starts_with('#'));
    let calls: Vec<_> = lines.map(|expression| format!("text(() -> {expression})")).collect();
    check("record Point(int x, long y) {}", &calls, &calls);
}
