//! Writes a plan as a Java class, the driver. Being ordinary code that reads `Verifier` inputs, a driver needs nothing
//! special from the searches, the provers or the replay.
//!
//! `witness` reads a run's inputs in the order that the code written here does, so the two change together.

mod comparison;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::entry::plan::{Body, MakerId, Operand, Plan, Step, Stranger, Template, Way};
use crate::program::descriptor::Storage;
use crate::vm::InputType;

pub const CLASS: &str = "CupperDriver";
/// Stands for the driver of the old version, while the new one's is compiled.
pub const FORMER_CLASS: &str = "CupperFormer";
/// The method that makes the operands, in a driver that compares.
pub const PREPARE: &str = "prepare";
/// The method that a run starts from.
pub const RUN: &str = "run";
/// The method that calls the entry, once everything is prepared.
pub const CALL: &str = "call";
/// What the names of the methods begin with that make values.
pub const MAKE: &str = "make";

pub const VERIFIER: &str = "org.sosy_lab.sv_benchmarks.Verifier";

/// The driver's methods that read an input which is no value, each named as its variant.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Control {
    /// Picks a way or a step.
    Choose,
    /// One if there is another step.
    Again,
    /// One if there is another element.
    More,
    /// The length of an array.
    Size,
    /// The rest note what has happened, and ignore their input. This one precedes a value inside one of its own type.
    Deeper,
    /// The number of a new stranger.
    Stranger,
    /// Twice when a stranger is called: its number, and that of its method.
    Answer,
    /// A step has ended in an intended exception.
    Threw,
}

