//! Resolves symbolic references, checks access, selects methods and relates types (JVMS 5.4.3 to 5.4.6, 6.5).

use super::ir::{Call, ClassRef, Dispatch, FieldRef};
use super::{Class, ClassId, Field, FieldId, Flags, LinkError, Linked, Method, MethodId, Program, Shape, bootstrap};

fn incompatible<T>(cause: String) -> Linked<T> {
    Err(Box::new(LinkError::Incompatible(cause)))
}

impl Program {
    /// `from` is the class whose code holds the reference.
    #[inline]
    pub fn resolve_class(&self, from: ClassId, reference: &ClassRef) -> Linked<ClassId> {
        let resolve = || {
            bootstrap::logging::check_back_end(self.class(from), &reference.name)?;
            self.load_visible(from, &reference.name)
        };
        reference.resolved.get_or_init(resolve).clone()
    }

    fn load_visible(&self, from: ClassId, name: &str) -> Linked<ClassId> {
        let class = self.load_from(from, name)?;
        let element = |class: &&Class| match class.shape {
            Shape::Array { element, .. } => Some(self.class(element)),
            _ => None,
        };
        let named = std::iter::successors(Some(self.class(class)), element).last().unwrap_or(self.class(class));
        self.check_access(from, named, Flags(named.flags.0 & Flags::PUBLIC), "").map(|()| class)
    }

    /// Only the program's own code is held to the rules (JVMS 5.4.4). `member` is empty for `owner` itself.
    fn check_access(&self, from: ClassId, owner: &Class, flags: Flags, member: &str) -> Linked<()> {
        let user = self.class(from);
        if flags.has(Flags::PUBLIC) || from == owner.id || !from.is_user() || user.hidden {
            return Ok(());
        }
        let same_package = owner.id.is_user() && user.package() == owner.package();
        let allowed = match flags.has(Flags::PRIVATE) {
            true => same_package && nest_host(user) == nest_host(owner),
            false => same_package || flags.has(Flags::PROTECTED) && self.is_subtype(from, owner.id),
        };
        let name = || format!("{}.{member}", owner.binary_name());
        match allowed {
            true => Ok(()),
            false => incompatible(format!("{} has no access to {}", user.binary_name(), name().trim_end_matches('.'))),
        }
    }

    /// A class may extend only what it can see and what permits it, and may override no final method.
    pub(super) fn check_inheritance(&self, class: &Class) -> Linked<()> {
        for parent in class.superclass.iter().chain(&class.interfaces).map(|&id| self.class(id)) {
            self.check_access(class.id, parent, Flags(parent.flags.0 & Flags::PUBLIC), "")?;
            let permitted = parent.file.attribute("PermittedSubclasses").filter(|_| parent.file.major_version() >= 61);
            let permitted = permitted.and_then(|mut table| table.list(|row| parent.file.class(row.u16()?)).ok());
            if permitted.is_some_and(|names| !names.contains(&class.name)) {
                return incompatible(format!("{} does not permit {}", parent.binary_name(), class.binary_name()));
            }
        }
        let is_virtual = |method: &&Method| !method.flags.has(Flags::PRIVATE | Flags::STATIC);
        for parent in self.lineage(class.id).skip(1) {
            for method in parent.methods.iter().filter(is_virtual).filter(|method| method.flags.has(Flags::FINAL)) {
                if class.method(&method.name, &method.descriptor).filter(is_virtual).is_some()
                    && self.check_access(class.id, parent, method.flags, "").is_ok()
                {
                    let (class, method) = (class.binary_name(), self.describe(method.id));
                    return incompatible(format!("{class} overrides the final method {method}"));
                }
            }
        }
        Ok(())
    }

    /// The field and its slot.
    #[inline]
    pub fn resolve_field(&self, from: ClassId, reference: &FieldRef) -> Linked<(FieldId, u32)> {
        let resolve = || {
            let class = self.load_visible(from, &reference.class)?;
            match self
                .find_field(class, &|field| field.name == reference.name && field.descriptor == reference.descriptor)
            {
                Some(field) if field.is_static() == reference.is_static => {
                    self.check_access(from, self.class(field.id.class), field.flags, &field.name)?;
                    Ok((field.id, field.slot))
                }
                _ => incompatible(format!("{} has no field {}", self.class(class).binary_name(), reference.name)),
            }
        };
        reference.resolved.get_or_init(resolve).clone()
    }

    /// The callee of a static or special call; for a virtual one, the method to [`select`](Self::select) by.
    #[inline]
    pub fn resolve_call(&self, from: ClassId, call: &Call) -> Linked<MethodId> {
        call.resolved.get_or_init(|| self.link_call(from, call)).clone()
    }

    fn link_call(&self, from: ClassId, call: &Call) -> Linked<MethodId> {
        if let Some(site) = call.site {
            return bootstrap::link(self, from, site, call);
        }
        let mut class = self.load_visible(from, &call.class)?;
        // `super.m()` starts at the direct superclass, whichever class the compiler named.
        if call.dispatch == Dispatch::Special
            && call.name != "<init>"
            && !self.class(class).is_interface()
            && let Some(parent) = self.class(from).superclass.filter(|&parent| self.is_subtype(parent, class))
        {
            class = parent;
        }
        match self.find_method(class, &call.name, &call.descriptor) {
            Some(method) if method.is_static() == (call.dispatch == Dispatch::Static) => {
                self.check_access(from, self.class(method.id.class), method.flags, &method.name).map(|()| method.id)
            }
            _ => {
                incompatible(format!("{} has no method {}{}", call.class.replace('/', "."), call.name, call.descriptor))
            }
        }
    }

