//! Generic types, from `Signature` attributes (JVMS 4.7.9.1). Without a usable signature a type is its erasure.

use super::{Attribute, Class, ClassId, Field, Method, Program, Shape, descriptor};

/// Type arguments nest no deeper than this in any real class.
const DEEPEST: usize = 32;

/// A type as source code has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A primitive type, or a class with its type arguments; none if it is raw.
    Class(ClassId, Vec<Type>),
    Array(Box<Type>),
    Variable(String),
    /// With its upper bound, if it has one.
    Wildcard(Option<Box<Type>>),
    /// A wildcard with a lower bound.
    Super(Box<Type>),
}

#[derive(Clone, Debug)]
pub struct TypeVariable {
    pub name: String,
    pub bounds: Vec<Type>,
}

pub struct MethodType {
    pub variables: Vec<TypeVariable>,
    /// One for each parameter of the descriptor.
    pub parameters: Vec<Type>,
    /// `None` for `void`.
    pub result: Option<Type>,
}

/// What type variables stand for. Of two with one name, the later hides the earlier.
pub type Bindings = Vec<(String, Type)>;

impl Type {
    pub fn raw(class: ClassId) -> Self {
        Self::Class(class, Vec::new())
    }

    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Class(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// Whether `test` holds for this type or one inside it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner) | Self::Wildcard(Some(inner)) | Self::Super(inner) => inner.contains(test),
                _ => self.arguments().iter().any(|argument| argument.contains(test)),
            }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Self {
        match self {
            Self::Class(class, arguments) => {
                Self::Class(*class, arguments.iter().map(|argument| argument.substitute(bindings)).collect())
            }
            Self::Array(element) => Self::Array(element.substitute(bindings).into()),
            Self::Variable(name) => bindings.iter().rfind(|bound| bound.0 == *name).map_or(self, |it| &it.1).clone(),
            Self::Super(bound) => Self::Super(bound.substitute(bindings).into()),
            Self::Wildcard(bound) => Self::Wildcard(bound.as_ref().map(|bound| bound.substitute(bindings).into())),
        }
    }
}

impl Program {
    pub fn raw_type(&self, class: ClassId) -> Type {
        match self.class(class).shape {
            Shape::Array { element, .. } => Type::Array(self.raw_type(element).into()),
            _ => Type::raw(class),
        }
    }

    /// `None` for a type variable or a wildcard, and arrays of those.
    pub fn erasure(&self, ty: &Type) -> Option<ClassId> {
        match ty {
            Type::Class(class, _) => Some(*class),
            Type::Array(element) => self.array_of(self.erasure(element)?).ok(),
            Type::Variable(_) | Type::Wildcard(_) | Type::Super(_) => None,
        }
    }

    pub fn type_variables(&self, class: ClassId) -> Vec<TypeVariable> {
        let class = self.class(class);
        self.read_signature(class, &class.file.attributes, |parser| parser.variables()).unwrap_or_default()
    }

    /// A class with its own type variables as arguments.
    pub fn declared_type(&self, class: ClassId) -> Type {
        Type::Class(class, self.type_variables(class).into_iter().map(|it| Type::Variable(it.name)).collect())
    }

    /// `None` if its class is missing.
    pub fn field_type(&self, field: &Field) -> Option<Type> {
        let generic = self.read_signature(self.class(field.id.class), &field.attributes, |parser| parser.ty(0));
        generic.or_else(|| self.described_type(&field.descriptor))
    }

    /// `None` if a class that its descriptor names is missing.
    pub fn method_type(&self, method: &Method) -> Option<MethodType> {
        let erased = method.signature();
        let mut parameters: Vec<_> =
            erased.parameters.iter().map(|it| self.described_type(it)).collect::<Option<_>>()?;
        let result = match erased.result {
            Some(result) => Some(self.described_type(result)?),
            None => None,
        };
        let generic = self.read_signature(self.class(method.id.class), &method.attributes, |parser| parser.method());
        let Some(generic) = generic.filter(|generic| generic.parameters.len() <= parameters.len()) else {
            return Some(MethodType { variables: Vec::new(), parameters, result });
        };
        // A signature leaves out the parameters that the compiler adds in front.
        parameters.truncate(parameters.len() - generic.parameters.len());
        parameters.extend(generic.parameters);
        Some(MethodType { parameters, ..generic })
    }