const HELPERS: &str = "\
static int strangers, answering;
static int choose(int count) { return cupper.Arbitrary.choose(count); }
static boolean again() { return cupper.Arbitrary.choose(2) == 1; }
static boolean more() { return cupper.Arbitrary.choose(2) == 1; }
static int size() { int size = #.nondetInt(); #.assume(size >= 0); return size; }
static void deeper() { cupper.Arbitrary.note(1); }
static int stranger() { cupper.Arbitrary.note(strangers); return strangers++; }
static void answer(int id, int method) { cupper.Arbitrary.note(id); cupper.Arbitrary.note(method); answering++; }
static void threw(java.lang.Exception e, boolean declared) { \
    if (!declared) cupper.Arbitrary.assumeIntended(e); cupper.Arbitrary.note(1); }
static java.lang.Error drop() { #.assume(false); return new java.lang.Error(); }";

/// What a line of the source holds that the driver can do without.
#[derive(Clone, Copy)]
pub enum Optional {
    Way(MakerId, usize),
    /// Of a maker, or a static one.
    Step(Option<MakerId>, usize),
    Probe(usize),
    Look(usize),
}

pub struct Source {
    pub text: String,
    /// By line number.
    pub optional: FxHashMap<usize, Optional>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Function {
    Make(MakerId),
    Change(Option<MakerId>),
}

struct Writer<'a> {
    plan: &'a Plan,
    lines: Vec<String>,
    optional: FxHashMap<usize, Optional>,
    called: FxHashSet<Function>,
    unwritten: Vec<Function>,
}

impl Source {
    pub fn of(plan: &Plan, package: &str) -> Self {
        let (optional, called, unwritten) = Default::default();
        let mut writer = Writer { plan, lines: Vec::new(), optional, called, unwritten };
        writer.lines.extend((!package.is_empty()).then(|| format!("package {};", package.replace('/', "."))));
        writer.lines.push(match plan.comparison {
            Some(_) => format!(
                "class {FORMER_CLASS} extends {CLASS} {{}} public class {CLASS} implements cupper.Versions.Side {{"
            ),
            None => format!("public final class {CLASS} {{"),
        });
        writer.lines.extend(HELPERS.lines().map(|line| line.replace('#', VERIFIER)));
        writer.run();
        while let Some(function) = writer.unwritten.pop() {
            match function {
                Function::Make(maker) => writer.make(maker),
                Function::Change(maker) => writer.change(maker),
            }
        }
        let text = writer.lines.join("\n") + "\n}\n";
        let text = if plan.comparison.is_some() { comparison::sharing_inputs(&text) } else { text };
        Self { text, optional: writer.optional }
    }
}

pub fn new_array(element: &str, length: &str) -> String {
    let (base, dimensions) = element.split_at(element.find('[').unwrap_or(element.len()));
    format!("new {base}[{length}]{dimensions}")
}

fn input(ty: InputType) -> String {
    match ty {
        InputType::String => format!("cupper.Arbitrary.string({VERIFIER}.nondetString(), {VERIFIER}.nondetBoolean())"),
        InputType::Primitive(storage) => format!("{VERIFIER}.nondet{storage:?}()"),
    }
}

impl Writer<'_> {
    /// The name of a function, which is then written too. In a stranger, a plain name could be an inherited method's.
    fn name(&mut self, function: Function) -> String {
        self.unwritten.extend(self.called.insert(function).then_some(function));
        match function {
            Function::Make(maker) => format!("{CLASS}.{MAKE}{maker}"),
            Function::Change(Some(maker)) => format!("change{maker}"),
            Function::Change(None) => "changeStatics".into(),
        }
    }

    fn value(&mut self, maker: MakerId) -> String {
        match self.plan[maker].ways[..] {
            [Way::Input(ty)] => input(ty),
            _ => self.name(Function::Make(maker)) + "()",
        }
    }

    /// Statements that make a template's operands, and its text with them.
    fn expand(&mut self, template: &Template, prefix: &str) -> (String, String) {
        let mut declarations = String::new();
        let mut operand = |(index, operand): (usize, &Operand)| {
            let Some(maker) = operand.maker else { return "value".to_owned() };
            let (ty, name) = (&self.plan[maker].name, format!("{prefix}{index}"));
            declarations += &format!("final {ty} {name} = {}; ", self.value(maker));
            operand.cast.as_ref().filter(|&cast| cast != ty).map_or(name.clone(), |cast| format!("({cast}) {name}"))
        };
        let operands: Vec<_> = template.operands.iter().enumerate().map(&mut operand).collect();
        (declarations, template.fill(operands))
    }

    fn run(&mut self) {
        let plan = self.plan;
        let makers: Vec<_> = plan.call.makers().collect();
        let declared: Vec<_> =
            makers.iter().zip(0..).map(|(&it, index)| format!("{} a{index}", plan[it].name)).collect();
        let mut prepare = String::new();
        if !plan.static_steps.is_empty() {
            prepare += &format!("while (again()) {}(); ", self.name(Function::Change(None)));
        }
        for (index, &maker) in makers.iter().enumerate() {
            prepare += &format!("a{index} = {}; ", self.value(maker));
            if index == 0 && !plan.overriders.is_empty() {
                let names =
                    plan.overriders.iter().map(|it| crate::job::InputValue::String(it.encode_utf16().collect()));
                let names: Vec<_> = names.map(|name| crate::job::literal::java(&name)).collect();
                prepare += &format!("cupper.Arbitrary.assumeClassIsNot(a0, {}); ", names.join(", "));
            }
        }
        if let Some(stream) = plan.standard_input {
            prepare += &format!("java.lang.System.setIn({}); ", self.value(stream));
        }
        let names = || (0..makers.len()).map(|index| format!("a{index}"));
        let cast = |(name, operand): (String, &Operand)| {
            operand.cast.iter().map(|it| format!("({it}) ")).collect::<String>() + &name
        };
        let mut call = plan.call.fill(names().zip(&plan.call.operands).map(cast));
        if plan.is_reflective {
            call =
                format!("try {call} catch (java.lang.reflect.InvocationTargetException e) {{ throw e.getCause(); }}");
        }
        if let Some(comparison) = &plan.comparison {
            return self.side(comparison, &declared, &prepare, &call);
        }
        self.lines.extend([
            format!("public static void {RUN}() throws java.lang.Throwable {{"),
            declared.iter().map(|declared| format!("{declared}; ")).collect(),
            // What a client cannot make without an exception is no argument.
            format!("try {{ {prepare}}} catch (java.lang.Throwable e) {{ throw drop(); }}"),
            format!("{CALL}({}); }}", names().collect::<Vec<_>>().join(", ")),
            format!("static void {CALL}({}) throws java.lang.Throwable {{ {call}; }}", declared.join(", ")),
        ]);
    }

    /// Writes a line for each of several alternatives.
    fn alternatives(&mut self, alternatives: Vec<(Optional, Option<String>)>) {
        let count = alternatives.len();
        self.lines.push(format!("switch ({}) {{", if count > 1 { format!("choose({count})") } else { "0".into() }));
        for (index, (optional, statements)) in alternatives.into_iter().enumerate() {
            let label = if index + 1 == count { "default".into() } else { format!("case {index}") };
            self.lines
                .push(format!("{label} -> {{ {} }}", statements.unwrap_or_else(|| "if (true) throw drop();".into())));
            self.optional.insert(self.lines.len(), optional);
        }
        self.lines.push("}".into());
    }

    fn make(&mut self, id: MakerId) {
        let (maker, ty) = (&self.plan[id], &self.plan[id].name);
        self.lines.push(format!("static {ty} {MAKE}{id}() throws java.lang.Throwable {{"));
        // A witness could not name, in a stranger's answer, what is made after the stranger.
        if maker.is_shared {
            self.lines.push(format!(
                "if (first{id} != null && answering == 0) {{ int again = choose(last{id} == null ? 2 : 3); \
                 if (again > 0) return again == 1 ? first{id} : last{id}; }}"
            ));
        }
        let is_primitive = Storage::of_keyword(ty).is_some();
        self.lines.push(format!("{ty} value{};", if is_primitive { "" } else { " = null" }));
        let way = |(index, way)| {
            let deeper = if self.plan.is_recursive(id, way) { "deeper(); " } else { "" };
            (Optional::Way(id, index), self.way(id, way).map(|statements| format!("{deeper}{statements}")))
        };
        let ways = maker.ways.iter().enumerate().map(way).collect();
        self.alternatives(ways);
        if !maker.is_nullable && maker.ways.iter().any(|way| way.template().is_some_and(|it| it.member.is_some())) {
            self.lines.push("if (value == null) throw drop();".into());
        }
        for injection in &maker.injections {
            let (declarations, statement) = self.expand(injection, "o");
            self.lines.push(format!("{{ {declarations}{statement} }}"));
        }
        if maker.is_shared {
            self.lines.push(format!(
                "if (answering == 0) {{ if (first{id} == null) first{id} = value; else last{id} = value; }}"
            ));
        }
        if maker.takes_steps {
            let change = self.name(Function::Change(Some(id)));
            self.lines.push(format!("while (again()) {change}(value);"));
        }
        self.lines.push("return value; }".into());
        self.lines.extend(maker.is_shared.then(|| format!("static {ty} first{id}, last{id};")));
    }

    /// Statements that assign `value`.
    fn way(&mut self, id: MakerId, way: &Way) -> Option<String> {
        let ty = &self.plan[id].name;
        Some(match way {
            Way::Input(ty) => format!("value = {};", input(*ty)),
            Way::Expression(template) => {
                let (declarations, expression) = self.expand(template, "o");
                format!("{declarations}value = ({ty}) {expression};")
            }
            Way::Array(None) => format!("value = new {ty} {{}};"),
            Way::Array(Some(element)) => {
                let fill = match Storage::of_keyword(&self.plan[*element].name) {
                    Some(_) => "cupper.Arbitrary.fill(value);".into(),
                    None => format!("for (int i = 0; i < value.length; i++) value[i] = {};", self.value(*element)),
                };
                format!("value = {}; {fill}", new_array(&self.plan[*element].name, "size()"))
            }
            Way::Elements(element) => {
                let fill = element.map(|element| format!("while (more()) value.add({});", self.value(element)));
                format!("value = new java.util.ArrayList(); {}", fill.unwrap_or_default())
            }
            Way::Entries(class, entry) => {
                let fill = entry.map(|[key, value]| {
                    format!("while (more()) value.put({}, {});", self.value(key), self.value(value))
                });
                format!("value = new {class}(); {}", fill.unwrap_or_default())
            }
            Way::Stranger(stranger) => self.stranger(stranger),
            Way::Rejected => return None,
        })
    }

    fn stranger(&mut self, stranger: &Stranger) -> String {
        let (mut declarations, constructor) = self.expand(&stranger.constructor, "o");
        for (index, &held) in stranger.held.iter().enumerate() {
            declarations += &format!("final {} $held{index} = {}; ", self.plan[held].name, self.value(held));
        }
        let mut methods = String::new();
        for (index, method) in stranger.methods.iter().enumerate() {
            let body = match &method.body {
                Body::Answer(answer) => {
                    let (declarations, answer) = self.expand(answer, "r");
                    format!(
                        "{CLASS}.answer($id, {index}); try {{ {declarations}return {answer}; }} \
                         catch (java.lang.Throwable e) {{ throw {CLASS}.drop(); }} finally {{ {CLASS}.answering--; }}"
                    )
                }
                Body::Code(code, held) => code.replace('#', &format!("$held{}", held.unwrap_or(0))),
                Body::Unanswered => format!("throw {CLASS}.drop();"),
            };
            let arguments: Vec<_> = (0..method.parameters).map(|index| format!("p{index}")).collect();
            let called = self.plan.comparison.as_ref().map(|_| {
                format!(
                    "cupper.Versions.called($id, \"{}\", new java.lang.Object[] {{{}}}); ",
                    method.name,
                    arguments.join(", ")
                )
            });
            methods += &format!("{} {{ {}{body} }} ", method.head, called.unwrap_or_default());
        }
        format!("{declarations}final int $id = stranger(); value = {constructor} {{ {methods}}};")
    }

    fn change(&mut self, id: Option<MakerId>) {
        let (name, plan) = (self.name(Function::Change(id)), self.plan);
        let parameter = id.map(|id| format!("{} value", plan[id].name)).unwrap_or_default();
        self.lines.push(format!("static void {name}({parameter}) throws java.lang.Throwable {{"));
        let steps = plan.steps(id).iter().enumerate();
        let steps = steps.map(|(index, step)| (Optional::Step(id, index), self.step(step))).collect();
        self.alternatives(steps);
        self.lines.push("}".into());
    }

    fn step(&mut self, step: &Step) -> Option<String> {
        Some(match step {
            Step::Statement(template) => {
                let (declarations, statement) = self.expand(template, "o");
                let declared: String =
                    template.throws.iter().map(|it| format!(" || (Object) e instanceof {it}")).collect();
                match template.member.is_some_and(|member| member.is_own_method()) {
                    true => format!(
                        "{declarations}try {{ {statement} }} catch (java.lang.Exception e) {{ threw(e, false{declared}); }}"
                    ),
                    false => declarations + &statement,
                }
            }
            Step::Part(getter, part) => {
                let ((declarations, getter), ty) = (self.expand(getter, "o"), &self.plan[*part].name);
                let change = self.name(Function::Change(Some(*part)));
                format!("{declarations}{change}(({ty}) {getter});")
            }
            Step::Kept(id) => {
                self.name(Function::Make(*id));
                let change = self.name(Function::Change(Some(*id)));
                format!(
                    "if (first{id} == null || answering > 0) throw drop(); {change}(last{id} == null ? first{id} : last{id});"
                )
            }
            Step::Rejected => return None,
        })
    }
}
