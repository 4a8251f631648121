//! Calls and field accesses as Java that compiles. Types are raw, and there is a cast where overloads need one.

use super::planner::Purpose;
use super::types::Instance;
use super::{MakerId, Member, Operand, Planner, Template};
use crate::entry::api::is_identifier;
use crate::program::{ClassId, Field, Flags, Method, Type};

const VARARGS: u16 = 0x80;

impl Planner<'_> {
    /// A call whose receiver, if it needs one, is made for it. With `wanted`, its result is of that type.
    pub(super) fn call(&mut self, method: &Method, wanted: Option<&Type>) -> Option<(Template, Instance)> {
        let instance = self.instance(method, None, wanted)?;
        let needs_receiver = !method.is_static() && method.name != "<init>";
        let receiver = match needs_receiver {
            true => Some(self.want(&instance.owner, Purpose::Value)?),
            false => None,
        };
        let arguments = self.arguments(method, &instance)?;
        Some((self.invocation(method, receiver, arguments)?, instance))
    }

    /// A call on the value that a step of `maker` changes.
    pub(super) fn call_on(&mut self, maker: MakerId, method: &Method) -> Option<(Template, Instance)> {
        let instance = self.instance(method, Some(&self.draft(maker).ty), None)?;
        let arguments = self.arguments(method, &instance)?;
        let mut template = self.invocation(method, Some(maker), arguments)?;
        template.operands[0].maker = None;
        Some((template, instance))
    }

    pub(super) fn arguments(&mut self, method: &Method, instance: &Instance) -> Option<Vec<MakerId>> {
        let nullable = self.program.class(method.id.class).nullable_parameters(method);
        instance.parameters.iter().zip(nullable).map(|(ty, is_nullable)| self.want_or_null(ty, is_nullable)).collect()
    }

    pub(super) fn invocation(
        &self,
        method: &Method,
        receiver: Option<MakerId>,
        arguments: Vec<MakerId>,
    ) -> Option<Template> {
        let class = self.program.class(method.id.class);
        let on = receiver.map_or(class.id, |receiver| self.draft(receiver).class.id);
        let is_overloaded = self.is_overloaded(method, on);
        let mut operands = Vec::from_iter(receiver.map(|receiver| self.exactly(receiver)));
        for (maker, ty) in arguments.into_iter().zip(self.parameter_classes(method, on)?) {
            operands.push(Operand { maker: Some(maker), cast: self.api.spell(ty).filter(|_| is_overloaded) });
        }
        let holes = |skipped: usize| vec!["#"; operands.len() - skipped].join(", ");
        let is_inner = class.nesting().is_some_and(|nest| !nest.flags.has(Flags::STATIC)) && !operands.is_empty();
        let text = match (&*method.name, receiver) {
            ("<init>", _) if is_inner => format!("#.new {}({})", class.simple_name(), holes(1)),
            ("<init>", _) => format!("new {}({})", self.api.spell(class.id)?, holes(0)),
            (name, Some(_)) => format!("#.{name}({})", holes(1)),
            (name, None) => format!("{}.{name}({})", self.api.spell(class.id)?, holes(0)),
        };
        let result = match &*method.name {
            "<init>" => self.api.spell(class.id),
            _ => self.program.method_type(method)?.result.and_then(|result| self.plain_name(&result)),
        };
        let throws = class.thrown(method).into_iter().filter_map(|name| self.api.spell(self.api.class(&name)?.id));
        Some(Template { text, operands, result, member: Some(Member::Method(method.id)), throws: throws.collect() })
    }

    pub(super) fn exactly(&self, maker: MakerId) -> Operand {
        Operand { maker: Some(maker), cast: Some(self.plan[maker].name.clone()) }
    }

    /// The value that a step of `maker` changes.
    pub(super) fn changed(&self, maker: MakerId) -> Operand {
        Operand { maker: None, ..self.exactly(maker) }
    }

    /// The name of a type that has no type arguments.
    fn plain_name(&self, ty: &Type) -> Option<String> {
        let is_generic = ty.contains(&|it| !it.arguments().is_empty());
        self.api.spell(self.program.erasure(ty).filter(|_| !is_generic)?)
    }

    /// The type that javac gives a member's `declared` type on a raw or non-generic class, if it is not the erasure.
    pub(super) fn inherited_class(&self, declared: &Type, owner: ClassId, on: ClassId) -> Option<ClassId> {
        let is_raw = !self.program.type_variables(on).is_empty();
        self.program.erasure(&declared.substitute(&self.program.bindings(&Type::raw(on), owner))).filter(|_| !is_raw)
    }

    pub(super) fn parameter_classes(&self, method: &Method, on: ClassId) -> Option<Vec<ClassId>> {
        let class = |(declared, erased): (&Type, &str)| {
            let erased = || self.program.load(crate::program::descriptor::class_name(erased)).ok();
            self.inherited_class(declared, method.id.class, on).or_else(erased)
        };
        self.program.method_type(method)?.parameters.iter().zip(method.signature().parameters).map(class).collect()
    }

    fn is_overloaded(&self, method: &Method, on: ClassId) -> bool {
        let parameters = method.signature().parameters;
        let competes = |other: &Method| {
            other.name == method.name && !other.flags.has(Flags::SYNTHETIC) && {
                let others = other.signature().parameters;
                others != parameters && (others.len() == parameters.len() || other.flags.has(VARARGS))
            }
        };
        let inherits = |class: &&ClassId| method.name != "<init>" || **class == on;
        let classes = self.program.class(on).supertypes.iter().filter(inherits);
        classes.flat_map(|&class| &self.program.class(class).methods).any(competes)
    }

    /// A field of the value that a step of `maker` changes, or a static one, with its type.
    pub(super) fn field(&self, maker: Option<MakerId>, field: &Field) -> Option<(Template, Type)> {
        let declared = self.program.field_type(field).filter(|_| is_identifier(&field.name))?;
        let (text, ty) = match maker {
            Some(maker) => {
                let bindings = self.program.bindings(&self.draft(maker).ty, field.id.class);
                (format!("#.{}", field.name), declared.substitute(&bindings))
            }
            None => (format!("{}.{}", self.api.spell(field.id.class)?, field.name), declared.clone()),
        };
        let template = Template::new(text, maker.iter().map(|&maker| self.changed(maker)).collect());
        Some((Template { result: self.plain_name(&declared), member: Some(Member::Field(field.id)), ..template }, ty))
    }

    /// A statement that gives a field any value, by reflection if the client has no access to it.
    pub(super) fn assignment(&mut self, maker: Option<MakerId>, field: &Field) -> Option<Template> {
        let (class, (mut template, ty)) = (self.program.class(field.id.class), self.field(maker, field)?);
        template.operands.push(Operand::of(self.want_or_null(&ty, class.is_nullable(&field.attributes))?));
        template.text = match self.api.can_use(field) {
            true => template.text + " = #;",
            false => format!(
                "{{ java.lang.reflect.Field field = {}.class.getDeclaredField(\"{}\"); \
                 field.setAccessible(true); field.set(#, #); }}",
                self.api.spell(class.id)?,
                field.name
            ),
        };
        Some(Template { throws: vec!["ReflectiveOperationException".into()], ..template })
    }
}

impl Template {
    pub(super) fn into_statement(self) -> Self {
        Self { text: self.text + ";", ..self }
    }
}
