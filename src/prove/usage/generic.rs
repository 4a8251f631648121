//! Generic types with their variables resolved. A variable that nothing binds stands for its bound.

use crate::program::{ClassId, Field, Method, Program, Type, TypeVariable, descriptor};

/// Type arguments that nest deeper are left out, so that a type that grows with each step stops growing.
const DEEPEST: usize = 3;

/// The type of the values that can be read from somewhere: `? extends T` is `T`, and `? super T` is `Object`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Generic {
    pub class: ClassId,
    /// Of the class, or of an array's innermost elements. Empty for a raw type.
    pub arguments: Vec<Generic>,
}

impl Generic {
    pub fn raw(class: ClassId) -> Self {
        Self { class, arguments: Vec::new() }
    }

    /// This type as one above it: `ArrayList<String>` as `Iterable<String>`. Raw if it is none.
    pub fn as_supertype(&self, program: &Program, parent: ClassId) -> Self {
        if self.class == parent {
            return self.clone();
        }
        let above = program.as_supertype(&program.declared_type(self.class), parent);
        above.and_then(|above| Scope::inside(program, self).resolve(&above, DEEPEST)).unwrap_or(Self::raw(parent))
    }

    /// The declared type of a field, as it is in `owner`. Like the others, `None` if a class is missing.
    pub fn of_field(program: &Program, field: &Field, owner: Option<&Self>) -> Option<Self> {
        Scope::of_member(program, field.id.class, owner).within(&field.descriptor, &program.field_type(field)?)
    }

    /// The declared type of a method's result, when it is called on `receiver`.
    pub fn of_result(program: &Program, method: &Method, receiver: Option<&Self>) -> Option<Self> {
        let (declared, mut scope) =
            (program.method_type(method)?, Scope::of_member(program, method.id.class, receiver));
        scope.declare(&declared.variables);
        scope.within(method.signature().result?, &declared.result?)
    }

    /// The declared type of a parameter, not counting the receiver.
    pub fn of_parameter(program: &Program, method: &Method, index: usize) -> Option<Self> {
        let (declared, mut scope) = (program.method_type(method)?, Scope::of_member(program, method.id.class, None));
        scope.declare(&declared.variables);
        scope.within(method.signature().parameters[index], &declared.parameters[index])
    }

    fn truncated(&self, depth: usize) -> Self {
        let kept = self.arguments.iter().filter(|_| depth > 0);
        Self { class: self.class, arguments: kept.map(|argument| argument.truncated(depth - 1)).collect() }
    }
}

/// What the type variables at some place stand for.
struct Scope<'p> {
    program: &'p Program,
    variables: Vec<(String, Generic)>,
}

impl<'p> Scope<'p> {
    fn inside(program: &'p Program, ty: &Generic) -> Self {
        let mut scope = Self { program, variables: Vec::new() };
        scope.declare(&program.type_variables(ty.class));
        if scope.variables.len() == ty.arguments.len() {
            for ((_, bound), argument) in scope.variables.iter_mut().zip(&ty.arguments) {
                if program.is_subtype(argument.class, bound.class) {
                    *bound = argument.clone();
                }
            }
        }
        scope
    }

    fn of_member(program: &'p Program, class: ClassId, instance: Option<&Generic>) -> Self {
        Self::inside(program, &instance.map_or(Generic::raw(class), |instance| instance.as_supertype(program, class)))
    }

    fn object(&self) -> Option<Generic> {
        self.program.load("java/lang/Object").ok().map(Generic::raw)
    }

    /// Each variable stands for its first bound other than `Object`.
    fn declare(&mut self, variables: &[TypeVariable]) {
        for variable in variables {
            let mut bounds = variable.bounds.iter().map(|bound| self.resolve(bound, DEEPEST));
            let bound = bounds.find(|bound| *bound != self.object()).flatten().or_else(|| self.object());
            self.variables.extend(bound.map(|bound| (variable.name.clone(), bound)));
        }
    }

    fn resolve(&self, ty: &Type, depth: usize) -> Option<Generic> {
        match ty {
            Type::Class(class, arguments) => {
                let arguments =
                    arguments.iter().filter(|_| depth > 0).map(|argument| self.resolve(argument, depth - 1));
                Some(Generic { class: *class, arguments: arguments.collect::<Option<_>>()? })
            }
            Type::Array(element) => {
                let element = self.resolve(element, depth)?;
                Some(Generic { class: self.program.array_of(element.class).ok()?, ..element })
            }
            Type::Variable(name) => {
                let known = self.variables.iter().rfind(|variable| variable.0 == *name);
                known.map(|variable| variable.1.truncated(depth)).or_else(|| self.object())
            }
            Type::Wildcard(Some(bound)) => self.resolve(bound, depth),
            Type::Wildcard(None) | Type::Super(_) => self.object(),
        }
    }

    /// The type that a signature gives, unless the descriptor says more.
    fn within(&self, descriptor: &str, ty: &Type) -> Option<Generic> {
        let erased = self.program.load(descriptor::class_name(descriptor)).ok()?;
        let generic = self.resolve(ty, DEEPEST).filter(|generic| self.program.is_subtype(generic.class, erased));
        Some(generic.unwrap_or(Generic::raw(erased)))
    }
}
