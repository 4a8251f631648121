//! What the `java` launcher does, as a made method without parameters.

use super::builder::Builder;
use super::{declare, member, short_name};
use crate::program::ir::{Arg, ClassRef, Dispatch, Insn};
use crate::program::{ClassId, Flags, Linked, MethodId, Program};

impl Program {
    /// `entry` takes nothing or a `String[]`, which is empty. An instance method is called on a new instance.
    pub fn launcher(&self, entry: MethodId) -> Linked<MethodId> {
        let (class, method) = (&self.class(entry.class).name, self.method(entry));
        let (mut code, mut args) = Builder::new(0);
        if !method.is_static() {
            args.push(code.allocate(class));
            code.call(Dispatch::Special, class, "<init>", "()V", &args);
        }
        if !method.signature().parameters.is_empty() {
            let (class, lengths) = (ClassRef::new("[Ljava/lang/String;"), [Arg::Int(0)].into());
            args.push(code.produce(|dst| Insn::NewArray { dst, class, lengths }));
        }
        let dispatch = if method.is_static() { Dispatch::Static } else { Dispatch::Virtual };
        code.call(dispatch, class, &method.name, &method.descriptor, &args);
        self.launch(entry.class, &entry.index.to_string(), code)
    }

    /// Passes a test class, and a method's name and descriptor, to `runner`, a method of `cupper.Tests`.
    pub fn test_launcher(&self, class: ClassId, test: &str, runner: &str) -> Linked<MethodId> {
        let (mut code, _) = Builder::new(0);
        let args = [code.mirror(&self.class(class).name), code.string(test)];
        code.call(Dispatch::Static, "cupper/Tests", runner, "(Ljava/lang/Class;Ljava/lang/String;)V", &args);
        self.launch(class, &short_name(test), code)
    }

    fn launch(&self, host: ClassId, place: &str, code: Builder) -> Linked<MethodId> {
        let method = (member(Flags::STATIC, "launch", "()V"), code.finish(None));
        let class = self.define_hidden(host, &format!("Launcher${place}"), |name| Ok(declare(name, vec![method])))?;
        Ok(MethodId { class, index: 0 })
    }
}
