//! The Java source that builds a method's arguments from inputs and calls it, and its inverse: the expressions
//! that given inputs stand for. Being ordinary code, a driver needs nothing special from provers or the replay.

use std::fmt::Write;

use super::recipe::{How, Kitchen, Recipe, identifier};
use crate::job::{Argument, InputValue, literal};
use crate::program::descriptor::{self, Storage};
use crate::program::{Flags, Method};
use crate::vm::InputType;

pub const CLASS: &str = "CupperDriver";
pub const METHOD: &str = "run";
/// The driver's method that reads the length of an array or collection.
pub const SIZE: &str = "size";
const VERIFIER: &str = "org.sosy_lab.sv_benchmarks.Verifier";

pub struct Driver {
    /// The receiver, if there is one, and the parameters.
    arguments: Vec<(String, Recipe)>,
    /// The call, with a `#` for each argument.
    call: String,
    /// Whether the call goes through reflection, which wraps what it throws.
    reflective: bool,
}

impl Driver {
    pub fn new(kitchen: &mut Kitchen, method: &Method) -> Result<Self, String> {
        let (program, is_static) = (kitchen.program, method.is_static());
        let (class, code) = (program.class(method.id.class), program.code(method).map_err(|error| error.to_string())?);
        let own = descriptor::of_class(&class.name);
        let (owner, mut recipes) = (kitchen.spell(&own)?, kitchen.parameters(class, method, 0)?);
        identifier(&method.name)?;
        let (holes, reflective) = (vec!["#"; recipes.len()].join(", "), method.flags.has(Flags::PRIVATE));
        let call = if reflective {
            let types: String = recipes.iter().map(|recipe| format!(", {}.class", recipe.ty)).collect();
            let receiver = if is_static { "null" } else { "#" };
            format!(
                "open({owner}.class.getDeclaredMethod(\"{}\"{types})).invoke({receiver}, new Object[] {{{holes}}})",
                method.name
            )
        } else {
            format!("{}.{}({holes})", if is_static { &owner } else { "(#)" }, method.name)
        };
        if !is_static {
            recipes.insert(0, kitchen.recipe(&crate::program::Type::of(&own), 0)?);
        }
        let name = |(index, &reg)| match code.variable(0, reg) {
            Some(variable) => variable.name.clone(),
            None if index == 0 && !is_static => "this".into(),
            None => format!("arg{}", index - usize::from(!is_static)),
        };
        let names = code.parameters.iter().enumerate().map(name);
        Ok(Self { arguments: names.zip(recipes).collect(), call, reflective })
    }

    pub fn source(&self, package: &str) -> String {
        let mut source = Source::default();
        let (mut declared, mut built) = (String::new(), String::new());
        for (index, (_, recipe)) in self.arguments.iter().enumerate() {
            let _ = write!(declared, "{} a{index};", recipe.ty);
            let _ = write!(built, "a{index} = {};", source.expression(recipe));
        }
        let mut call = fill(&self.call, (0..).map(|index| format!("a{index}"))) + ";";
        if self.reflective {
            call = format!(
                "try {{ {call} }} catch (java.lang.reflect.InvocationTargetException e) {{ throw e.getCause(); }}"
            );
            source.methods += "static java.lang.reflect.Method open(java.lang.reflect.Method m) { m.setAccessible(true); return m; }\n";
        }
        let package =
            if package.is_empty() { String::new() } else { format!("package {};", package.replace('/', ".")) };
        // Arguments that their own constructors refuse are no inputs.
        format!(
            "{package}\npublic final class {CLASS} {{\n{}\
             static int {SIZE}() {{ int size = {VERIFIER}.nondetInt(); {VERIFIER}.assume(size >= 0); return size; }}\n\
             public static void {METHOD}() throws Throwable {{\n{declared}\n\
             try {{ {built} }} catch (Exception e) {{ {VERIFIER}.assume(false); return; }}\n{call}\n}}\n}}\n",
            source.methods
        )
    }

    /// The arguments that the driver builds from these inputs, and the call; that is empty if no test could make it.
    pub fn arguments(&self, mut inputs: impl Iterator<Item = InputValue>) -> (Vec<Argument>, String) {
        let mut reproducible = !self.reflective;
        let spelled: Vec<_> =
            self.arguments.iter().map(|(_, recipe)| spell(recipe, &mut inputs, &mut reproducible)).collect();
        let typed = spelled.iter().zip(&self.arguments).map(|(java, (_, recipe))| exactly(recipe, java));
        let call = fill(&self.call, typed);
        let arguments =
            self.arguments.iter().zip(spelled).map(|((name, _), java)| Argument { name: name.clone(), java });
        (arguments.collect(), if reproducible { call } else { String::new() })
    }
}

