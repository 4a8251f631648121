//! Expressions that make a value of a type from primitive inputs, and make an equal one each time that they run.
//!
//! The driver of a class needs that, since it compares several objects that were made and called alike.

use super::api::{Api, is_concrete};
use crate::job::{InputValue, literal};
use crate::program::descriptor::{self, Storage};
use crate::program::{Class, Flags, Method};
use crate::vm::InputType;

/// How many of the program's constructors are nested in one expression.
const DEEPEST: usize = 2;

const INT: InputType = InputType::Primitive(Storage::Int);
const LONG: InputType = InputType::Primitive(Storage::Long);

/// The types of the JDK that have an expression, each with the type of its `#`.
const LIBRARY: &[(&str, &str, Option<InputType>)] = &[
    ("java/lang/String java/lang/CharSequence", "#", Some(InputType::String)),
    ("java/lang/Object java/lang/Comparable java/lang/Number java/io/Serializable", "Integer.valueOf(#)", Some(INT)),
    ("java/math/BigDecimal", "java.math.BigDecimal.valueOf(#)", Some(INT)),
    ("java/math/BigInteger", "java.math.BigInteger.valueOf(#)", Some(INT)),
    ("java/time/Duration", "java.time.Duration.ofMillis(#)", Some(INT)),
    ("java/time/Instant", "java.time.Instant.ofEpochMilli(#)", Some(INT)),
    ("java/time/Clock", "java.time.Clock.fixed(java.time.Instant.EPOCH, java.time.ZoneOffset.UTC)", None),
    ("java/util/UUID", "new java.util.UUID(0, #)", Some(LONG)),
    (
        "java/util/List java/util/Collection java/lang/Iterable",
        "new java.util.ArrayList(java.util.Arrays.asList(#))",
        Some(INT),
    ),
    ("java/util/Set", "new java.util.HashSet()", None),
    ("java/util/Map", "new java.util.HashMap()", None),
    ("java/lang/Runnable", "() -> { }", None),
    ("java/util/function/Supplier java/util/concurrent/Callable", "() -> new Object()", None),
    ("java/util/function/Function", "x -> new Object()", None),
    ("java/util/function/Consumer", "x -> { }", None),
];

/// Java code with a `#` for each input.
#[derive(Clone, Default)]
pub struct Sample {
    pub text: String,
    pub inputs: Vec<InputType>,
}

impl Sample {
    pub fn fill(&self, mut input: impl FnMut(InputType) -> String) -> String {
        let mut pieces = self.text.split('#');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.zip(&self.inputs).fold(first, |text, (piece, &ty)| text + &input(ty) + piece)
    }
}

/// What an input of this type is where the driver keeps to plain values, which are often enough and cost no query.
pub fn plain(ty: InputType) -> String {
    literal::java(&match ty {
        InputType::String => InputValue::String(vec![b'a'.into()]),
        InputType::Primitive(Storage::Float) => InputValue::Float(1.0),
        InputType::Primitive(Storage::Double) => InputValue::Double(1.0),
        InputType::Primitive(_) => ty.value(&crate::term::Const::bv(64, 1)),
    })
}

impl Api<'_> {
    /// The arguments of a call, without parentheses. With `or_null`, null stands for what cannot be made.
    pub fn sample_arguments(&self, method: &Method, depth: usize, or_null: bool) -> Option<Sample> {
        let class = self.program.class(method.id.class);
        let is_overloaded =
            self.program.lineage(class.id).flat_map(|it| &it.methods).filter(|it| it.name == method.name).count() > 1;
        let (mut texts, mut inputs) = (Vec::new(), Vec::new());
        for ty in method.signature().parameters {
            let null = || or_null.then(|| Sample { text: "null".into(), inputs: Vec::new() });
            let sample = self.sample(ty, depth).or_else(null)?;
            let is_cast = matches!(ty, "B" | "S")
                || is_overloaded && Storage::of(ty) == Storage::Ref && ty != "Ljava/lang/String;";
            texts.push(if is_cast { format!("({}) {}", self.spell_descriptor(ty)?, sample.text) } else { sample.text });
            inputs.extend(sample.inputs);
        }
        Some(Sample { text: texts.join(", "), inputs })
    }

    /// The calls of a class's constructors and static factories, those with the fewest parameters first.
    pub fn sample_makers(&self, class: &Class, depth: usize) -> Vec<Sample> {
        let (Some(name), result) = (self.spell(class.id), descriptor::of_class(&class.name)) else { return Vec::new() };
        let is_inner = class.nesting().is_some_and(|nest| !nest.flags.has(Flags::STATIC));
        let constructs = |it: &Method| it.name == "<init>" && is_concrete(class) && !is_inner;
        let is_maker = |it: &&Method| constructs(it) || it.is_static() && it.signature().result == Some(&result);
        let mut makers: Vec<_> = class.methods.iter().filter(is_maker).collect();
        makers.retain(|it| self.client.can_use(class, it.flags) && !it.flags.has(Flags::SYNTHETIC));
        makers.sort_by_key(|it| (it.name != "<init>", it.signature().parameters.len()));
        let call = |method: &Method| {
            let Sample { text, inputs } = self.sample_arguments(method, depth, depth == 0)?;
            let callee =
                if method.name == "<init>" { format!("new {name}") } else { format!("{name}.{}", method.name) };
            Some(Sample { text: format!("{callee}({text})"), inputs })
        };
        makers.into_iter().filter_map(call).collect()
    }

    fn sample(&self, ty: &str, depth: usize) -> Option<Sample> {
        let of = |text: String, input: Option<InputType>| Some(Sample { text, inputs: Vec::from_iter(input) });
        if let Some(element) = ty.strip_prefix('[') {
            let Sample { text, inputs } = self.sample(element, depth)?;
            let cast = if matches!(element, "B" | "S") {
                format!("({}) ", self.spell_descriptor(element)?)
            } else {
                String::new()
            };
            return Some(Sample { text: format!("new {} {{{cast}{text}}}", self.spell_descriptor(ty)?), inputs });
        }
        if Storage::of(ty) != Storage::Ref {
            return of("#".into(), Some(InputType::Primitive(Storage::of(ty))));
        }
        let class = self.class(descriptor::class_name(ty))?;
        if let Some(&(_, text, input)) = LIBRARY.iter().find(|row| row.0.split(' ').any(|name| name == class.name)) {
            return of(text.into(), input);
        }
        match Storage::of_box(&class.name) {
            Some(Storage::Byte | Storage::Short) => None,
            Some(storage) => of(format!("{}.valueOf(#)", self.spell(class.id)?), Some(InputType::Primitive(storage))),
            None if class.flags.has(Flags::ENUM) => {
                let constant = class.fields.iter().find(|field| field.flags.has(Flags::ENUM))?;
                of(format!("{}.{}", self.spell(class.id)?, constant.name), None)
            }
            None => (class.id.is_user() && depth < DEEPEST)
                .then(|| self.sample_makers(class, depth + 1).into_iter().next())?,
        }
    }
}
