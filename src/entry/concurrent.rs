//! The driver for `thread-safe`, whose entry is a class: it picks a few calls, and has `cupper.Linearizable` make them
//! from two threads.

use super::api::{Api, is_concrete, is_identifier};
use super::samples::{Sample, plain};
use super::source::{CLASS, RUN, VERIFIER};
use crate::job::{InputValue, Witness, literal};
use crate::program::descriptor::Storage;
use crate::program::ir::Insn;
use crate::program::{Class, Flags, Method, Program};
use crate::vm::InputType;

/// How many calls come before the threads, and how many each of the two makes; the smallest first.
const SHAPES: [[usize; 3]; 6] = [[0, 1, 1], [1, 1, 1], [0, 2, 1], [2, 1, 1], [1, 2, 1], [0, 2, 2]];
const PHASES: [&str; 4] = ["BEFORE", "FIRST", "SECOND", "AFTER"];
const MOST_MAKERS: usize = 3;
const MOST_GETTERS: usize = 6;
/// What the search leaves out, for the verdict.
pub const BOUND: &str = "only two threads were tried, with at most two calls each and two before them";

pub struct Calls {
    /// The class in Java.
    ty: String,
    makers: Vec<Sample>,
    operations: Vec<Operation>,
}

struct Operation {
    name: String,
    arguments: Sample,
    is_void: bool,
    /// Whether it shows the object's state, and needs nothing and waits for nothing.
    is_getter: bool,
}

/// Whether a class says that it is safe for threads, or looks as if it were meant to be.
pub fn is_meant_for_threads(program: &Program, class: &Class) -> bool {
    let synchronises = |method: &Method| {
        let enters = |insn: &Insn| matches!(insn, Insn::Monitor { .. });
        !method.is_static()
            && (method.flags.has(Flags::SYNCHRONIZED)
                || program.code(method).is_ok_and(|code| code.insns.iter().any(enters)))
    };
    let has_lock =
        class.fields.iter().any(|it| !it.is_static() && it.descriptor.starts_with("Ljava/util/concurrent/locks/"));
    let is_throwable = program.lineage(class.id).any(|it| it.name == "java/lang/Throwable");
    is_concrete(class) && class.is_marked("ThreadSafe")
        || is_concrete(class)
            && !class.is_marked("NotThreadSafe")
            && !is_throwable
            && (has_lock || class.methods.iter().any(synchronises))
}

impl Calls {
    /// The error says why a client cannot call the class from two threads.
    pub fn of(api: &Api, class: &Class) -> Result<Self, String> {
        let ty = api.spell(class.id).ok_or("it cannot be named from outside its own class")?;
        let operation = |method: &Method| {
            let is_about_object = ["equals", "hashCode", "toString", "clone", "finalize"].contains(&&*method.name);
            (method.id.class.is_user() && is_identifier(&method.name) && !is_about_object).then_some(())?;
            let waits = api
                .program
                .class(method.id.class)
                .thrown(method)
                .iter()
                .any(|it| it.ends_with("/InterruptedException"));
            let (arguments, is_void) = (api.sample_arguments(method, 1, false)?, method.signature().result.is_none());
            let is_getter = !is_void && !waits && method.signature().parameters.is_empty();
            Some(Operation { name: method.name.clone(), arguments, is_void, is_getter })
        };
        // The others may be helpers that expect their caller to hold a lock.
        let mut methods = api.instance_methods(class.id);
        if methods.iter().any(|method| method.flags.has(Flags::PUBLIC)) {
            methods.retain(|method| method.flags.has(Flags::PUBLIC));
        }
        let mut makers = api.sample_makers(class, 0);
        makers.truncate(MOST_MAKERS);
        let calls = Self { ty, makers, operations: methods.into_iter().filter_map(operation).collect() };
        calls.check().map(|()| calls)
    }

    fn check(&self) -> Result<(), String> {
        match (self.makers.is_empty(), self.operations.is_empty()) {
            (true, _) => Err(format!("there is no constructor or factory by which to make a {}", self.ty)),
            (_, true) => Err("it has no public instance method whose arguments can be made".into()),
            _ => Ok(()),
        }
    }

    /// The source has a line for each maker, and then one for each operation, from this one on.
    const FIRST_LINE: usize = 3;

    /// Leaves out what is on these lines of the source.
    pub fn leave_out(&mut self, lines: &[usize]) -> Result<(), String> {
        let mut numbers = Self::FIRST_LINE..;
        self.makers.retain(|_| numbers.next().is_some_and(|line| !lines.contains(&line)));
        self.operations.retain(|_| numbers.next().is_some_and(|line| !lines.contains(&line)));
        self.check()
    }

    fn getters(&self) -> impl Iterator<Item = usize> {
        (0..self.operations.len()).filter(|&index| self.operations[index].is_getter).take(MOST_GETTERS)
    }

    /// Those that need arguments to show something. One of them may follow the threads, in the place of the getters.
    fn queries(&self) -> Vec<usize> {
        (0..self.operations.len())
            .filter(|&it| !self.operations[it].is_void && !self.operations[it].is_getter)
            .collect()
    }