    /// A type as the given class or interface above it, such as `ArrayList<String>` as `Iterable<String>`.
    pub fn as_supertype(&self, ty: &Type, parent: ClassId) -> Option<Type> {
        let Type::Class(id, _) = ty else { return None };
        if *id == parent {
            return Some(ty.clone());
        }
        let class = self.class(*id);
        let declared = self.read_signature(class, &class.file.attributes, |parser| {
            parser.variables()?;
            parser.types_until(str::is_empty, 0)
        });
        let raw = || class.superclass.iter().chain(&class.interfaces).map(|&id| Type::raw(id)).collect();
        let leads_there = |above: &Type| {
            self.erasure(above).is_some_and(|it| it != *id && self.is_subtype(*id, it) && self.is_subtype(it, parent))
        };
        let above = declared.unwrap_or_else(raw).into_iter().find(leads_there)?;
        self.as_supertype(&above.substitute(&self.bindings(ty, *id)), parent)
    }

    /// What the type variables of `owner` stand for in a type at or below it.
    pub fn bindings(&self, ty: &Type, owner: ClassId) -> Bindings {
        let Some(Type::Class(_, arguments)) = self.as_supertype(ty, owner) else { return Bindings::new() };
        self.type_variables(owner).into_iter().map(|variable| variable.name).zip(arguments).collect()
    }

    fn described_type(&self, descriptor: &str) -> Option<Type> {
        self.load(descriptor::class_name(descriptor)).ok().map(|class| self.raw_type(class))
    }

    fn read_signature<T>(
        &self,
        class: &Class,
        attributes: &[Attribute],
        read: impl FnOnce(&mut Parser) -> Option<T>,
    ) -> Option<T> {
        let text = class.file.name(class.file.attribute_in(attributes, "Signature")?.u16().ok()?).ok()?;
        read(&mut Parser { program: self, rest: &text })
    }
}

struct Parser<'a> {
    program: &'a Program,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn skip(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self, ends: &[char]) -> Option<&'a str> {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find(ends)?);
        Some(name)
    }

    fn variables(&mut self) -> Option<Vec<TypeVariable>> {
        let mut variables = Vec::new();
        if self.skip('<') {
            while !self.skip('>') {
                let (name, mut bounds) = (self.name(&[':'])?.into(), Vec::new());
                while self.skip(':') {
                    if !self.rest.starts_with(':') {
                        bounds.push(self.ty(0)?);
                    }
                }
                variables.push(TypeVariable { name, bounds });
            }
        }
        Some(variables)
    }

    fn method(&mut self) -> Option<MethodType> {
        let variables = self.variables()?;
        self.skip('(');
        let parameters = self.types_until(|rest| rest.starts_with(')'), 0)?;
        self.skip(')');
        let result = if self.skip('V') { None } else { Some(self.ty(0)?) };
        Some(MethodType { variables, parameters, result })
    }

    fn types_until(&mut self, ends: fn(&str) -> bool, depth: usize) -> Option<Vec<Type>> {
        let mut types = Vec::new();
        while !ends(self.rest) {
            types.push(self.ty(depth)?);
        }
        Some(types)
    }

    fn ty(&mut self, depth: usize) -> Option<Type> {
        let first;
        (first, self.rest) = self.rest.split_at_checked(1).filter(|_| depth < DEEPEST)?;
        match first {
            "+" => Some(Type::Wildcard(Some(self.ty(depth + 1)?.into()))),
            "-" => Some(Type::Super(self.ty(depth + 1)?.into())),
            "*" => Some(Type::Wildcard(None)),
            "[" => Some(Type::Array(self.ty(depth + 1)?.into())),
            "T" => {
                let name = self.name(&[';'])?;
                self.skip(';').then(|| Type::Variable(name.into()))
            }
            "L" => {
                let (mut name, mut arguments) = (String::new(), Vec::new());
                while !self.skip(';') {
                    name += &self.name(&[';', '<'])?.replace('.', "$");
                    arguments.clear();
                    if self.skip('<') {
                        arguments = self.types_until(|rest| rest.starts_with('>'), depth + 1)?;
                        self.skip('>');
                    }
                }
                Some(Type::Class(self.program.load(&name).ok()?, arguments))
            }
            primitive => self.program.described_type(primitive),
        }
    }
}
