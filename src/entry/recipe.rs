//! Recipes for arbitrary values of a Java type: which inputs to read, and how to build the value from them.

use std::collections::BTreeSet;

use super::select::wildcard;
use crate::job::{Assumption, Assumptions};
use crate::program::descriptor::{self, Storage};
use crate::program::{Class, Flags, Method, Parameter, Program, Type};
use crate::vm::InputType;

/// Objects are built by constructors whose own parameters are built likewise, this many deep.
const DEEPEST: usize = 4;
const MOST_WAYS: usize = 4;

#[derive(Clone)]
pub struct Recipe {
    /// The erased type in Java syntax.
    pub ty: String,
    pub how: How,
}

#[derive(Clone)]
pub enum How {
    Input(InputType),
    /// An expression with a `#` for each part.
    Form(String, Vec<Recipe>),
    OneOf(Vec<Recipe>),
    /// An array of any length.
    Array(Box<Recipe>),
    /// An anonymous class, with the head of each method and the recipe of its result.
    Stub(Vec<(String, Option<Recipe>)>),
}

/// How the JDK's types are made: a type, an expression, and the types of its parts. A digit is that type argument.
const LIBRARY: &[(&str, &str, &[&str])] = &[
    ("java/lang/Object", "#", &["Ljava/lang/String;"]),
    ("java/lang/Object", "#", &["Ljava/lang/Integer;"]),
    ("java/lang/Comparable", "#", &["Ljava/lang/Integer;"]),
    ("java/lang/Number", "#", &["Ljava/lang/Long;"]),
    ("java/lang/Number", "#", &["Ljava/lang/Double;"]),
    ("java/lang/CharSequence", "#", &["Ljava/lang/String;"]),
    ("java/io/Serializable", "#", &["Ljava/lang/String;"]),
    ("java/lang/StringBuilder", "new StringBuilder(#)", &["Ljava/lang/String;"]),
    ("java/lang/StringBuffer", "new StringBuffer(#)", &["Ljava/lang/String;"]),
    ("java/lang/Appendable", "#", &["Ljava/lang/StringBuilder;"]),
    ("java/lang/Class", "String.class", &[]),
    ("java/lang/Class", "int.class", &[]),
    ("java/lang/Throwable", "new RuntimeException(#)", &["Ljava/lang/String;"]),
    ("java/lang/Iterable", "new java.util.ArrayList<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/Collection", "new java.util.ArrayList<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/List", "new java.util.ArrayList<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/ArrayList", "new java.util.ArrayList<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/Iterator", "java.util.Arrays.asList(#).iterator()", &["[0"]),
    ("java/util/Queue", "new java.util.ArrayDeque<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/Deque", "new java.util.ArrayDeque<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/Set", "new java.util.LinkedHashSet<>(java.util.Arrays.asList(#))", &["[0"]),
    ("java/util/Map", "new java.util.HashMap<>(java.util.Map.ofEntries(#))", &["[Ljava/util/Map$Entry;"]),
    ("java/util/Map$Entry", "java.util.Map.entry(#, #)", &["0", "1"]),
    ("java/util/Optional", "java.util.Optional.empty()", &[]),
    ("java/util/Optional", "java.util.Optional.of(#)", &["0"]),
    ("java/util/Locale", "java.util.Locale.US", &[]),
    ("java/util/TimeZone", "java.util.TimeZone.getTimeZone(\"UTC\")", &[]),
    ("java/security/MessageDigest", "java.security.MessageDigest.getInstance(\"SHA-256\")", &[]),
    ("java/util/Date", "new java.util.Date(#)", &["J"]),
    ("java/util/Random", "new java.util.Random(#)", &["J"]),
    ("java/util/UUID", "new java.util.UUID(#, #)", &["J", "J"]),
    ("java/math/BigInteger", "java.math.BigInteger.valueOf(#)", &["J"]),
    ("java/math/BigDecimal", "java.math.BigDecimal.valueOf(#, #)", &["J", "B"]),
    ("java/time/LocalDate", "java.time.LocalDate.of(#, #, #)", &["I", "I", "I"]),
    ("java/time/LocalTime", "java.time.LocalTime.of(#, #, #)", &["I", "I", "I"]),
    (
        "java/time/LocalDateTime",
        "java.time.LocalDateTime.of(#, #)",
        &["Ljava/time/LocalDate;", "Ljava/time/LocalTime;"],
    ),
    ("java/time/Instant", "java.time.Instant.ofEpochMilli(#)", &["J"]),
    ("java/time/Duration", "java.time.Duration.ofMillis(#)", &["J"]),
    ("java/nio/charset/Charset", "java.nio.charset.StandardCharsets.UTF_8", &[]),
    ("java/nio/ByteBuffer", "java.nio.ByteBuffer.wrap(#)", &["[B"]),
    ("java/io/InputStream", "new java.io.ByteArrayInputStream(#)", &["[B"]),
    ("java/io/OutputStream", "new java.io.ByteArrayOutputStream()", &[]),
    ("java/io/Reader", "new java.io.StringReader(#)", &["Ljava/lang/String;"]),
    ("java/io/Writer", "new java.io.StringWriter()", &[]),
];

