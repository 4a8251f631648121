//! A call of `MethodHandle.invoke` or `invokeExact`, which passes boxes on to `cupper.models.Invokers`.

use super::builder::{Builder, OBJECT};
use super::{declare, member, short_name};
use crate::program::descriptor::{self, Signature};
use crate::program::ir::{Arg, Dispatch};
use crate::program::{ClassId, Flags, Linked, MethodId, Program};

impl Program {
    /// A static method that takes the handle, and then what a site in `host` with this descriptor passes.
    pub fn handle_call(&self, host: ClassId, name: &str, site: &str) -> Linked<MethodId> {
        let class = self.define_hidden(host, &format!("Handle${}", short_name(&format!("{name}{site}"))), |class| {
            let Signature { parameters, result } = Signature::parse(site).unwrap_or_default();
            let (mut code, args) = Builder::new(1 + parameters.len());
            let types = [result.map_or("void", descriptor::class_name)].into_iter();
            let types = types.chain(parameters.iter().map(|parameter| descriptor::class_name(parameter)));
            let types: Vec<Arg> = types.map(|class| code.mirror(class)).collect();
            let passed = [args[0], code.boxes(&types, &vec![OBJECT; types.len()]), code.boxes(&args[1..], &parameters)];
            let call = format!("(Ljava/lang/invoke/MethodHandle;[{OBJECT}[{OBJECT}){OBJECT}");
            let returned = code.call(Dispatch::Static, "cupper/models/Invokers", name, &call, &passed);
            let result = result.map(|wanted| code.unbox(returned, wanted));
            let descriptor = format!("(Ljava/lang/invoke/MethodHandle;{}", &site[1..]);
            Ok(declare(class, vec![(member(Flags::STATIC, name, &descriptor), code.finish(result))]))
        })?;
        Ok(MethodId { class, index: 0 })
    }
}
