//! Well-behaved implementations of interfaces and abstract classes, as a client might write them.
//!
//! A method answers with any value of its generic result type. One whose contract is the JDK's is passed on to one of
//! the JDK's own implementations, which keeps that contract.

use rustc_hash::FxHashSet;

use super::planner::Purpose;
use super::{Body, MakerId, Override, Planner, Stranger, Template, library};
use crate::entry::api::{is_identifier, is_value};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Insn};
use crate::program::{Class, Flags, Method, Program, Type};

/// Beside other constructors, a protected one that sets no object is for subclasses that set them later, as when
/// they are deserialised.
pub fn leaves_work_to_subclass(program: &Program, constructor: &Method) -> bool {
    let sets_up = |insn: &Insn| match insn {
        Insn::PutField { value, field, .. } => *value != Arg::Null && field.storage == Storage::Ref,
        Insn::Invoke(call) => call.descriptor != "()V",
        _ => false,
    };
    constructor.descriptor == "()V"
        && !constructor.flags.has(Flags::PUBLIC)
        && program.code(constructor).is_ok_and(|code| !code.insns.iter().any(sets_up))
}

impl<'p> Planner<'p> {
    /// The methods that a subclass has to implement.
    pub(super) fn abstract_methods(&self, class: &Class) -> Vec<&'p Method> {
        let mut seen = FxHashSet::default();
        let declared = self.api.supertypes(class.id).into_iter().flat_map(|class| &class.methods);
        let open = declared.filter(|it| it.flags.has(Flags::ABSTRACT) && self.program.select(class.id, it.id).is_err());
        open.filter(|method| seen.insert((&method.name, self.parameter_classes(method, class.id)))).collect()
    }

    /// One for each constructor that a subclass can call.
    pub(super) fn strangers(&mut self, maker: MakerId) -> Vec<Stranger> {
        let (class, ty) = (self.draft(maker).class, self.draft(maker).ty.clone());
        let is_inner = class.nesting().is_some_and(|nest| !nest.flags.has(Flags::STATIC));
        if class.is_sealed() || class.flags.has(Flags::ENUM) || is_inner {
            return Vec::new();
        }
        let (abstracts, mut held) = (self.abstract_methods(class), Vec::new());
        let methods = abstracts.iter().map(|method| self.implement(maker, method, &mut held));
        let Some(methods) = methods.collect::<Option<Vec<_>>>() else { return Vec::new() };
        let is_generic = |method: &Method| self.program.method_type(method).is_none_or(|it| !it.variables.is_empty());
        let can_be_lambda = class.is_interface() && matches!(abstracts[..], [only] if !is_generic(only));

        let mut constructors = Vec::from_iter(class.is_interface().then(|| self.plain_constructor(maker)));
        let mut inherited: Vec<_> =
            class.methods.iter().filter(|it| it.name == "<init>" && self.can_inherit(it)).collect();
        inherited.retain(|constructor| class.file.attribute_in(&constructor.attributes, "Deprecated").is_none());
        if inherited.len() > 1 {
            inherited.retain(|constructor| !leaves_work_to_subclass(self.program, constructor));
        }
        for constructor in inherited {
            constructors.extend(self.call(constructor, Some(&ty)).map(|call| call.0));
        }
        let stranger =
            |constructor| Stranger { constructor, held: held.clone(), methods: methods.clone(), can_be_lambda };
        constructors.into_iter().map(stranger).collect()
    }

    /// All that a `Random` draws comes from `next`.
    pub(super) fn any_random(&mut self, maker: MakerId) -> Option<Stranger> {
        let ty = self.draft(maker).ty.clone();
        let body = Body::Answer(self.library_template(maker, &ty, "#int# >>> (32 - p0)")?);
        let methods =
            vec![Override { name: "next".into(), head: "protected int next(int p0)".into(), parameters: 1, body }];
        let constructor = Template { text: "new java.util.Random(0)".into(), ..self.plain_constructor(maker) };
        Some(Stranger { constructor, held: Vec::new(), methods, can_be_lambda: false })
    }

    fn plain_constructor(&self, maker: MakerId) -> Template {
        let name = &self.plan[maker].name;
        Template { result: Some(name.clone()), ..Template::new(format!("new {name}()"), Vec::new()) }
    }

    fn can_inherit(&self, method: &Method) -> bool {
        self.api.can_call(method) || method.flags.has(Flags::PROTECTED)
    }

    fn implement(&mut self, maker: MakerId, method: &Method, held: &mut Vec<MakerId>) -> Option<Override> {
        let (on, owner) = (self.draft(maker).class.id, self.program.class(method.id.class));
        (self.can_inherit(method) && is_identifier(&method.name)).then_some(())?;
        let classes = self.parameter_classes(method, on)?;
        let declare = |(index, &class)| Some(format!("{} p{index}", self.api.spell(class)?));
        let parameters = classes.iter().enumerate().map(declare).collect::<Option<Vec<_>>>()?.join(", ");
        let result = match self.program.method_type(method)?.result.zip(method.signature().result) {
            Some((declared, erased)) => Some(match self.inherited_class(&declared, owner.id, on) {
                Some(class) => self.api.spell(class)?,
                None => self.api.spell_descriptor(erased)?,
            }),
            None => None,
        };
        let mut head = format!("public {} {}({parameters})", result.as_deref().unwrap_or("void"), method.name);
        let returns = result.as_ref().map_or(String::new(), |result| format!("return ({result}) "));
        let mut hold = |maker| {
            held.extend((!held.contains(&maker)).then_some(maker));
            held.iter().position(|&it| it == maker)
        };
        let body = match (&*method.name, &*method.descriptor, self.keeper_of_contract(maker, method)) {
            ("equals", "(Ljava/lang/Object;)Z", _) => Body::Code("return this == p0;".into(), None),
            ("hashCode", "()I", _) => Body::Code("return 0;".into(), None),
            ("compareTo", ..) if self.api.is_a(on, "java/lang/Comparable") => Body::Code("return 0;".into(), None),
            (name, _, Some(keeper)) => {
                let thrown = owner.thrown(method).into_iter().filter_map(|it| self.api.spell(self.api.class(&it)?.id));
                head.extend(thrown.reduce(|all, one| format!("{all}, {one}")).map(|all| format!(" throws {all}")));
                let arguments: Vec<_> = (0..classes.len()).map(|index| format!("p{index}")).collect();
                Body::Code(format!("{returns}#.{name}({});", arguments.join(", ")), hold(keeper))
            }
            _ if result.is_none() => Body::Code(String::new(), None),
            _ => match self.answer(maker, method) {
                Some(answer) if self.gives_backing_object(method, answer) => Body::Code(returns + "#;", hold(answer)),
                Some(answer) if self.has_steady_strangers && classes.is_empty() => {
                    Body::Code(returns + "#;", hold(answer))
                }
                Some(_) if self.has_steady_strangers => Body::Unanswered,
                Some(answer) => Body::Answer(Template::same(answer)),
                None => Body::Unanswered,
            },
        };
        Some(Override { name: method.name.clone(), head, parameters: classes.len(), body })
    }

    fn answer(&mut self, maker: MakerId, method: &Method) -> Option<MakerId> {
        let (declared, owner) = (self.program.method_type(method)?, self.program.class(method.id.class));
        // Only the caller knows what a variable of the method itself stands for.
        let is_callers = |ty: &Type| declared.variables.iter().any(|it| *ty == Type::Variable(it.name.clone()));
        declared.result.as_ref().filter(|result| !result.contains(&is_callers))?;
        let result = self.instance(method, Some(&self.draft(maker).ty), None)?.result?;
        self.want_or_null(&result, owner.is_nullable(&method.attributes))
    }

    /// A decorator's base class asks its subclass for the object to work on, and counts on getting the same one.
    fn gives_backing_object(&self, method: &Method, answer: MakerId) -> bool {
        !method.flags.has(Flags::PUBLIC)
            && method.descriptor.starts_with("()")
            && !is_value(self.draft(answer).class)
            && self.draft(answer).class.is_interface()
    }

    /// The maker of the JDK's most specific type above a stranger that has this method, and a contract for it.
    fn keeper_of_contract(&mut self, maker: MakerId, method: &Method) -> Option<MakerId> {
        let (class, ty) = (self.draft(maker).class, self.draft(maker).ty.clone());
        // A clock may show any time whenever it is asked.
        (method.descriptor != "()Ljava/time/Instant;").then_some(())?;
        let arity = method.signature().parameters.len();
        let declares = |above: &&Class| {
            let mut methods = above.supertypes.iter().flat_map(|&it| &self.program.class(it).methods);
            methods.any(|it| {
                it.name == method.name && it.flags.has(Flags::ABSTRACT) && it.signature().parameters.len() == arity
            })
        };
        let keeper = self.api.supertypes(class.id).into_iter().filter(|it| library::has_ways(it)).find(declares)?;
        self.want(&self.program.as_supertype(&ty, keeper.id)?, Purpose::Value)
    }
}
