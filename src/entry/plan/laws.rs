//! Plans the objects on which `cupper.Laws` checks `equals`, `hashCode` and an order.

use super::planner::Purpose;
use super::{MakerId, Operand, Planner, Template, Way};
use crate::entry::api::is_concrete;
use crate::program::ir::{Check, Insn};
use crate::program::{Class, Method, Type};

const OBJECT: &str = "java/lang/Object";
const COMPARABLE: &str = "java/lang/Comparable";
const COMPARATOR: &str = "java/util/Comparator";

impl<'p> Planner<'p> {
    /// `must_agree` tells whether a natural order is to be consistent with `equals`.
    pub fn plan_laws(&mut self, class: &'p Class, must_agree: bool) -> Result<(), String> {
        self.has_steady_strangers = true;
        let own = self.want(&self.receiver_type(class), Purpose::Value).filter(|&it| self.can_make(it));
        let own = own.ok_or_else(|| format!("a client has no way to make a {}", class.binary_name()))?;
        self.receiver = Some(own);
        let (call, operands) = match self.seen_as(own, COMPARATOR) {
            Some(comparator) => self.laws_of_comparator(own, &comparator)?,
            None => self.laws_of_objects(class, own, must_agree),
        };
        self.use_makers(operands.iter().copied(), 0);
        self.plan.names = ["comparator", "a", "b", "c"][4 - operands.len()..].iter().map(ToString::to_string).collect();
        let holes = vec!["#"; operands.len()].join(", ");
        self.plan.call =
            Template::new(format!("cupper.Laws.{call}{holes})"), operands.into_iter().map(Operand::of).collect());
        self.complete();
        Ok(())
    }

    fn seen_as(&self, maker: MakerId, interface: &str) -> Option<Type> {
        self.program.as_supertype(&self.draft(maker).ty, self.api.class(interface)?.id)
    }

    /// The JDK's declaration of a method, after noting that it is called.
    fn law_method(&mut self, class: &str, name: &str) -> Option<&'p Method> {
        self.api.class(class)?.methods.iter().find(|it| it.name == name).inspect(|method| self.reach.add_call(method))
    }

    fn laws_of_comparator(&mut self, own: MakerId, comparator: &Type) -> Result<(String, Vec<MakerId>), String> {
        self.law_method(COMPARATOR, "compare");
        let compared = comparator.arguments().first().cloned().or_else(|| self.named_type(OBJECT));
        let compared = compared.and_then(|ty| self.want(&ty, Purpose::Value)).filter(|&it| self.can_make(it));
        let compared = compared.ok_or("a client has no way to make what it compares")?;
        let optional = self.optional(&[compared]);
        Ok(("ofComparator(".into(), vec![own, compared, optional, optional]))
    }

    fn laws_of_objects(&mut self, class: &'p Class, own: MakerId, must_agree: bool) -> (String, Vec<MakerId>) {
        self.law_method(OBJECT, "hashCode");
        let equals = self.law_method(OBJECT, "equals").and_then(|it| self.program.select(class.id, it.id).ok());
        let equals = equals.filter(|it| it.class.is_user()).map(|it| self.program.method(it));
        let mut others = vec![own];
        for related in equals.map(|equals| self.may_equal(class, equals)).unwrap_or_default() {
            let maker = self.want(&self.receiver_type(related), Purpose::Value).filter(|&it| self.can_make(it));
            others.extend(maker.filter(|it| !others.contains(it)));
        }
        let third = self.optional(&others);
        // A string stands for the objects that the class knows nothing of.
        let string = self.named_type("java/lang/String").and_then(|ty| self.want(&ty, Purpose::Value));
        others.extend(string.filter(|it| !others.contains(it) && self.can_make(*it)));
        let operands = vec![own, self.optional(&others), third];

        let compared =
            self.seen_as(own, COMPARABLE).map(|ty| ty.arguments().first().and_then(|it| self.program.erasure(it)));
        let is_ordered = compared.is_some_and(|it| it.is_none_or(|it| self.program.is_subtype(class.id, it)));
        if !is_ordered {
            return ("ofObjects(".into(), operands);
        }
        self.law_method(COMPARABLE, "compareTo");
        let consistent = if must_agree && equals.is_some() { "Consistent" } else { "" };
        (format!("of{consistent}Comparables({}.class, ", self.plan[own].name), operands)
    }

    /// The other classes that an `equals` asks about, and those above it that have an `equals` of their own.
    fn may_equal(&self, class: &'p Class, equals: &Method) -> Vec<&'p Class> {
        let program = self.program;
        let tested = program.code(equals).into_iter().flat_map(|code| &code.insns).filter_map(|insn| match insn {
            Insn::InstanceOf { class, .. } | Insn::Check(Check::Cast(_, class)) => {
                program.resolve_class(equals.id.class, class).ok()
            }
            _ => None,
        });
        let has_equals = |above: &&Class| {
            above.id.is_user() && is_concrete(above) && above.methods.iter().any(|it| it.name == "equals")
        };
        let related = tested.map(|id| program.class(id)).chain(program.lineage(class.id).filter(has_equals));
        related.filter(|other| !program.is_subtype(other.id, class.id) && other.superclass.is_some()).collect()
    }

    /// Makes null, which leaves an object out, or a value of one of these makers.
    fn optional(&mut self, makers: &[MakerId]) -> MakerId {
        let null = Template { result: Some("Object".into()), ..Template::new("null", Vec::new()) };
        let ways = [null].into_iter().chain(makers.iter().map(|&it| Template::same(it))).map(Way::Expression);
        self.any_of(ways.collect())
    }
}
