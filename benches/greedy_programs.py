"""Generates programs that ask for far more time or memory than a job has, often in a single instruction or call."""

import random
import re
from dataclasses import dataclass

SIZES = [10**4, 10**5, 10**6, 4 * 10**6, 16 * 10**6, 10**8, 2**30 - 20, 2**31 - 9]
SIDES = [50, 300, 2000, 4096, 50_000]
ROUNDS = [20, 26, 40, 64]


@dataclass(frozen=True)
class Kind:
    """`#N` is a large size, `#S` the side of a grid and `#R` a number of doublings. `x` and `text` are inputs."""

    makers: list[str]
    """Statements that declare `v`."""
    uses: list[str]
    """Expressions of type long."""


KINDS = {
    "arrays": Kind(
        [
            "int[] v = new int[#N]; v[v.length - 1] = x;",
            "int[] v = new int[#N]; Arrays.fill(v, x);",
            "int[] v = new int[#N]; v[Math.floorMod(x, v.length)] = 1;",
            "int[] v = (new int[#S][#S][#S])[1][2];",
            "int[] v = (new int[#S][#S])[1]; Object more = new long[#S][#S][#S][#S];",
            "int[] v = Arrays.copyOf(new int[] {x, 2}, #N);",
            "int[] v = {x}; for (int i = 0; i < #R; i++) { int[] w = Arrays.copyOf(v, 2 * v.length);"
            " System.arraycopy(v, 0, w, v.length, v.length); v = w; }",
            "Object[] rows = new Object[#N]; rows[rows.length - 1] = rows; int[] v = {rows.clone().length, x};",
            "int[] v = ((int[][][]) java.lang.reflect.Array.newInstance(int.class, #S, #S, #S))[1][2];",
            "int[] v = new int[x & Integer.MAX_VALUE]; for (int i = 0; i < v.length; i += 4096) v[i] = i;",
        ],
        [
            "Arrays.hashCode(v)",
            "v.clone()[Math.floorMod(x, v.length)]",
            "Arrays.toString(v).hashCode()",
            "Arrays.mismatch(v, v.clone())",
            "Arrays.stream(v).sorted().sum()",
            "Arrays.binarySearch(v, x)",
        ],
    ),
    "strings": Kind(
        [
            'String v = "a".repeat(#N);',
            "String v = text.repeat(#N);",
            "String v = text; for (int i = 0; i < #R; i++) v += v;",
            'String v = "ab"; for (int i = 0; i < #R; i++) v = v.concat(v);',
            "String v = text + x; for (int i = 0; i < #R; i++) v = v + '-' + v;",
            'String v = "ab"; for (int i = 0; i < #R; i++) v = v.replace("a", v);',
            "String v = new String(new char[#N]) + text;",
            'String v = String.format("%#Nd", x);',
            'String v = " ".repeat(x & Integer.MAX_VALUE).concat(text);',
            "Verifier.assume(text.length() > #N); String v = text;",
        ],
        [
            "v.hashCode()",
            'v.indexOf(v.substring(v.length() / 2) + "b")',
            'v.lastIndexOf(v.substring(v.length() / 2) + "b")',
            "v.toUpperCase().compareTo(v)",
            "v.toCharArray()[Math.floorMod(x, v.length() + 1) / 2]",
            "v.getBytes(java.nio.charset.StandardCharsets.UTF_8).length",
            "v.trim().intern().indexOf(text)",
            "v.replace('a', (char) x).chars().sum()",
        ],
    ),
    "builders": Kind(
        [
            "StringBuilder v = new StringBuilder(#N).append(text);",
            "StringBuilder v = new StringBuilder(text); v.setLength(#N);",
            "StringBuilder v = new StringBuilder(text); for (int i = 0; i < #R; i++) v.append(v);",
            'StringBuffer v = new StringBuffer("ab"); for (int i = 0; i < #R; i++) v.insert(1, v.toString());',
            "StringBuilder v = new StringBuilder(); for (int i = 0; i < #N; i++) v.append(x + i);",
            "StringBuilder v = new StringBuilder(); for (int i = 0; i < #N; i++) v.insert(0, text);",
            "StringBuilder v = new StringBuilder(text); v.setLength(x & Integer.MAX_VALUE);",
            "StringBuilder v = new StringBuilder().append(new char[#N]).append((char) x);",
        ],
        [
            "v.toString().hashCode()",
            "v.reverse().charAt(0)",
            'v.indexOf(v.substring(v.length() / 2) + "b")',
            "v.deleteCharAt(0).insert(v.length() / 2, x).length()",
            "v.codePointCount(0, v.length())",
        ],
    ),
    "big numbers": Kind(
        [
            "BigInteger v = BigInteger.ONE.shiftLeft(#N).subtract(BigInteger.valueOf(x));",
            "BigInteger v = BigInteger.valueOf(3).pow(#N);",
            "BigInteger v = BigInteger.valueOf(x); for (int i = 0; i < #R; i++) v = v.multiply(v);",
            'BigInteger v = new BigInteger("7".repeat(#N));',
            'BigInteger v = new BigDecimal("1e#N").toBigInteger();',
            "BigInteger v = BigDecimal.valueOf(x).setScale(#N).unscaledValue();",
            "BigInteger v = BigInteger.TEN.pow(x & Integer.MAX_VALUE);",
            'BigInteger v = BigInteger.valueOf((long) Double.parseDouble("1".repeat(#N) + text));',
        ],
        [
            "v.toString().length()",
            "v.multiply(v).hashCode()",
            "v.abs().sqrt().bitCount()",
            "v.nextProbablePrime().longValue()",
            "v.toByteArray().length",
        ],
    ),
    "regexes": Kind(
        [
            'Pattern v = Pattern.compile("(.*a){#R}b");',
            'Pattern v = Pattern.compile("((a{#S}){#S}){#S}");',
            'Pattern v = Pattern.compile("[ab]*a[ab]{#R}");',
            'Pattern v = Pattern.compile("a{#N}");',
            'Pattern v = Pattern.compile("a?".repeat(#S) + "a".repeat(#S));',
            'Pattern v = Pattern.compile("(?:".repeat(#S) + "a|b" + ")*".repeat(#S));',
            "Pattern v = Pattern.compile(text.repeat(#S));",
        ],
        [
            "v.matcher(text).matches() ? text.hashCode() : x",
            '(text + "a".repeat(#N)).matches(v.pattern()) ? 1 : x',
            'v.matcher("a".repeat(#S)).find() ? 1 : x',
            'v.matcher("ab".repeat(#N)).replaceAll("$0$0").length()',
            "v.split(text.repeat(#S)).length",
        ],
    ),
    "collections": Kind(
        [
            "Collection<Object> v = new ArrayList<>(Collections.nCopies(#N, x));",
            "List<Object> v = new ArrayList<>(List.of(text)); for (int i = 0; i < #R; i++) v.addAll(v);",
            "Set<Object> v = new HashSet<>(#N); v.add(x); v.add(text);",
            "Set<Object> v = new HashSet<>(); for (int i = 0; i < #N; i++) v.add(x + i);",
            "Set<Integer> v = new TreeSet<>(); for (int i = 0; i < #N; i++) v.add(i * 7919);",
            "Deque<Object> v = new ArrayDeque<>(#N); v.addFirst(x);",
            "List<Object> v = List.of(x); for (int i = 0; i < #R; i++) v = List.of(v, v);",
            "List<Object> v = new LinkedList<>(); for (int i = 0; i < #N; i++) v.add(new long[4000]);",
            "BitSet bits = new BitSet(); bits.set(0, #N); List<Object> v = List.of(bits, x);",
        ],
        ["v.hashCode()", "v.toString().length()", "v.toArray().length", "new HashSet<>(v).size()"],
    ),
    "terms": Kind(
        [
            "long v = x; for (int i = 0; i < #N; i++) v = v * v + (v >>> 3 ^ i);",
            "long v = 0; for (int i = 0; i < #N; i++) v += Verifier.nondetInt();",
            "long v = x; for (int i = 0; i < #N; i++) v = Verifier.nondetBoolean() ? v * 3 : v ^ i;",
            "double d = x; for (int i = 0; i < #N; i++) d = Math.sin(d) * d + i; long v = (long) d;",
            "int[] a = new int[#S]; for (int i = 0; i < #N; i++) a[(x * i >>> 1) % a.length] += i; long v = a[7];",
            "int[] a = new int[#S]; Arrays.setAll(a, i -> i * 31 % a.length); int v = x & 31;"
            " for (int i = 0; i < #N; i++) v = a[v] ^ i & 1;",
            "long v = 0; for (int i = 0; i < #N; i++) if (x * i > v) v += text.indexOf(i);",
            "long v = descend(x, #N);",
        ],
        ["v", "v * v % 1000003", "Long.toString(v).hashCode()", "Long.bitCount(v * x)"],
    ),
}