/// Puts the parts in the place of each `#`.
fn fill(form: &str, mut parts: impl Iterator<Item = String>) -> String {
    form.split('#')
        .map(String::from)
        .reduce(|text, piece| text + &parts.next().unwrap_or_default() + &piece)
        .unwrap_or_default()
}

fn new_array(element: &str, length: &str) -> String {
    let (base, dimensions) = element.split_at(element.find('[').unwrap_or(element.len()));
    format!("new {base}[{length}]{dimensions}")
}

/// A method for each recipe, whose declared type is what picks the right overload.
#[derive(Default)]
struct Source {
    methods: String,
    count: usize,
}

impl Source {
    fn expression(&mut self, recipe: &Recipe) -> String {
        let body = match &recipe.how {
            How::Input(InputType::String) => {
                return format!("cupper.Arbitrary.string({VERIFIER}.nondetString(), {VERIFIER}.nondetBoolean())");
            }
            How::Input(InputType::Primitive(storage)) => return format!("{VERIFIER}.nondet{storage:?}()"),
            How::Form(form, parts) => format!("return {};", fill(form, parts.iter().map(|part| self.expression(part)))),
            How::OneOf(ways) => {
                let case = |(index, way)| format!("case {index}: return {};", self.expression(way));
                let cases: String = ways.iter().enumerate().map(case).collect();
                format!("switch ({VERIFIER}.nondetInt()) {{ {cases} default: throw new Exception(); }}")
            }
            How::Array(element) => {
                let fill = match Storage::of_keyword(&element.ty) {
                    Some(_) => "cupper.Arbitrary.fill(array);".into(),
                    None => format!("for (int i = 0; i < array.length; i++) array[i] = {};", self.expression(element)),
                };
                format!("{} array = {}; {fill} return array;", recipe.ty, new_array(&element.ty, &format!("{SIZE}()")))
            }
            How::Stub(methods) => {
                let method = |(head, result): &(String, Option<Recipe>)| match result {
                    Some(result) => format!(
                        "{head} {{ try {{ return {}; }} catch (Exception e) {{ {VERIFIER}.assume(false); throw new Error(); }} }}",
                        self.expression(result)
                    ),
                    None => format!("{head} {{}}"),
                };
                format!("return new {}() {{ {} }};", recipe.ty, methods.iter().map(method).collect::<String>())
            }
        };
        self.count += 1;
        let _ = writeln!(self.methods, "static {} make{}() throws Exception {{ {body} }}", recipe.ty, self.count);
        format!("make{}()", self.count)
    }
}

/// With a cast where the expression's own type may be another than the recipe's.
fn exactly(recipe: &Recipe, java: &str) -> String {
    let own = |start: String| java.starts_with(&start) && !java.contains("<>");
    let is_exact = matches!(recipe.how, How::Input(_) | How::Array(_))
        || own(format!("new {}(", recipe.ty))
        || own(format!("{}.", recipe.ty));
    if is_exact { java.into() } else { format!("({}) {java}", recipe.ty) }
}

/// Reads inputs in the order that the driver does. They run out if the run failed before all were read.
fn spell(recipe: &Recipe, inputs: &mut dyn Iterator<Item = InputValue>, reproducible: &mut bool) -> String {
    let mut number = || if let Some(InputValue::Int(number @ 0..)) = inputs.next() { number as usize } else { 0 };
    match &recipe.how {
        How::Input(ty @ InputType::String) => {
            let text = literal::java(&inputs.next().unwrap_or_else(|| ty.zero()));
            if inputs.next() == Some(InputValue::Boolean(true)) { format!("new String({text})") } else { text }
        }
        How::Input(ty) => literal::java(&inputs.next().unwrap_or_else(|| ty.zero())),
        How::Form(form, parts) if form == "#" => spell(&parts[0], inputs, reproducible),
        How::Form(form, parts) => {
            fill(form, parts.iter().map(|part| exactly(part, &spell(part, inputs, reproducible))))
        }
        How::OneOf(ways) => spell(ways.get(number()).unwrap_or(&ways[0]), inputs, reproducible),
        How::Array(element) => {
            let elements: Vec<_> = (0..number()).map(|_| spell(element, inputs, reproducible)).collect();
            match element.how {
                How::Input(ty @ InputType::Primitive(_))
                    if elements.len() > 4 && elements.iter().all(|it| *it == literal::java(&ty.zero())) =>
                {
                    new_array(&element.ty, &elements.len().to_string())
                }
                _ => format!("new {} {{{}}}", recipe.ty, elements.join(", ")),
            }
        }
        How::Stub(_) => {
            *reproducible = false;
            format!("a stub of {}", recipe.ty)
        }
    }
}
