//! One pair of versions for each thing that is compared, and for each way to a wrong verdict.

use serde_json::Value;

use crate::support::folder;
use crate::support::terminal::run;

/// The verdict and a part of what is said, and then the members of a class in its old and its new version. The entry is `f`.
const PAIRS: &[(&str, &str, &str, &str)] = &[
    (
        "violation",
        "the old version calls save(0), and the new one returns normally",
        "public interface Store { void save(int id); } public static void f(Store s, int id) { s.save(id); }",
        "public interface Store { void save(int id); } public static void f(Store s, int id) { if (id != 0) s.save(id); }",
    ),
    (
        "violation",
        "returns 30, and the new one returns 31",
        "static final int[] DAYS = {31, 28, 31, 30}; public static int f(int month) { return DAYS[month & 3]; }",
        "static final int[] DAYS = {31, 28, 31, 31}; public static int f(int month) { return DAYS[month & 3]; }",
    ),
    (
        "violation",
        "throws java.lang.IllegalStateException",
        "public static void f(int n) { if (n < 0) throw new IllegalArgumentException(); }",
        "public static void f(int n) { if (n < 0) throw new IllegalStateException(); }",
    ),
    (
        "violation",
        "leaves cells as",
        "public static void f(int[] cells) { if (cells.length > 2) cells[2] = 0; }",
        "public static void f(int[] cells) { if (cells.length > 3) cells[2] = 0; }",
    ),
    (
        "violation",
        "it.total()",
        "private int sum; public void f(int n) { sum += n; } public int total() { return sum; }",
        "private int all; public void f(int n) { all += n == 7 ? 0 : n; } public int total() { return all; }",
    ),
    (
        "violation",
        "count returns",
        "public static int count; public static void f() { count++; }",
        "public static int count; public static void f() { count += count == 0 ? 2 : 1; }",
    ),
    (
        "violation",
        "the new one never ends",
        "public static int f(int n) { return 0; }",
        "public static int f(int n) { while (n == 5) { } return 0; }",
    ),
    (
        "violation",
        "the old version never ends",
        "public static int f(int n) { while (n != 0) n >>= 1; return n; }",
        "public static int f(int n) { while (n != 0) n >>>= 1; return n; }",
    ),
    (
        "safe",
        "",
        "public static double f(double x, int n) { double p = 1; for (int i = 0; i < n; i++) p = p * x + Math.sin(p); return p; }",
        "public static double f(double x, int n) { double q = 1; int k = 0; while (k < n) { q = q * x + Math.sin(q); k++; } return q; }",
    ),
    (
        "safe",
        "",
        "public static int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }",
        "public static int f(int n) { if (n >= 2) { int last = f(n - 1); return f(n - 2) + last; } return n; }",
    ),
    (
        "safe",
        "",
        "private int x, y; public void f(int d) { x += d; y -= d; } public int gap() { return x - y; }",
        "private int gap; public void f(int d) { gap += 2 * d; } public int gap() { return gap; }",
    ),
    (
        "safe",
        "",
        "public static long f(int n) { return System.nanoTime() + n; }",
        "public static long f(int n) { long now = System.nanoTime(); return n + now; }",
    ),
    (
        "unknown",
        "two runs of the new version differ too",
        "public static String f(int n) { return It.class.getName() + n; }",
        "public static String f(int n) { int m = n; return It.class.getName() + m; }",
    ),
    (
        "unknown",
        "built differently",
        "public static java.util.function.IntSupplier f() { return () -> 1; }",
        "public static java.util.function.IntSupplier f() { return () -> 2; }",
    ),
    (
        "unknown",
        "built differently",
        "public static Runnable f() { return new Runnable() { public void run() { } }; }",
        "public static Runnable f() { return new Runnable() { public void run() { throw new Error(); } }; }",
    ),
    (
        "violation",
        "returns 1, and the new one returns 2",
        "private static int f() { return 1; } public void g() { }",
        "private static int f() { return 2; } public void g() { }",
    ),
    (
        "violation",
        "leaves text as",
        "public static void f(StringBuilder text) { text.append('a'); }",
        "public static void f(StringBuilder text) { text.append('b'); }",
    ),
    (
        "violation",
        ", and the new one returns",
        "public enum Size { S, L } public static int f(Size size) { return size.ordinal(); }",
        "public enum Size { L, S } public static int f(Size size) { return size.ordinal(); }",
    ),
    (
        "violation",
        "returns \"a\", and the new one returns \"b\"",
        "public String toString() { return \"a\"; } public static String f(It it) { return String.valueOf(it); }",
        "public String toString() { return \"b\"; } public static String f(It it) { return String.valueOf(it); }",
    ),
    (
        "violation",
        "the new one throws java.lang.ExceptionInInitializerError",
        "static final int LIMIT = Integer.parseInt(\"1\"); public static int f() { return 0; }",
        "static final int LIMIT = Integer.parseInt(\"l\"); public static int f() { return 0; }",
    ),
    (
        "unknown",
        "exits the JVM",
        "public static int f(int n) { return n; }",
        "public static int f(int n) { if (n == 3) System.exit(0); return n; }",
    ),
];

#[test]
fn each_pair_gets_its_verdict() {
    let mut failures = Vec::new();
    for &(verdict, said, old, new) in PAIRS {
        let [old, new] = [old, new].map(|members| format!("public class It {{ {members} }}"));
        let files = folder(&[("old/It.java", &old), ("new/It.java", &new)]);
        let limit = if verdict == "unknown" { "--effort=0.5" } else { "--effort=10" };
        let output = run(files.path(), &["diff", "old", "new", "--entry=It.f", limit, "--format=json"]).text;
        let record: Value = serde_json::from_str(output.lines().next().unwrap()).expect(&output);
        let words = [&record["detail"], &record["findings"][0]["message"], &record["findings"][0]["call"]];
        let words: String = words.into_iter().filter_map(Value::as_str).collect();
        if record["verdict"] != verdict || !words.replace("it1", "it").contains(said) {
            failures.push(format!("{old}\n{new}\nis {}: {words}", record["verdict"]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
