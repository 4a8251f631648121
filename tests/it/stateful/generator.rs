//! Makes small classes with state. All their bounds are tiny, so that a few calls reach every edge.
//!
//! A class takes its statements from one or two themes, each of which nearly keeps an invariant that its probes test.
//! In a template, `#` is a small number and `{a|b}` is one of the alternatives; Java's braces are written as brackets,
//! and its brackets as `<<` and `>>`.

use fastrand::Rng;

pub const PROBES: usize = 2;

struct Theme {
    /// What the constructor does.
    start: &'static [&'static str],
    /// These may use `x` and `other`.
    changes: &'static [&'static str],
    probes: &'static [&'static str],
}

const COUNTERS: Theme = Theme {
    start: &["", "a = #;", "a = #; b = a;", "if (x < 0 || x > #) refuse(); a = x; c = x;", "b = 1; c = 1;"],
    changes: &[
        "if (a < #) a++;",
        "if ({a|b} > {0|0|1}) {a|a|b}--;",
        "if (a < 3) [ a++; {|||if (x == 2) refuse();|hook();} {b|c}++; ]",
        "if (a > 0) [ a--; {|||if (x == 2) refuse();|hook();} b++; ]",
        "if (x < {0|1} || x > #) refuse(); {a|b|c} = x;",
        "if (x < 0 || x > {a|c}) refuse(); b = x;",
        "{a|b} = other.{a|b};",
        "if (other.a > 0 && a < 3) [ other.a--; a++; ]",
        "int old = a; a = -1; {hook();|copy(other);|other.copy(this);|if (x == 1) refuse();} a = old;",
        "try [ a += 7; if (x == 1) refuse(); a -= 7; ] catch (IllegalArgumentException e) [ a -= {7|7|6}; ]",
        "try [ b--; if (x == 1) refuse(); ] finally [ b++; ]",
        "for (int i = 0; i < x && a < #; i++) a++;",
        "a = 0; b = 0;",
        "countDown(x);",
        "task = () -> [ if (a {<|<=} #) a++; ];",
        "task = new Step();",
    ],
    probes: &[
        "expect({a|b|c} {>=|>} {0|0|-1|1});",
        "expect({a|b|c} {<=|<} {#|3|4});",
        "expect({a|b} {<=|>=|==} {b|c});",
        "expect(a + b {==|<=|>=} c);",
        "int old = a; other.a = {0|a|other.a}; expect(a == old);",
        "expect(other.a {<=|>=} other.{b|c});",
    ],
};

const ARRAYS: Theme = Theme {
    start: &["", "data = new int<<#>>;", "if (x < {0|1} || x > 3) refuse(); data = new int<<x>>;"],
    changes: &[
        "if (a {<|<|<=} data.length{| - 1}) [ a++; ]",
        "if (a < data.length) data<<a++>> = x;",
        "if (a > 0) a--;",
        "if (a == data.length && a < 3) data = Arrays.copyOf(data, a + {1|1|0}); if (a < 3) data<<a++>> = x;",
        "data = new int<<{#|a|data.length}>>;",
        "data = other.data; {|a = other.a;|a = 0;}",
        "b = (b + 1) % data.length;",
        "b = b + 1 {==|>} data.length ? 0 : b + 1;",
        "if (x < 0 || x {>=|>} data.length) refuse(); b = x;",
        "data = {null|data.clone()}; {|data = new int<<2>>;}",
    ],
    probes: &[
        "if (a > 0) x = data<<a - 1>>;",
        "x = data<<{b|a|0}>>;",
        "for (int i = 0; i < a; i++) x += data<<i>>;",
        "for (int i = 0; i < a; i++) x += other.data<<i>>;",
        "if (data.length > 0 && other.data.length > 0) [ data<<0>> = 1; other.data<<0>> = 0; x /= data<<0>>; ]",
    ],
};