    /// [`Calls::present`] reads the inputs in the order that this code does.
    pub fn source(&self, package: &str) -> String {
        let (ty, count) = (format!("cupper.Linearizable<{}>", self.ty), self.operations.len());
        let package =
            if package.is_empty() { String::new() } else { format!("package {};", package.replace('/', ".")) };
        let mut lines =
            vec![package, format!("public final class {CLASS} {{ static boolean plain; static {ty} calls;")];
        for (index, maker) in self.makers.iter().enumerate() {
            let (inputs, expression) = with_variables(maker);
            lines.push(format!("static void make{index}() {{ {inputs}calls = new {ty}(() -> {expression}); }}"));
        }
        for (index, operation) in self.operations.iter().enumerate() {
            let (inputs, arguments) = with_variables(&operation.arguments);
            let added = operation.added("when", &arguments);
            lines.push(format!("static void add{index}(cupper.Linearizable.When when) {{ {inputs}calls{added}; }}"));
        }
        let cases = |name: &str, count: usize, argument: &str| -> String {
            (0..count).map(|index| format!("case {index} -> {name}{index}({argument}); ")).collect()
        };
        let after = |index: usize| format!("add{index}(cupper.Linearizable.When.AFTER); ");
        let queries: String =
            self.queries().into_iter().zip(1..).map(|(it, case)| format!("case {case} -> {}", after(it))).collect();
        let shapes = SHAPES.map(|[before, first, second]| format!("{{{before}, {first}, {second}}}")).join(", ");
        lines.push(format!(
            "static int choose(int count) {{ return cupper.Arbitrary.choose(count); }}
             public static void {RUN}() throws Throwable {{
                 int[] shape = new int[][] {{{shapes}}}[choose({})];
                 plain = choose(2) == 0;
                 switch (choose({})) {{ {} }}
                 for (int phase = 0, first = 0; phase < shape.length; phase++) {{
                     cupper.Linearizable.When when = cupper.Linearizable.When.values()[phase];
                     for (int call = 0; call < shape[phase]; call++) {{
                         int least = phase == 2 && call == 0 && shape[1] == shape[2] ? first : 0;
                         int chosen = least + choose({count} - least);
                         first = phase == 1 && call == 0 ? chosen : first;
                         switch (chosen) {{ {} }}
                     }}
                 }}
                 switch (choose({})) {{ {queries}default -> {{ {} }} }}
                 calls.check();
             }} }}",
            SHAPES.len(),
            self.makers.len(),
            cases("make", self.makers.len(), ""),
            cases("add", count, "when"),
            self.queries().len() + 1,
            self.getters().map(after).collect::<String>(),
        ));
        lines.join("\n")
    }

    /// Replaces the inputs that the driver read by the calls that they stand for.
    pub fn present(&self, mut witness: Witness) -> Witness {
        let own: Vec<_> = witness.inputs.extract_if(.., |input| input.location.class.ends_with(CLASS)).collect();
        let mut reader = Reader { values: own.into_iter().map(|input| input.value), is_plain: false };
        let shape = SHAPES[reader.choose(SHAPES.len())];
        reader.is_plain = reader.choose(2) == 0;
        let maker = &self.makers[reader.choose(self.makers.len())];
        let (made, mut calls, mut first) = (reader.fill(maker), Vec::new(), 0);
        for (phase, call) in (0..shape.len()).flat_map(|phase| (0..shape[phase]).map(move |call| (phase, call))) {
            let least = if (phase, call) == (2, 0) && shape[1] == shape[2] { first } else { 0 };
            let chosen = least + reader.choose(self.operations.len() - least);
            first = if (phase, call) == (1, 0) { chosen } else { first };
            calls.push((phase, &self.operations[chosen], reader.fill(&self.operations[chosen].arguments)));
        }
        let query = reader.choose(self.queries().len() + 1).checked_sub(1).map(|index| self.queries()[index]);
        for index in query.map_or(self.getters().collect(), |query| vec![query]) {
            calls.push((3, &self.operations[index], reader.fill(&self.operations[index].arguments)));
        }

        let (mut steps, mut call) =
            (vec![format!("{} it = {made};", self.ty)], format!("new cupper.Linearizable<{}>(() -> {made})", self.ty));
        for (phase, operation, arguments) in calls {
            let remark = ["", " // in the first thread", " // in the second thread", " // once both have ended"][phase];
            steps.push(format!("it.{}({arguments});{remark}", operation.name));
            call += &operation.added(&format!("cupper.Linearizable.When.{}", PHASES[phase]), &arguments);
        }
        Witness { steps, call: call + ".check()", ..witness }
    }
}

impl Operation {
    /// The call of `Linearizable.add` for it, from the dot on.
    fn added(&self, when: &str, arguments: &str) -> String {
        let call = format!("it.{}({arguments})", self.name);
        let body = if self.is_void { format!("{{ {call}; return Void.TYPE; }}") } else { call };
        format!(".add({when}, \"{}\", it -> {body})", self.name)
    }
}

/// Statements that read a sample's inputs into variables, and its text with those.
fn with_variables(sample: &Sample) -> (String, String) {
    let (mut declarations, mut numbers) = (String::new(), 0..);
    let text = sample.fill(|ty| {
        let name = format!("v{}", numbers.next().unwrap_or_default());
        let (kind, cast) = match ty {
            InputType::String => ("String".into(), ""),
            InputType::Primitive(Storage::Byte) => ("Byte".into(), "(byte) "),
            InputType::Primitive(Storage::Short) => ("Short".into(), "(short) "),
            InputType::Primitive(storage) => (format!("{storage:?}"), ""),
        };
        declarations += &format!("final var {name} = plain ? {cast}{} : {VERIFIER}.nondet{kind}(); ", plain(ty));
        name
    });
    (declarations, text)
}

struct Reader<I> {
    values: I,
    is_plain: bool,
}

impl<I: Iterator<Item = InputValue>> Reader<I> {
    fn choose(&mut self, count: usize) -> usize {
        if let Some(InputValue::Int(chosen @ 0..)) = self.values.next() { chosen as usize % count } else { 0 }
    }

    fn fill(&mut self, sample: &Sample) -> String {
        sample
            .fill(|ty| if self.is_plain { plain(ty) } else { literal::java(&self.values.next().unwrap_or(ty.zero())) })
    }
}
