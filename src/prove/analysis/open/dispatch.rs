//! Calls in the open world. A virtual call on an input stands for every implementation that may receive it.

use super::inputs::Provenance;
use super::strangers;
use crate::intent;
use crate::job::Assumption;
use crate::program::{ClassId, Flags, Method, MethodId};
use crate::prove::analysis::analyser::{Analyser, Exits, Note, Step};
use crate::prove::analysis::domain::{AbstractState, Object, Target, Value};
use crate::prove::analysis::library;
use crate::prove::analysis::sites::Origin;
use crate::prove::usage::{Container, Generic, MOST_CHECKED, is_virtual};

/// With more implementations than this, a call proves each apart instead of entering it.
const MOST_ENTERED: usize = 4;
/// The JDK's streams that wrap no other, and so are as well behaved as a client's.
const IN_MEMORY: [&str; 3] = ["java/io/StringWriter", "java/io/CharArrayWriter", "java/io/ByteArrayInputStream"];
/// The methods that a summary's view or iterator inherits from the JDK, and that do what the real one's do.
const SOUNDLY_INHERITED: &str = "isEmpty containsAll toArray toString forEach forEachRemaining removeIf retainAll";
/// How often a summary, such as a stage of a stream, may be on the stack.
const MOST_REENTRIES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Callee {
    Method(MethodId),
    /// A client's implementation.
    Stranger,
    /// Whatever keeps the JDK's contract for the method.
    Contract,
    /// One of the JDK's self-contained methods, or whatever else behaves like it.
    SelfContained,
    /// A method of an exception of the JVM's.
    OfRaised,
}