    /// A class and its superclasses, nearest first.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self.class(class)), |class| class.superclass.map(|id| self.class(id)))
    }

    pub fn find_field(&self, class: ClassId, wanted: &dyn Fn(&Field) -> bool) -> Option<&Field> {
        let class = self.class(class);
        let mut parents = class.interfaces.iter().chain(&class.superclass);
        let own = class.fields.iter().find(|field| wanted(field));
        own.or_else(|| parents.find_map(|&parent| self.find_field(parent, wanted)))
    }

    pub fn find_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<&Method> {
        if name == "<init>" {
            return self.class(class).method(name, descriptor);
        }
        let declared = |class| Class::method(class, name, descriptor).or_else(|| polymorphic(class, name));
        self.lineage(class).find_map(declared).or_else(|| {
            let candidates = self.most_specific(class, name, descriptor);
            candidates.iter().find(|method| method.has_code()).or(candidates.first()).copied()
        })
    }

    /// The maximally specific methods of that name among the interfaces of `class`.
    fn most_specific(&self, class: ClassId, name: &str, descriptor: &str) -> Vec<&Method> {
        let interfaces = self.class(class).supertypes.iter().map(|&id| self.class(id)).filter(|c| c.is_interface());
        let declared = interfaces.filter_map(|interface| interface.method(name, descriptor));
        let mut all: Vec<_> = declared.filter(|method| !method.flags.has(Flags::PRIVATE | Flags::STATIC)).collect();
        // Ids follow the order of loading, which earlier jobs have a part in.
        all.sort_by_key(|method| &self.class(method.id.class).name);
        let hides = |a: &Method, b: &Method| a.id != b.id && self.is_subtype(a.id.class, b.id.class);
        all.iter().copied().filter(|method| !all.iter().any(|other| hides(other, method))).collect()
    }

    /// The method that a virtual call of `resolved` runs on an instance of `receiver`.
    pub fn select(&self, receiver: ClassId, resolved: MethodId) -> Linked<MethodId> {
        let wanted = self.method(resolved);
        let fail = || {
            let receiver = self.class(receiver).binary_name();
            incompatible(format!("{receiver} does not implement {}", self.describe(resolved)))
        };
        if !self.is_subtype(receiver, resolved.class) {
            return fail();
        }
        if wanted.flags.has(Flags::PRIVATE | Flags::FINAL) {
            return Ok(resolved);
        }
        // From the top down, since overriding is transitive: a package-private method is overridden from another
        // package once a method between them has widened it.
        let lineage: Vec<_> = self.lineage(receiver).collect();
        let in_interface = self.class(resolved.class).is_interface();
        let below = lineage.iter().rev().skip_while(|class| !in_interface && class.id != resolved.class);
        let (mut selected, mut open) = (None, false);
        for class in below {
            let Some(method) = class.method(&wanted.name, &wanted.descriptor) else { continue };
            let same_package = class.package() == self.class(resolved.class).package()
                && class.id.is_user() == resolved.class.is_user();
            if !method.flags.has(Flags::PRIVATE | Flags::STATIC) && (in_interface || open || same_package) {
                open |= method.flags.has(Flags::PUBLIC | Flags::PROTECTED);
                selected = Some(method);
            }
        }
        let defaults = || {
            let mut defaults = self.most_specific(receiver, &wanted.name, &wanted.descriptor);
            defaults.retain(|method| method.has_code());
            defaults.pop().filter(|_| defaults.is_empty())
        };
        match selected.or_else(defaults) {
            Some(method) if !method.flags.has(Flags::ABSTRACT) => Ok(method.id),
            _ => fail(),
        }
    }

    pub fn is_subtype(&self, class: ClassId, parent: ClassId) -> bool {
        if class == parent || self.class(class).supertypes.contains(&parent) {
            return true;
        }
        match (self.class(class).shape, self.class(parent).shape) {
            (Shape::Array { element: a, .. }, Shape::Array { element: b, .. }) => self.is_subtype(a, b),
            _ => false,
        }
    }

    /// What is initialised before a class, in order: its superclass, then the interfaces that declare instance
    /// methods with code (JVMS 5.5). An interface waits for nothing.
    pub fn initialised_before(&self, class: ClassId) -> Vec<ClassId> {
        fn with_defaults(program: &Program, class: &Class, order: &mut Vec<ClassId>) {
            for interface in class.interfaces.iter().map(|&id| program.class(id)) {
                with_defaults(program, interface, order);
                if interface.methods.iter().any(|method| method.has_code() && !method.is_static()) {
                    order.push(interface.id);
                }
            }
        }
        let class = self.class(class);
        let mut order = Vec::new();
        if !class.is_interface() {
            order.extend(class.superclass);
            with_defaults(self, class, &mut order);
        }
        order
    }
}

fn nest_host(class: &Class) -> String {
    let host = class.file.attribute("NestHost").and_then(|mut host| class.file.class(host.u16().ok()?).ok());
    host.unwrap_or_else(|| class.name.clone())
}

/// A signature-polymorphic method matches any descriptor (JVMS 2.9.3).
fn polymorphic<'p>(class: &'p Class, name: &str) -> Option<&'p Method> {
    let holds_them = matches!(class.name.as_str(), "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle");
    let mut methods = class.methods.iter().filter(|_| holds_them);
    methods.find(|method| method.name == name && method.flags.has(Flags::NATIVE))
}
