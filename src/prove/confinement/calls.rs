//! The calls that a confined class may make: of its own methods, of its lock, and of the JDK's values and containers.

use super::flow::{Exits, Frame};
use super::{Declined, Kind, Prover, Section};
use crate::entry::is_value;
use crate::job::Assumption;
use crate::program::ir::{Call, Dispatch};
use crate::program::{ClassId, Method};

/// Classes whose static methods depend on their arguments alone, but for [`IMPURE`].
const PURE: &str = "java/lang/Math java/lang/StrictMath java/util/Objects";
const IMPURE: &str = "random now randomUUID getBoolean getInteger getLong wait notify notifyAll";
/// The methods that read a container that they are given, and keep no hold of it.
const COPYING: &str = "<init> addAll append arraycopy containsAll copyOf copyOfRange equals fill join putAll removeAll \
    retainAll toString valueOf";
/// Those of them that are static and in other classes.
const COPIERS: &str = "java/lang/System java/util/Arrays java/util/List java/util/Map java/util/Set";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

impl Prover<'_> {
    pub fn call(&mut self, from: ClassId, call: &Call, frame: &mut Frame, depth: usize) -> Result<Exits, Declined> {
        let (program, mut arguments) = (self.program, call.args.iter().map(|&arg| frame.get(arg)).collect::<Vec<_>>());
        let named = program.method(program.resolve_call(from, call).map_err(|_| "a method is missing")?);
        let returns = |section, kind| Exits { returns: vec![(section, kind)], throws: Vec::new() };
        if call.is_dynamic() {
            let joins_text = call.name.starts_with("makeConcat") && arguments.iter().all(|&kind| kind == Kind::Value);
            return joins_text
                .then(|| returns(frame.section, Kind::Value))
                .ok_or("it has a lambda, or prints an object");
        }
        let is_own = named.id.class.is_user() && program.is_subtype(self.class.id, named.id.class);
        if is_own && named.id.class == self.class.id && !named.is_static() && arguments[0] == Kind::Opaque {
            arguments[0] = self.other();
        }
        let method = match (call.dispatch, arguments.first()) {
            (Dispatch::Virtual, Some(Kind::This)) => {
                program.method(program.select(self.class.id, named.id).map_err(|_| "a method is missing")?)
            }
            _ => named,
        };
        if method.id.class.is_user() {
            if !program.is_subtype(self.class.id, method.id.class) || !method.is_static() && arguments[0] != Kind::This
            {
                return Err("it calls another class");
            }
            let section = if method.name == "<init>" { Section::Constructing } else { frame.section };
            let mut exits = self.follow(method, &arguments, section, depth + 1)?;
            let sections = exits.returns.iter_mut().map(|exit| &mut exit.0).chain(&mut exits.throws);
            sections.filter(|_| method.name == "<init>").for_each(|section| *section = frame.section);
            // The callee may have stored one.
            let is_passed = arguments.contains(&Kind::Fresh);
            frame
                .registers
                .iter_mut()
                .filter(|kind| is_passed && **kind == Kind::Fresh)
                .for_each(|kind| *kind = Kind::Owned);
            return Ok(exits);
        }
        match (arguments.first().filter(|_| !method.is_static()), &*method.name) {
            (Some(&lock @ Kind::Lock(_)), "lock") => Ok(returns(self.enter(frame.section, lock)?, Kind::Value)),
            (Some(&lock @ Kind::Lock(_)), "unlock") => Ok(returns(self.leave(frame.section, lock)?, Kind::Value)),
            (Some(Kind::This | Kind::NewLock), "<init>" | "getClass") | (Some(Kind::Opaque), "getClass") => {
                Ok(returns(frame.section, Kind::Value))
            }
            _ => {
                let kind = self.call_library(method, &arguments, frame)?;
                Ok(Exits { throws: vec![frame.section], ..returns(frame.section, kind) })
            }
        }
    }

    fn call_library(&mut self, method: &Method, arguments: &[Kind], frame: &Frame) -> Result<Kind, Declined> {
        let (class, copies) = (self.program.class(method.id.class), lists(COPYING, &method.name));
        let (receiver, arguments) =
            if method.is_static() { (None, arguments) } else { (Some(arguments[0]), &arguments[1..]) };
        let is_copier = copies && lists(COPIERS, &class.name);
        let is_known = match receiver {
            None => is_value(class) || lists(PURE, &class.name) || is_copier,
            Some(Kind::Opaque) => is_value(class),
            Some(Kind::Value | Kind::Fresh) => true,
            Some(Kind::Owned | Kind::Entries) => frame.need_lock().map(|()| true)?,
            Some(_) => false,
        };
        if !is_known || lists(IMPURE, &method.name) || method.name.to_lowercase().contains("stream") {
            return Err("it calls a method of the JDK whose effects are not known");
        }
        for (&kind, ty) in arguments.iter().zip(method.signature().parameters) {
            let is_of_class = |name: &str| ty == format!("Ljava/lang/{name};");
            match kind {
                Kind::Value => {}
                // A client's collection or array could be changed by the client's other calls.
                Kind::Opaque
                    if is_of_class("Object") && method.name != "arraycopy"
                        || frame.section == Section::Constructing =>
                {
                    self.assumptions.insert(Assumption::WellBehavedImplementations);
                }
                Kind::Fresh if copies || is_of_class("Throwable") => {}
                Kind::Owned if copies => frame.need_lock()?,
                _ => return Err("it passes on something that others can reach"),
            }
        }
        let result = method.signature().result.unwrap_or("I");
        let is_element = result == "Ljava/lang/Object;";
        Ok(match (receiver, &*method.name) {
            _ if self.given(result) == Kind::Value => Kind::Value,
            (Some(Kind::Entries), "getKey" | "getValue") => Kind::Opaque,
            (Some(Kind::Entries), _) | (Some(Kind::Owned), "entrySet") => Kind::Entries,
            (Some(Kind::Owned | Kind::Fresh), "clone") => Kind::Fresh,
            (None, "copyOf") if !result.starts_with('[') => Kind::Value,
            _ if is_element => Kind::Opaque,
            (Some(Kind::Owned), _) => Kind::Owned,
            _ => Kind::Fresh,
        })
    }
}