pub struct Kitchen<'a> {
    pub program: &'a Program,
    /// The package that the values are built in.
    pub package: &'a str,
    pub stubs: &'a [String],
    pub all_nullable: bool,
    /// Where the recipes cover less than their types.
    pub assumptions: Assumptions,
    /// How many arrays and objects other than strings the recipes make.
    pub objects: usize,
}

impl Kitchen<'_> {
    fn class(&self, name: &str) -> Result<&Class, String> {
        self.program.load(name).map(|id| self.program.class(id)).map_err(|error| error.to_string())
    }

    fn is_visible(&self, class: &Class, flags: Flags) -> bool {
        flags.has(Flags::PUBLIC) || !flags.has(Flags::PRIVATE) && class.package() == self.package && class.id.is_user()
    }

    /// A type in Java syntax.
    pub fn spell(&self, descriptor: &str) -> Result<String, String> {
        let name = descriptor::class_name(descriptor);
        if let Some(element) = descriptor.strip_prefix('[') {
            return Ok(self.spell(element)? + "[]");
        }
        let class = self.class(name)?;
        let spelled = match class.nesting() {
            None if self.is_visible(class, class.flags) => match class.package() {
                "java/lang" => class.simple_name(),
                _ => class.binary_name(),
            },
            Some(nest)
                if self.is_visible(class, nest.flags)
                    && nest.outer.as_ref().is_some_and(|it| it.len() < name.len()) =>
            {
                format!(
                    "{}.{}",
                    self.spell(&descriptor::of_class(&nest.outer.unwrap_or_default()))?,
                    class.simple_name()
                )
            }
            _ => return Err(format!("{} cannot be named from outside its own class", class.binary_name())),
        };
        identifier(&spelled).map(|()| spelled)
    }

    pub fn parameters(&mut self, class: &Class, method: &Method, depth: usize) -> Result<Vec<Recipe>, String> {
        class.parameters(method).iter().map(|parameter| self.parameter(parameter, depth)).collect()
    }

    fn parameter(&mut self, parameter: &Parameter, depth: usize) -> Result<Recipe, String> {
        let recipe = self.recipe(&parameter.ty, depth)?;
        if Storage::of(&parameter.ty.descriptor) != Storage::Ref {
            return Ok(recipe);
        }
        if !(parameter.nullable || self.all_nullable && depth == 0) {
            self.assumptions.insert(Assumption::NonNullParameters);
            return Ok(recipe);
        }
        let ty = recipe.ty.clone();
        Ok(Recipe { how: How::OneOf(vec![recipe, form(&ty, "null".into(), Vec::new())]), ty })
    }

    pub fn recipe(&mut self, ty: &Type, depth: usize) -> Result<Recipe, String> {
        let descriptor = if ty.descriptor.is_empty() { Storage::Ref.descriptor() } else { &ty.descriptor };
        let (name, spelled) = (descriptor::class_name(descriptor), self.spell(descriptor)?);
        self.objects += usize::from(Storage::of(descriptor) == Storage::Ref && name != "java/lang/String");
        if self.objects > 1 {
            self.assumptions
                .insert(Assumption::Built("no array or object is passed twice, or shared between arguments".into()));
        }
        let how = match (Storage::of(descriptor), Storage::of_box(name)) {
            (Storage::Ref, _) if name == "java/lang/String" => How::Input(InputType::String),
            (Storage::Ref, None) => match descriptor.strip_prefix('[') {
                Some(element) => {
                    How::Array(Box::new(self.recipe(&Type { descriptor: element.into(), ..ty.clone() }, depth)?))
                }
                None => return self.object(self.program.class(self.class(name)?.id), ty, spelled, depth),
            },
            (Storage::Ref, Some(held)) => {
                How::Form(format!("{spelled}.valueOf(#)"), vec![self.recipe(&Type::of(held.descriptor()), depth)?])
            }
            (primitive, _) => How::Input(InputType::Primitive(primitive)),
        };
        Ok(Recipe { ty: spelled, how })
    }

    fn object(&mut self, class: &Class, ty: &Type, spelled: String, depth: usize) -> Result<Recipe, String> {
        let mut ways = Vec::new();
        let rows: Vec<_> = LIBRARY.iter().filter(|row| row.0 == class.name).collect();
        if class.flags.has(Flags::ENUM) {
            for constant in class.fields.iter().filter(|field| field.flags.has(Flags::ENUM)) {
                identifier(&constant.name)?;
                ways.push(form(&spelled, format!("{spelled}.{}", constant.name), Vec::new()));
            }
        } else if depth > DEEPEST {
            return Err(format!("values of {spelled} nest too deeply"));
        } else if class.is_interface() && self.stubs.iter().any(|stub| covers(stub, &class.binary_name())) {
            ways.push(self.stub(class, &spelled, depth)?);
        } else if rows.is_empty() {
            ways = self.constructed(class, &spelled, depth);
            self.assumptions.insert(Assumption::Built(format!(
                "each {spelled} is as its public constructors or factories leave it"
            )));
        } else {
            for (_, expression, parts) in &rows {
                let parts = parts.iter().map(|part| self.recipe(&part_type(part, ty), depth + 1));
                ways.push(form(&spelled, expression.to_string(), parts.collect::<Result<_, _>>()?));
            }
            let shown = |way: &Recipe| match &way.how {
                How::Form(text, parts) => parts.iter().fold(text.clone(), |text, part| text.replacen('#', &part.ty, 1)),
                _ => String::new(),
            };
            let shown: Vec<_> = ways.iter().map(shown).collect();
            self.assumptions.insert(Assumption::Built(format!("each {spelled} is of the form {}", shown.join(" or "))));
        }
        match ways.len() {
            0 if class.is_interface() => {
                Err(format!("nothing implements {spelled}; --stub {} would", class.binary_name()))
            }
            0 => Err(format!("{spelled} has no public constructor whose arguments can be built")),
            1 => Ok(ways.remove(0)),
            _ => Ok(Recipe { ty: spelled, how: How::OneOf(ways) }),
        }
    }

    /// By the constructors of a class, or else its factories; an abstract one by the program's subclasses.
    fn constructed(&mut self, class: &Class, spelled: &str, depth: usize) -> Vec<Recipe> {
        let program = self.program;
        if class.flags.has(Flags::ABSTRACT) {
            let concrete = program.subtypes(class.id).flatten().filter(|it| !it.flags.has(Flags::ABSTRACT));
            let made =
                concrete.filter_map(|it| self.recipe(&Type::of(&descriptor::of_class(&it.name)), depth + 1).ok());
            return made.map(|recipe| form(spelled, "#".into(), vec![recipe])).take(2 * MOST_WAYS).collect();
        }
        let own = descriptor::of_class(&class.name);
        let is_inner = class.nesting().is_some_and(|nest| !nest.flags.has(Flags::STATIC));
        for constructors in [true, false] {
            let is_way = |method: &&Method| match constructors {
                true => method.name == "<init>",
                false => {
                    method.is_static() && method.signature().result == Some(&own) && identifier(&method.name).is_ok()
                }
            };
            // One that takes its own class could only copy what the others make.
            let usable = |method: &&Method| {
                self.is_visible(class, method.flags)
                    && !method.flags.has(Flags::SYNTHETIC)
                    && !method.signature().parameters.contains(&&*own)
            };
            let mut methods: Vec<_> = class.methods.iter().filter(is_way).filter(usable).collect();
            methods.sort_by_key(|method| method.descriptor.matches(';').count());
            let way = |method: &Method| {
                let parts = self.parameters(class, method, depth + 1).ok()?;
                let holes = |count: usize| vec!["#"; count].join(", ");
                let expression = match (constructors, is_inner) {
                    (true, true) => format!("(#).new {}({})", class.simple_name(), holes(parts.len().checked_sub(1)?)),
                    (true, false) => format!("new {spelled}({})", holes(parts.len())),
                    (false, _) => format!("{spelled}.{}({})", method.name, holes(parts.len())),
                };
                Some(form(spelled, expression, parts))
            };
            let ways: Vec<_> = methods.into_iter().filter_map(way).take(MOST_WAYS).collect();
            if !ways.is_empty() {
                return ways;
            }
        }
        Vec::new()
    }

    fn stub(&mut self, interface: &Class, spelled: &str, depth: usize) -> Result<Recipe, String> {
        let program = self.program;
        let declared = interface.supertypes.iter().flat_map(|&id| &program.class(id).methods);
        let (mut methods, mut seen) = (Vec::new(), BTreeSet::new());
        for method in declared.filter_map(|method| program.find_method(interface.id, &method.name, &method.descriptor))
        {
            let signature = method.signature();
            if !method.flags.has(Flags::ABSTRACT) || !seen.insert((&method.name, signature.parameters.clone())) {
                continue;
            }
            identifier(&method.name)?;
            let parameters =
                signature.parameters.iter().zip(0..).map(|(ty, index)| Ok(format!("{} p{index}", self.spell(ty)?)));
            let parameters = parameters.collect::<Result<Vec<_>, String>>()?.join(", ");
            let result = signature.result.map(|ty| self.recipe(&Type::of(ty), depth + 1)).transpose()?;
            let returns = result.as_ref().map_or("void", |result| &result.ty);
            methods.push((format!("public {returns} {}({parameters})", method.name), result));
        }
        self.assumptions.insert(Assumption::StubbedInterface(spelled.into()));
        Ok(Recipe { ty: spelled.into(), how: How::Stub(methods) })
    }
}

/// Whether a `--stub` pattern names a class or a method; a class stands for its methods.
pub fn covers(pattern: &str, name: &str) -> bool {
    let class = pattern.strip_suffix(".*").unwrap_or(pattern);
    wildcard(class)(name) || wildcard(&format!("{class}.*"))(name)
}

fn form(ty: &str, expression: String, parts: Vec<Recipe>) -> Recipe {
    Recipe { ty: ty.into(), how: How::Form(expression, parts) }
}

fn part_type(part: &str, whole: &Type) -> Type {
    let element = part.trim_start_matches('[');
    let Ok(index) = element.parse::<usize>() else { return Type { descriptor: part.into(), ..whole.clone() } };
    let argument = whole.arguments.get(index).filter(|argument| !argument.descriptor.is_empty());
    let argument = argument.cloned().unwrap_or_else(|| Type::of(Storage::Ref.descriptor()));
    Type { descriptor: part.replace(element, &argument.descriptor), ..argument }
}

/// A class file may name things with text that would be code in Java source.
pub fn identifier(name: &str) -> Result<(), String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '.'));
    if is_plain { Ok(()) } else { Err(format!("{name:?} is not a name in Java")) }
}
