//! Random programs that always end, over 128 inputs, with loops, recursion, aliasing, overflow and exceptions.
//!
//! They have no assertion of their own: `Probe.at(place, value)` shows a value to whoever is looking.

use fastrand::Rng;

/// The variables that get the first inputs.
pub const INPUTS: [&str; 2] = ["a", "b"];

const EXTREMES: [&str; 8] = ["2147483647", "2147483640", "-2147483648", "1073741824", "65536", "46341", "255", "-128"];
const EXCEPTIONS: [&str; 7] = [
    "RuntimeException",
    "RuntimeException",
    "NullPointerException",
    "IndexOutOfBoundsException",
    "ArithmeticException",
    "ClassCastException",
    "IllegalStateException",
];

/// A `$` and a letter in these stands for a random piece; see [`Generator::piece`].
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "$i + $i", "$i - $i", "$v + $k", "$v - $k", "$v * $k", "$v * $v", "$v * $v + $v", "$v + $K", "$v * $K", "$K - $v",
    "-$v", "$i / $p", "$i % $p", "$i / -$p", "$i >> $k", "$i >>> $k", "$i << $k", "$v << $v", "$v >> $v",
    "($v + $v) >>> 1", "($v + $v) / 2", "$i & $k", "$i & $v", "$i | $v", "$i ^ $i", "~$v", "(byte) $i", "(char) $i + 0",
    "(short) $i", "(int) w", "(int) (w >> 31)", "(int) (w % 7)", "$c ? $i : $i", "Math.min($i, $i)", "Math.max($i, $i)",
    "Math.abs($i)", "$a.length", "$a.length - 1", "$n == null ? $k : 1", "$l != 0 ? $i / $L : 0",
    "$l != 0 ? $i % $L : 0", "$l >= 0 && $L < p.length ? p[$L] : $k", "q != null ? q.v : $k",
    "s != null ? s.f($v) : $k", "r.length > 0 ? r[0] : $k", "t.length()", "t.indexOf('b')",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "$v $r $v", "$v $r $k", "$v $r $k", "$i $r $i", "$v $r $a.length", "$v + $v $r $v", "$n == null", "$n != null",
    "$n == $n", "$a == $a", "$n instanceof Leaf", "flag", "!flag", "$c && $c", "$c || $c", "w $r $v",
    "q != null && q.next != null", "t.isEmpty()", "t == \"abc\"", "t.equals(\"bc\")",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "$x = $i;", "$x = $i;", "$x = $v;", "$x += $k;", "$x += $v;", "$x++;", "$x--;", "w = w * $v + $K;", "w += $v;",
    "flag = $c;", "$P", "$P", "$P", "$P", "$a = new int[$b];", "$a = $a;", "$a = new int[] {$v, $k};",
    "$a = $a.clone();", "$n = new Node($v, $n);", "$n = new Leaf($v, $n);", "$n = $n;", "$n = null;",
    "if (q != null) q.v = $i;", "if (s != null) s.v += $k;", "if (q != null) q.next = $n;",
    "if (q != null) $n = q.next;", "if (s != null && s.next != null) s.next.v = $v;",
    "if (q != null && q.next != null) $x = q.next.v;", "if (s != null) s.data = $a;",
    "if (q != null && q.data != null) $a = q.data;", "if (q instanceof Leaf) s = (Leaf) q;",
    "if ($l >= 0 && $L $< p.length) p[$L] = $i;", "if ($l > -1 && $L $< r.length) $x = r[$L];",
    "if (r.length > 0) r[r.length - 1] = $v;", "if (p.length > 1) p[1] = $v;", "if (p.length > 0) p[0] = $v;",
    "grid = new int[$b][$b];", "if (grid.length > 0) $a = grid[grid.length - 1];", "if (grid.length > 1) grid[1] = $a;",
    "if (p.length <= r.length) System.arraycopy(p, 0, r, 0, p.length);",
    "if ($l >= 0 && $L $< t.length()) t = t.substring($L);", "t = $c ? \"abc\" : \"\";",
];
/// Statements that often throw.
#[rustfmt::skip]
const RISKS: &[&str] = &[
    "$x = $a[$v];", "$a[$v] = $v;", "$x = $n.v;", "$n = $n.next;", "$x = $i / $v;", "$x = $v % ($v - $k);",
    "s = (Leaf) $n;", "$a = new int[$v % 4];", "if ($c) throw new IllegalStateException();", "$x = t.charAt($v);",
    "$x = grid[$b][$b];",
];
#[rustfmt::skip]
const BRANCHES: &[&str] = &[
    "if ($c) $B", "if ($c) $B else $B", "if ($c) $B else $B",
    "switch ($i) { case 0: $B case 1: $B break; case 3: $B break; default: $B }",
    "try { $S $R $S } catch ($e e$u) { $P $S }", "try { $S $R } catch ($e e$u) { $P } finally $B",
    "if ($c) { $P return $i; }",
];
/// `$j` declares the counter, which `$J` names and nothing else writes. `$B` is the body.
#[rustfmt::skip]
const LOOPS: &[&str] = &[
    "for (int $j = 0; $J < $b; $J++) $B", "for (int $j = 0; $J <= n; $J++) $B",
    "for (int $j = n + $k; $J > 0; $J--) $B", "for (int $j = $k; $J < 9; $J += $p) $B",
    "for (int $j = 0; $J != n; $J++) $B", "for (int $j = 2147483645; $J > 0; $J++) $B",
    "for (int $j = 0; $J < p.length && $J < 8; $J++) { p[$J] = $i; $S }",
    "for (int $j = r.length - 1; $J >= 0 && $v != $k; $J--) $B",
    "for (int $j = 0; $J $< p.length; $J++) { $x += p[$J]; $P }",
    "for (int $j = 0; q != null && $J < 4; $J++, q = q == null ? s : q.next) $B",
    "{ int $j = 0; do { $J++; $S } while ($J < $b); $P }", "{ int $j = 0; while ($J < n) { $J++; $x += $k; $S } $P }",
    "for (int $j = 0; $J < n; $J++) { q = new Node($i, q); $S }",
    "{ p = new int[$b]; for (int $j = 0; $J < p.length; $J++) p[$J] = $i; }",
];