const LISTS: Theme = Theme {
    start: &["", "items.add(\"s\"); {|a = 1;}", "a = -1;", "items = new LinkedList<>();"],
    changes: &[
        "if (a < 3) [ items.add(\"s\"); {|||hook();|if (x == 1) refuse();} a++; ]",
        "if (items.size() < 3) [ items.add({\"s\"|\"s\"|name}); {|a = items.size() - 1;} ]",
        "if (!items.isEmpty()) [ items.remove(0); {a--;|a--;|a = items.size() - 1;|} ]",
        "items.clear(); {a = 0;|a = -1;|}",
        "if (items.remove(\"s\")) a--;",
        "for (Iterator<String> it = items.iterator(); it.hasNext(); ) [ it.next(); it.remove(); {a--;|} ]",
        "items = {other.items|new ArrayList<>(other.items)|List.copyOf(other.items)}; a = other.a;",
        "shown = {items|new ArrayList<>(items)|Collections.unmodifiableList(items)};",
        "items = {given|new ArrayList<>(given)}; a = items.size();",
        "if (items.size() < 2) [ items.addAll(given); {|a = items.size();} ]",
        "items.removeIf(it -> it == null);",
        "task = {items::clear|() -> items.clear()};",
    ],
    probes: &[
        "expect(a {==|<=|<} items.size());",
        "if (a {>|>=} 0) items.get(a{| - 1});",
        "for (String item : items) x += item.length();",
        "for (String item : {items|given}) if (x == 1) {other.items|given|items}.add(item);",
        "if (!items.isEmpty()) [ {other.items|given}.clear(); items.get(0); ]",
        "x += items.stream().filter(it -> {it != null|open == busy}).mapToInt(String::length).sum();",
        "items.{get(0)|add(\"t\")};",
    ],
};

const MAPS: Theme = Theme {
    start: &["", "counts.put(\"s\", 1);", "counts = new TreeMap<>();"],
    changes: &[
        "counts.put({\"s\"|\"t\"|name}, {1|1|x > 1 ? null : Integer.valueOf(1)});",
        "if (counts.put(\"s\", 1) == null) b++;",
        "if (counts.remove(\"s\") != null) {b--;|b--;|b = 0;}",
        "counts.merge(\"t\", 1, (p, q) -> {1|null});",
        "counts.computeIfAbsent(\"s\", key -> {1|null|counts.put(\"t\", 1)});",
        "counts.keySet().{clear()|remove(\"s\")};",
        "counts = {other.counts|new HashMap<>(other.counts)};",
    ],
    probes: &[
        "if (counts.containsKey(\"s\")) [ {||other.counts.clear();|counts.remove(\"s\");} x += counts.get({\"s\"|\"s\"|\"t\"}); ]",
        "for (String key : counts.keySet()) {x += counts.get(key);|counts.put(key, 2);|counts.put(\"u\", 2);|x += key.length();}",
        "for (Map.Entry<String, Integer> entry : counts.entrySet()) x += entry.getValue();",
        "expect(b {==|<=|>=} counts.size());",
        "x += counts.getOrDefault(name, 0);",
    ],
};

const REFERENCES: Theme = Theme {
    start: &[
        "",
        "name = \"n\";",
        "{hook();|last = this;} name = \"n\";",
        "name = \"n\"; if (x > 0) head = new Node(null);",
    ],
    changes: &[
        "name = {\"m\"|\"\"|null|other.name};",
        "{open = true; name = \"m\";|name = \"m\"; open = true;|open = true; if (x == 1) refuse(); name = \"m\";}",
        "open = false; {name = null;|}",
        "name = null; {hook();|if (x == 1) refuse();|other.label = name;|} name = \"m\";",
        "if (c < 2) [ head = new Node(head); c++; ]",
        "if (head != null) [ head = head.next; {c--;|c = 0;|} ]",
        "if (head != null) head.{label = name|label = \"l\"|next = other.head|label = null};",
        "label = {name|\"l\"|String.valueOf(name)};",
        "rule = {() -> 1|() -> 0|() -> a|other.rule};",
    ],
    probes: &[
        "x += {name|label}.length();",
        "if (open) x += name.{length()|charAt(0)};",
        "if (head != null) x += head.{label.length()|next.label.length()};",
        "if (c > 0) x += head.label.length();",
        "for (Node node = head; node != null && x++ < 5; node = node.next) node.label.length();",
        "if (name != null) [ other.name = {null|\"o\"}; x += name.length(); ]",
        "x /= rule.value();",
        "if (last != null) x += last.name.length();",
    ],
};

