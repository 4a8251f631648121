//! What the `java` launcher does, as a made method without parameters.

use super::builder::Builder;
use super::member;
use crate::program::classfile::Declaration;
use crate::program::ir::{Arg, ClassRef, Dispatch, Insn};
use crate::program::{Flags, Linked, MethodId, Program};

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
        let class = self.define_hidden(entry.class, &format!("Launcher${}", entry.index), |name| {
            let declaration = Declaration {
                flags: Flags::FINAL | Flags::SYNTHETIC,
                name: name.into(),
                superclass: Some("java/lang/Object".into()),
                interfaces: Vec::new(),
                fields: Vec::new(),
                methods: vec![member(Flags::STATIC, "launch", "()V")],
            };
            Ok((declaration, vec![code.finish(None)]))
        })?;
        Ok(MethodId { class, index: 0 })
    }
}