impl<'p> Analyser<'p> {
    /// Takes over a call that the open world treats in its own way, or else gives the state back.
    pub fn intercept(
        &mut self,
        mut state: AbstractState,
        callee: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step<Option<AbstractState>> {
        let (class, method) = (self.program.class(callee.class), self.program.method(callee));
        if !self.is_surveying()
            && !self.precision.careful_loops
            && self.notes.iter().any(|it| matches!(it, Note::Violation(..)))
        {
            return Ok(None);
        }
        let entries = self.stack.iter().filter(|frame| frame.method == callee).count();
        if callee.class.is_user() {
            if class.flags.has(Flags::ENUM) && method.is_static() && method.name == "values" && arguments.is_empty() {
                let values = self.enum_values(&mut state, class.id)?;
                exits.give(state, values);
            } else if intent::is_enum_lookup(self.program, method) {
                self.enum_value_of(state, class.id, &arguments[0], exits)?;
            } else if entries > 0 {
                self.call_apart(state, &[(callee, None)], arguments, exits)?;
            } else {
                return Ok(Some(state));
            }
            return Ok(None);
        }
        if class.name == super::primitives::CLASS && !method.has_code() {
            return self.primitive(state, method, arguments, exits).map(|()| None);
        }
        if entries > 0 {
            if entries >= MOST_REENTRIES {
                return self.decline(format_args!("{} is recursive", self.program.describe(callee)));
            }
            let frame = &self.stack[self.stack.len() - 1];
            let context = self.sites.enter(frame.context, frame.pc, callee);
            let mut own = self.enter(state, callee, context, arguments)?;
            exits.returned.append(&mut own.returned);
            exits.thrown.append(&mut own.thrown);
            return Ok(None);
        }
        let receivers =
            arguments.first().filter(|_| !method.is_static()).and_then(|it| state.target(it)).unwrap_or_default();
        if method.name == "getClass"
            && receivers.objects.iter().any(|&it| self.is_stand_in(it) || self.is_of_summary(it))
        {
            return self.decline("the class of a summarised object is unclear");
        }
        if method.name == "getClass" && receivers.objects.iter().any(|it| it.is_foreign()) {
            let mirror = self.class_of_input(&mut state, &arguments[0])?;
            exits.give(state, mirror);
            return Ok(None);
        }
        let is_own = |&object: &Object| self.sites.of(object).class.is_user();
        if self.is_self_contained(method) && !receivers.objects.iter().any(is_own) {
            return self.call_self_contained(state, method, arguments, exits).map(|()| None);
        }
        if method.name == "clone"
            && class.superclass.is_none()
            && receivers.objects.iter().all(is_own)
            && receivers.objects.iter().any(|it| it.is_foreign())
        {
            return self.clone_input(state, &arguments[0], exits).map(|()| None);
        }
        if method.is_static() || method.name == "<init>" && receivers.objects.iter().any(|&it| self.is_container(it)) {
            if let Some(summary) = self.summary_for(callee.class, method) {
                return self.call(state, summary, arguments, exits).map(|()| None);
            }
            if !method.is_static() {
                return self.decline(format_args!("{}{} has no summary", class.binary_name(), method.descriptor));
            }
        }
        if library::is_opaque(&class.name)
            && let Some(summary) = self.summary_for(callee.class, method)
        {
            return self.call(state, summary, arguments, exits).map(|()| None);
        }
        self.copy_input_array(state, method, arguments, exits)
    }

    pub fn dispatch_openly(
        &mut self,
        mut state: AbstractState,
        resolved: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let mut groups: Vec<(Callee, Target)> = Vec::new();
        for object in self.target(&state, &arguments[0])?.objects {
            for (callee, receivers) in self.callees(&mut state, object, self.program.method(resolved))? {
                self.tick()?;
                match groups.iter_mut().find(|group| group.0 == callee) {
                    Some(group) => group.1 = group.1.union(&receivers),
                    None => groups.push((callee, receivers)),
                }
            }
        }
        groups.retain(|group| !group.1.objects.is_empty());
        let own = |group: &(Callee, Target)| matches!(group.0, Callee::Method(method) if method.class.is_user());
        if groups.iter().filter(|group| own(group)).count() > MOST_ENTERED {
            let apart = groups.extract_if(.., |group| own(group)).filter_map(|(callee, receivers)| match callee {
                Callee::Method(method) => Some((method, Some(receivers))),
                _ => None,
            });
            self.call_apart(state.fork(), &apart.collect::<Vec<_>>(), arguments, exits)?;
        }
        for (callee, receivers) in groups {
            let mut state = state.fork();
            if state.retarget(&arguments[0], receivers) {
                match callee {
                    Callee::Method(method) => self.call(state, method, arguments, exits)?,
                    Callee::Stranger => self.call_stranger(state, self.program.method(resolved), arguments, exits)?,
                    Callee::Contract => {
                        self.call_by_contract(state, self.program.method(resolved), arguments, exits)?
                    }
                    Callee::SelfContained => {
                        self.call_self_contained(state, self.program.method(resolved), arguments, exits)?
                    }
                    Callee::OfRaised => self.call_on_raised(state, resolved, arguments, exits)?,
                }
            }
        }
        Ok(())
    }

    /// What a virtual call may run on an object, and what the object then is.
    fn callees(
        &mut self,
        state: &mut AbstractState,
        object: Object,
        resolved: &'p Method,
    ) -> Step<Vec<(Callee, Target)>> {
        let (program, class) = (self.program, self.sites.of(object).class);
        let only = |callee| Ok(vec![(callee, Target::of(object))]);
        if self.sites.of(object).origin == Origin::Raised && resolved.name != "getClass" {
            return only(Callee::OfRaised);
        }
        let is_mirror = program.class(class).name == "java/lang/Class";
        if is_mirror && object.is_foreign() && self.contract(class, resolved).is_some() {
            return only(Callee::Contract);
        }
        if !is_virtual(resolved) || resolved.flags.has(Flags::FINAL) {
            return only(Callee::Method(resolved.id));
        }
        if self.is_instance(object, resolved.id.class) == Some(false) {
            return self.decline("a receiver lacks the method that is called");
        }
        if self.may_be_of_subclass(object) && self.usage().overriders(resolved).is_none_or(|all| all.len() > 1) {
            return self.decline("a constructor calls a method that is overridden");
        }
        if self.provenance(object) == Provenance::Exact || self.is_leaf(class) || self.element(class).is_some() {
            let is_in_memory = object.is_foreign() && IN_MEMORY.contains(&program.class(class).name.as_str());
            match self
                .is_container(object)
                .then_some(())
                .or(is_in_memory.then_some(()))
                .map(|()| self.summarised(class, resolved))
            {
                Some(Some(callee)) => return only(callee),
                Some(None) if !is_in_memory => {
                    return self.decline(format_args!("{} has no summary", program.describe(resolved.id)));
                }
                _ => {}
            }
            let selected = program.select(class, resolved.id)?;
            let is_inherited = self.is_of_summary(object) && !program.class(selected.class).hidden;
            if is_inherited && !SOUNDLY_INHERITED.split(' ').any(|name| name == resolved.name) {
                return self.decline(format_args!("{} has no summary", program.describe(resolved.id)));
            }
            if self.is_open(object) && self.summary(selected).is_none() {
                return self.decline(format_args!("{} may be overridden", program.describe(resolved.id)));
            }
            return only(Callee::Method(selected));
        }
        let bounds = [class].into_iter().chain(self.input_of(object).and_then(|input| input.also));
        let bound =
            bounds.into_iter().find(|&it| program.is_subtype(it, resolved.id.class)).unwrap_or(resolved.id.class);
        // One of the program's interfaces says no more of a method that it only inherits from the JDK.
        let is_jdks = bound.is_user()
            && program.class(bound).is_interface()
            && !resolved.id.class.is_user()
            && self.usage().subtypes(bound).len() > MOST_CHECKED
            && self.summarised(resolved.id.class, resolved).is_some();
        let bound = if is_jdks { resolved.id.class } else { bound };
        let mut callees = Vec::new();
        if bound.is_user() && !program.class(bound).flags.has(Flags::ABSTRACT) {
            self.rely_on(Assumption::NoOtherSubclasses);
        }
        if !bound.is_user() {
            callees.push((self.library_callee(object, bound, resolved)?, Target::of(object)));
        }
        if self.may_override_for_client(bound, resolved) {
            callees.push((Callee::Stranger, Target::of(object)));
        }
        for (callee, class) in self.implementations(object, bound, resolved)? {
            callees.push((callee, self.narrowed_to(state, object, class)?));
        }
        Ok(callees)
    }

    /// Whether a client's implementation of an interface or abstract class may replace a method that has code.
    fn may_override_for_client(&self, bound: ClassId, resolved: &Method) -> bool {
        let (program, class) = (self.program, self.program.class(bound));
        let is_extensible = class.flags.has(Flags::ABSTRACT) && !class.flags.has(Flags::ENUM) && !class.is_sealed();
        let selected = program.select(bound, resolved.id).ok().filter(|method| method.class.is_user());
        let is_replaceable = selected.is_some_and(|method| !program.method(method).flags.has(Flags::FINAL));
        if !is_extensible || !is_replaceable || !self.usage().client_names(class) {
            return false;
        }
        let is_on_itself = self.stack.last().is_some_and(|frame| program.is_subtype(bound, frame.method.class));
        if is_on_itself {
            self.rely_on(Assumption::InheritedMethodsKept);
        }
        !is_on_itself
    }

    fn summarised(&mut self, class: ClassId, method: &Method) -> Option<Callee> {
        self.summary_for(class, method)
            .map(Callee::Method)
            .or_else(|| self.contract(class, method).map(|_| Callee::Contract))
    }

    /// Whether an object may be a sublist that the program has kept, whose every method fails once its list changes.
    fn may_be_stale(&self, object: Object) -> bool {
        let (class, usage) = (self.sites.of(object).class, self.usage());
        let Ok(list) = self.class("java/util/List") else { return true };
        let may_be = self.provenance(object) == Provenance::Unknown
            && self.program.is_subtype(list, class)
            && usage.mentions("subList");
        let is_trusted = may_be && usage.subtypes(list).len() > MOST_CHECKED;
        if is_trusted {
            self.rely_on(Assumption::OwnClassesKeepContracts);
        }
        may_be && !is_trusted
    }

    /// What stands for the JDK's and the clients' implementations of one of the JDK's types.
    fn library_callee(&mut self, object: Object, bound: ClassId, resolved: &Method) -> Step<Callee> {
        let (program, is_given) = (self.program, self.provenance(object) == Provenance::Given);
        if self.may_be_stale(object) {
            return self.decline("a list may be a view of one that has changed since");
        }
        if self.is_self_contained(resolved) {
            self.rely_on(Assumption::WellBehavedImplementations);
            return Ok(Callee::SelfContained);
        }
        let is_entry = is_given && strangers::has_plain_contract(program, resolved);
        if let Some(callee) = self.summarised(bound, resolved).filter(|&callee| callee != Callee::Contract || !is_entry)
        {
            self.rely_on(Assumption::WellBehavedImplementations);
            return Ok(callee);
        }
        let selected = program.select(bound, resolved.id).ok().map(|selected| program.method(selected));
        let is_fixed = |method: &&Method| {
            let owner = program.class(method.id.class);
            method.flags.has(Flags::FINAL)
                || owner.name == "java/lang/Throwable"
                || is_given && (owner.package() == "java/util/function" || owner.name == "java/util/Comparator")
        };
        match selected {
            Some(method)
                if method.id.class == bound
                    && program.class(bound).superclass.is_some()
                    && self.summary(method.id).is_some() =>
            {
                Ok(Callee::Method(method.id))
            }
            _ if strangers::is_of_object(resolved) => Ok(Callee::Stranger),
            Some(method) if is_fixed(&method) => Ok(Callee::Method(method.id)),
            _ if (is_given || !strangers::may_be_lambda(program, resolved))
                && strangers::has_plain_contract(program, resolved) =>
            {
                Ok(Callee::Stranger)
            }
            _ => self.decline(format_args!("{} has no summary", program.describe(resolved.id))),
        }
    }

    /// The program's own classes at or below `bound` that an object may have.
    fn own_classes(&self, object: Object, bound: ClassId) -> Step<Vec<ClassId>> {
        let usage = self.usage();
        if !usage.knows_subtypes(bound) {
            if bound.is_user() {
                return self.decline("the class path is too large to list the subtypes of a dependency");
            }
            self.rely_on(Assumption::OwnClassesKeepContracts);
        }
        let lambdas = if self.program.class(bound).is_interface() { usage.lambdas(bound) } else { Some([].into()) };
        let Some(lambdas) = lambdas else { return self.decline("the program's lambdas cannot be listed") };
        let all = [bound]
            .into_iter()
            .filter(|it| it.is_user())
            .chain(usage.subtypes(bound).iter().chain(lambdas.iter()).copied());
        self.supply.spend(usage.subtypes(bound).len());
        Ok(all.filter(|&class| self.is_instance(object, class) != Some(false)).collect())
    }

    /// What the program's own classes run for a call, each with the most general class that does so.
    fn implementations(
        &mut self,
        object: Object,
        bound: ClassId,
        resolved: &'p Method,
    ) -> Step<Vec<(Callee, ClassId)>> {
        let (program, mut found) = (self.program, Vec::new());
        let classes = self.own_classes(object, bound)?;
        // Every class has the methods of `Object`, so only those count that have their own.
        let is_object = program.class(bound).superclass.is_none();
        let declares = |class: &&ClassId| {
            !is_object || program.class(**class).method(&resolved.name, &resolved.descriptor).is_some()
        };
        let is_checked = |class: &ClassId, everywhere: bool| everywhere || !self.usage().is_dependency(*class);
        let are_few = |everywhere| {
            classes.iter().filter(declares).filter(|it| is_checked(it, everywhere)).count() <= MOST_CHECKED
        };
        let classes: Vec<_> = match bound.is_user() || are_few(true) {
            true => classes,
            false => {
                self.rely_on(Assumption::OwnClassesKeepContracts);
                let are_checked = are_few(false);
                classes.iter().copied().filter(|class| are_checked && is_checked(class, false)).collect()
            }
        };
        for class in classes.into_iter().filter(|&class| self.has_type_arguments_of(object, class)).collect::<Vec<_>>()
        {
            let selected = program.select(class, resolved.id).ok();
            let is_extensible =
                program.class(class).flags.has(Flags::ABSTRACT) && !program.class(class).flags.has(Flags::ENUM);
            let is_objects = selected.is_some_and(|it| program.class(it.class).superclass.is_none());
            let entry = match selected {
                _ if is_objects && !bound.is_user() => continue,
                // What it inherits from one of the summarised classes is as the summary of the JDK's type says.
                Some(method) if !bound.is_user() && Container::of(&program.class(method.class).name).is_some() => {
                    continue;
                }
                Some(method) if method.class.is_user() && program.is_subtype(method.class, bound) => {
                    (Callee::Method(method), method.class)
                }
                Some(method) if !(is_objects && is_extensible) => (Callee::Method(method), class),
                _ if !is_extensible || !bound.is_user() => continue,
                _ => (self.summary_for(class, resolved).map_or(Callee::Stranger, Callee::Method), class),
            };
            if !found.iter().any(|known: &(Callee, ClassId)| known.0 == entry.0 && program.is_subtype(entry.1, known.1))
            {
                found.push(entry);
            }
        }
        Ok(found)
    }

    /// Whether a class may implement the type of a client's object with the same type arguments.
    fn has_type_arguments_of(&self, object: Object, class: ClassId) -> bool {
        let Some(given) = self.given_type(object).filter(|given| !given.arguments.is_empty()) else { return true };
        let own = Generic::raw(class).as_supertype(self.program, given.class);
        own.arguments.iter().zip(&given.arguments).all(|(a, b)| self.may_overlap(a.class, b.class))
    }

    /// Whether an input of one of the JDK's types has only methods that are taken to keep their contracts.
    pub fn is_well_behaved(&self, object: Object) -> bool {
        let (program, class) = (self.program, self.sites.of(object).class);
        if self.provenance(object) == Provenance::Exact || class.is_user() || self.may_be_stale(object) {
            return false;
        }
        // Of `Object` only `toString` is called, and of another type any method.
        let is_object = program.class(class).superclass.is_none();
        let has_code =
            |it: &&ClassId| !is_object || program.class(**it).method("toString", "()Ljava/lang/String;").is_some();
        let own: Vec<_> = self.usage().subtypes(class).iter().filter(has_code).collect();
        let are_many = own.iter().filter(|it| !self.usage().is_dependency(***it)).count() > MOST_CHECKED;
        if are_many {
            self.rely_on(Assumption::OwnClassesKeepContracts);
        }
        self.rely_on(Assumption::WellBehavedImplementations);
        own.is_empty() || are_many
    }
}