const STATICS: Theme = Theme {
    start: &["", "if (total < #) total++;"],
    changes: &[
        "if (total < #) total++;",
        "if (total > {0|0|-1}) total--;",
        "if (x < {0|1} || x > 2) refuse(); total = x;",
        "total += 5; {hook();|if (x == 1) refuse();|a = total;|} total -= 5;",
        "last = {this|other|null};",
    ],
    probes: &[
        "expect(total {>= 0|<= #|<= 3|> 0});",
        "x = TABLE<<total>>;",
        "expect(a <= #);",
        "if (last != null) expect(last.a >= 0);",
    ],
};

const THEMES: [&Theme; 6] = [&COUNTERS, &ARRAYS, &LISTS, &MAPS, &REFERENCES, &STATICS];

const CLASS: &str = r#"import java.util.*;

public class NAME [
    public interface Rule [ int value(); ]
    private static final class Node [
        Node next;
        String label = "l";
        Node(Node next) [ this.next = next; ]
    ]
    private final class Step implements Runnable [
        public void run() [ if (a > {0|0|-1}) a--; ]
    ]
    public static class Sub extends NAME [
        public Sub(int x) [ super(x); ]
        @Override protected void hook() [ {||super.first(0, this, new ArrayList<>());|((NAME) this).label = ((NAME) this).name;|((NAME) this).c = ((NAME) this).a;} ]
    ]

    private static final int<<>> TABLE = new int<<{2|3|4}>>;
    {private|private|private|private|public} static int total;
    private static NAME last;
    {private|private|private|private|private|private||public} int a;
    private int b, c;
    private boolean open, busy;
    private int<<>> data = new int<<{1|2}>>;
    private List<String> items = new ArrayList<>();
    private List<String> shown;
    private Map<String, Integer> counts = new HashMap<>();
    private String name, label = "l";
    private Node head;
    private Rule rule = () -> 1;
    private Runnable task;

    public NAME(int x) [ START ]
    public List<String> shown() [ return shown; ]
    public Runnable task() [ return task; ]
    protected void hook() []
    private void copy(NAME other) [ {b|c} = other.a; ]
    private void countDown(int n) [ if (n > 0 && a > {0|0|-1}) [ a--; countDown(n - 1); ] ]
    private static void refuse() [ throw new IllegalArgumentException(); ]
    private static int expect(boolean truth) [ return 1 / (truth ? 1 : 0); ]
    void first(int x, NAME other, List<String> given) [ if (!busy) [ busy = true; change0(x, other, given); busy = false; ] ]
METHODS]
"#;

pub fn class(name: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let themes: Vec<_> = (0..rng.usize(1..=2)).map(|_| THEMES[rng.usize(..THEMES.len())]).collect();
    let mut pick = |part: fn(&Theme) -> &'static [&'static str]| {
        let templates = part(themes[rng.usize(..themes.len())]);
        format!("[ {} ]", templates[rng.usize(..templates.len())])
    };
    let mut methods = String::new();
    for index in 0..3 {
        let body = pick(|theme| theme.changes);
        methods += &format!("    public void change{index}(int x, NAME other, List<String> given) {body}\n");
    }
    for index in 0..PROBES {
        let before = if index == 0 { String::new() } else { pick(|theme| theme.changes) };
        let probe = pick(|theme| theme.probes);
        methods += &format!(
            "    public void probe{index}(int y, NAME other, List<String> given) [ [ int x = y; {before} ] int x = y; {probe} ]\n"
        );
    }
    let template = CLASS.replace("START", &pick(|theme| theme.start)).replace("METHODS", &methods);
    expand(&template, &mut rng).replace("NAME", name)
}

fn expand(template: &str, rng: &mut Rng) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        let (choice, after) = after.split_once('}').unwrap();
        let alternatives: Vec<_> = choice.split('|').collect();
        text = text + before + alternatives[rng.usize(..alternatives.len())];
        rest = after;
    }
    let numbered: String = (text + rest).chars().map(|it| if it == '#' { rng.char('1'..='3') } else { it }).collect();
    numbered.replace('[', "{").replace(']', "}").replace("<<", "[").replace(">>", "]")
}