struct Generator {
    rng: Rng,
    method: usize,
    /// The counters of the loops around the current statement.
    counters: Vec<String>,
    depth: usize,
    calls: usize,
    names: usize,
    probes: usize,
    /// Whether statements that often throw may stand outside a `try`.
    reckless: bool,
    style: Style,
}

/// Induction needs a heap of a fixed shape, so some programs keep to numbers and the arrays that they are given.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Everything,
    Loops,
    Recursion,
    LoopsAndRecursion,
}

impl Style {
    pub fn of(seed: u64) -> Self {
        [Self::Everything, Self::Loops, Self::Everything, Self::Recursion, Self::Everything, Self::LoopsAndRecursion]
            [seed as usize % 6]
    }

    fn methods(self) -> usize {
        if self == Self::Everything { 3 } else { 1 }
    }

    fn allows(self, template: &str) -> bool {
        let reshapes = ["$n = ", "$a = ", "new int", "new Node", "q = ", "s = ", ".next", ".data", "grid"];
        self == Self::Everything || !reshapes.iter().any(|piece| template.contains(piece))
    }
}

/// The source of a class `name` with a `main`. The oracle knows the ranges of its inputs.
pub fn program(name: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (reckless, style) = (rng.u8(..4) == 0, Style::of(seed));
    let mut generator =
        Generator { rng, method: 0, counters: Vec::new(), depth: 0, calls: 0, names: 0, probes: 0, reckless, style };
    let methods: String = (0..style.methods()).map(|index| generator.method(index)).collect();
    // An invariant is known by its line, so each loop begins one.
    let methods = methods.replace("for (", "\nfor (").replace("; while (", ";\nwhile (").replace("do {", "do {\n");
    format!(
        "import org.sosy_lab.sv_benchmarks.Verifier;

class {name} {{
static class Node {{ int v; Node next; int[] data;
Node(int v, Node next) {{ this.v = v; this.next = next; }} int f(int x) {{ return v + x; }} }}
static class Leaf extends Node {{ Leaf(int v, Node next) {{ super(v, next); }} int f(int x) {{ return v = x - 1; }} }}
static int g;
static int[] ga;
static int[][] grid;
static Node gn;
public static void main(String[] args) {{
int a = Verifier.nondetInt();
Verifier.assume(a >= -4 && a < 12);
int b = Verifier.nondetInt();
Verifier.assume(b >= 0 && b < 4);
g = 0; ga = new int[b]; grid = new int[2][b]; gn = null;
Probe.at(0, m0(b, a, Verifier.nondetBoolean(), new int[3], new Node(a, null)));
Probe.at(1, g);
}}
{methods}}}
"
    )
}

impl Generator {
    fn method(&mut self, index: usize) -> String {
        (self.method, self.calls) = (index, 0);
        let body: String = (0..self.rng.usize(1..4)).map(|_| self.statement()).collect();
        let onward = match self.style {
            Style::Everything if index + 1 == self.style.methods() => String::new(),
            Style::Everything => self.call(index + 1),
            Style::Loops => self.any(LOOPS),
            Style::Recursion => self.call(index),
            Style::LoopsAndRecursion => self.any(LOOPS) + &self.call(index),
        };
        let ending = onward + &self.fill("\n$S$P\nreturn $i;");
        format!(
            "static int m{index}(int n, int x, boolean flag, int[] p, Node q) {{
int y = n, z = 0; long w = x; int[] r = ga; Node s = gn; String t = \"abc\";\n{body}{ending}\n}}\n"
        )
    }