# What the program does with its work: check it, keep it again and again, or do it on each of many paths.
SHAPES = [
    "check(work(x, text));",
    "long sum = 0; for (int i = 0; i < 1000; i++) sum += work(x + i, text); check(sum);",
    "while (Verifier.nondetBoolean()) x++; check(work(x, text));",
]

TEMPLATE = """import java.math.*;
import java.util.*;
import java.util.regex.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class Main {{
    static final List<Object> KEPT = new ArrayList<>();

    static long descend(long value, int depth) {{
        return depth == 0 ? value : descend(value * 31 + depth, depth - 1) ^ value;
    }}

    static void check(long result) {{
        assert result * 6364136223846793005L >>> 20 != 1234567;
    }}

    static long work(int x, String text) {{
        {maker}
        KEPT.add(v);
        return {use};
    }}

    public static void main(String[] args) {{
        int x = {number};
        String text = {text};
        {shape}
    }}
}}
"""


def kind_of(seed: int) -> str:
    return list(KINDS)[seed % len(KINDS)]


def program(seed: int) -> str:
    """The source of a class `Main`."""
    rng, kind = random.Random(seed), KINDS[kind_of(seed)]
    source = TEMPLATE.format(
        maker=rng.choice(kind.makers),
        use=rng.choice(kind.uses),
        shape=rng.choice(SHAPES),
        number=rng.choice(["Verifier.nondetInt()", "Verifier.nondetInt()", "1999999999"]),
        text=rng.choice(["Verifier.nondetString()", "Verifier.nondetString()", '"aa"']),
    )
    numbers = {"N": SIZES, "S": SIDES, "R": ROUNDS}
    return re.sub("#([NSR])", lambda found: str(rng.choice(numbers[found[1]])), source)
