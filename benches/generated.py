"""Java programs of any size. Each is one source with a class `Main`."""


def program(main: str, members: str = "", classes: str = "") -> str:
    return f"""import org.sosy_lab.sv_benchmarks.Verifier;
class Main {{
{members}
public static void main(String[] args) {{
{main}
}}
}}
{classes}
"""


def forks(objects: int, branches: int) -> str:
    """Builds a heap, and then has 2^branches paths that each write to it."""
    writes = "\n".join(f"if (Verifier.nondetBoolean()) head.value += {1 << bit};" for bit in range(branches))
    main = f"""Node head = null;
for (int i = 0; i < {objects}; i++) head = new Node(head);
{writes}
assert head.value >= 0 && head.next != null;"""
    return program(main, classes="class Node { int value; Node next; Node(Node next) { this.next = next; } }")


def branches(count: int, fails: bool) -> str:
    """Independent branches that feed one assertion. If it fails, it does so on one path alone."""
    steps = "\n".join(f"if (Verifier.nondetInt() {'><'[i % 2]} {i * 7}) taken++; else left++;" for i in range(count))
    claim = f"taken != {count}" if fails else f"taken + left == {count}"
    return program(f"int taken = 0, left = 0;\n{steps}\nassert {claim};")


def calls(names: list[str], state: str) -> tuple[str, str]:
    """Statements and methods that pass `state` through every named method. A method may hold only 64 KiB."""
    groups = [names[start : start + 100] for start in range(0, len(names), 100)]
    bodies = ["".join(f"v = {name}(v); " for name in group) for group in groups]
    methods = "\n".join(f"static int group{i}(int v) {{ {body}return v; }}" for i, body in enumerate(bodies))
    return "\n".join(f"{state} = group{i}({state});" for i in range(len(groups))), methods


def step(index: int) -> str:
    body = f"int[] a = {{v, {index}}}; if (a[0] % 3 == 0) a[1] += a[0] / 3; assert a[1] != -1 || v != 7;"
    return f"static int step{index}(int v) {{ {body} return (a[0] * 31 + a[1]) & 0xffff; }}"


def methods(count: int) -> str:
    """Methods that all run, a hundred to a class."""
    main, members = calls([f"C{i // 100}.step{i}" for i in range(count)], "v")
    parts = [" ".join(step(i) for i in range(start, min(start + 100, count))) for start in range(0, count, 100)]
    classes = "\n".join(f"class C{i} {{ {part} }}" for i, part in enumerate(parts))
    return program(f"int v = 1;\n{main}\nassert v != 65536;", members, classes)


def library(count: int) -> str:
    """Classes of ten methods each. One method of every class runs."""
    main, members = calls([f"C{i}.step{i * 10}" for i in range(count)], "v")
    classes = "\n".join(f"class C{i} {{ {' '.join(step(i * 10 + j) for j in range(10))} }}" for i in range(count))
    return program(f"int v = 1;\n{main}\nassert v != 65536;", members, classes)


def concrete_loop(count: int) -> str:
    body = "int[] box = {hash, i}; hash = box[0] * 31 + box[1];"
    return program(f"int hash = 1;\nfor (int i = 0; i < {count}; i++) {{ {body} }}\nassert hash != 12345;")


def symbolic_loop(count: int) -> str:
    """Has a path for each number of iterations up to `count`."""
    main = f"""int n = Verifier.nondetInt(), sum = Verifier.nondetInt(), start = sum;
Verifier.assume(0 <= n && n <= {count});
for (int i = 0; i < n; i++) sum += 2;
assert sum - start == 2 * n;"""
    return program(main)