    fn statement(&mut self) -> String {
        let (nests, in_loop) =
            (self.depth < if self.style == Style::Everything { 3 } else { 1 }, !self.counters.is_empty());
        self.depth += 1;
        let text = match self.rng.u8(..20) {
            0..=3 if nests => self.any(BRANCHES),
            4..=7 if nests && self.counters.len() < 2 && self.style != Style::Recursion => self.any(LOOPS),
            8..=10 if !in_loop && self.calls < 2 && self.style != Style::Loops => {
                let callee = self.rng.usize(..self.style.methods());
                self.call(callee)
            }
            8 if in_loop => self.any(&["if ($c) break;", "if ($c) continue;"]),
            11 if self.reckless => self.any(RISKS),
            _ => self.any(STATEMENTS),
        };
        self.depth -= 1;
        text + "\n"
    }

    /// Every call lowers `n` or goes to a later method, so recursion ends.
    fn call(&mut self, callee: usize) -> String {
        self.calls += 1;
        let (guard, fuel) =
            if callee > self.method { ("", ["n", "n / 2"][self.rng.usize(..2)]) } else { ("if (n > 0) ", "n - 1") };
        let operator = ["=", "+="][self.rng.usize(..2)];
        self.fill(&format!("{guard}$x {operator} m{callee}({fuel}, $i, $c, $a, $n);"))
    }

    fn any(&mut self, templates: &[&str]) -> String {
        let allowed: Vec<_> = templates.iter().filter(|template| self.style.allows(template)).collect();
        let template = allowed[self.rng.usize(..allowed.len())];
        self.fill(template)
    }

    fn fill(&mut self, template: &str) -> String {
        let (counters, mut local) = (self.counters.len(), String::new());
        let mut parts = template.split('$');
        let mut text = String::from(parts.next().unwrap());
        for part in parts {
            let piece = match &part[..1] {
                "l" => {
                    local = self.piece("v");
                    local.clone()
                }
                "j" => {
                    local = format!("i{}", self.piece("u"));
                    self.counters.push(local.clone());
                    local.clone()
                }
                "L" | "J" => local.clone(),
                kind => self.piece(kind),
            };
            text += &(piece + &part[1..]);
        }
        self.counters.truncate(counters);
        text
    }

    fn piece(&mut self, kind: &str) -> String {
        match kind {
            "x" => self.any(&["x", "y", "z", "g"]),
            "v" if !self.counters.is_empty() && self.rng.bool() => {
                self.counters[self.rng.usize(..self.counters.len())].clone()
            }
            "v" => self.any(&["x", "y", "z", "g", "n"]),
            "k" => self.rng.i32(0..5).to_string(),
            "p" => self.rng.i32(1..5).to_string(),
            "K" => format!("({})", self.any(&EXTREMES)),
            "b" => self.any(&["n", "n + 1", "($v & 3)", "$k"]),
            "a" => self.any(&["p", "r", "ga"]),
            "n" => self.any(&["q", "s", "gn"]),
            "r" => self.any(&["<", "<=", ">", ">=", "==", "!="]),
            "<" => if self.rng.u8(..8) == 0 { "<=" } else { "<" }.into(),
            "e" => self.any(&EXCEPTIONS),
            "u" => {
                self.names += 1;
                self.names.to_string()
            }
            "i" | "c" => self.expression(kind == "c"),
            "P" => {
                self.probes += 1;
                let place = self.probes + 1;
                format!("Probe.at({place}, {});", self.any(&["$v", "$v", "$v - $v", "$v + $v", "$i", "$c ? 1 : 0"]))
            }
            "R" => self.any(RISKS),
            "S" => self.statement(),
            "B" => format!("{{\n{}}}", (0..self.rng.usize(1..4)).map(|_| self.statement()).collect::<String>()),
            _ => panic!("${kind} stands for nothing"),
        }
    }

    fn expression(&mut self, boolean: bool) -> String {
        let simple = self.rng.usize(..8) < self.depth + 1;
        self.depth += 2;
        let text = match (boolean, simple) {
            (true, true) => self.fill("$v $r $k"),
            (false, true) => self.any(&["$v", "$v", "$k"]),
            (true, false) => self.any(CONDITIONS),
            (false, false) => self.any(INTEGERS),
        };
        self.depth -= 2;
        format!("({text})")
    }
}
