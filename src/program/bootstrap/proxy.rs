//! The class of a dynamic proxy. Each of its methods passes boxes on to `cupper.models.Proxies`.

use rustc_hash::FxHashSet;

use super::builder::{Builder, OBJECT};
use super::{declare, member, short_name};
use crate::program::classfile::Declaration;
use crate::program::ir::{Arg, Code, Cond, Dispatch, FieldRef, Insn, Ty};
use crate::program::{ClassId, Flags, Linked, Method, Program};

const PROXIES: &str = "cupper/models/Proxies";
const METHOD: &str = "Ljava/lang/reflect/Method;";

impl Program {
    pub fn proxy(&self, interfaces: &[ClassId]) -> Linked<ClassId> {
        let names: Vec<String> = interfaces.iter().map(|&id| self.class(id).name.clone()).collect();
        // A class that is not public can only be named from its own package.
        let reach = |&&id: &&ClassId| (id.is_user(), !self.class(id).flags.has(Flags::PUBLIC));
        let host = interfaces.iter().max_by_key(reach).map_or_else(|| self.load(PROXIES), |&id| Ok(id))?;
        self.define_hidden(host, &format!("Proxy${}", short_name(&names.join(" "))), |class| {
            let methods = self.proxied(interfaces)?.into_iter().enumerate();
            let (fields, methods) = methods
                .map(|(index, method)| {
                    let field = member(Flags::PRIVATE | Flags::STATIC, &format!("m{index}"), METHOD);
                    let body = self.forward(class, &field.name, method);
                    (field, (member(Flags::PUBLIC | Flags::FINAL, &method.name, &method.descriptor), body))
                })
                .unzip();
            let (declaration, bodies) = declare(class, methods);
            let superclass = Some("java/lang/reflect/Proxy".into());
            Ok((Declaration { superclass, interfaces: names.clone(), fields, ..declaration }, bodies))
        })
    }

    /// Where several interfaces have a method, the handler is given that of the foremost.
    fn proxied(&self, interfaces: &[ClassId]) -> Linked<Vec<&Method>> {
        let object = self.class(self.load("java/lang/Object")?);
        let of_object = object.methods.iter().filter(|it| matches!(&*it.name, "hashCode" | "equals" | "toString"));
        let inherited = interfaces.iter().flat_map(|&interface| {
            let declared = self.class(interface).supertypes.iter().filter(|&&above| above != object.id);
            let declared = declared.flat_map(|&above| &self.class(above).methods);
            let open = declared.filter(|method| method.flags.has(Flags::PUBLIC) && !method.is_static());
            open.filter_map(move |method| self.find_method(interface, &method.name, &method.descriptor))
        });
        let mut seen = FxHashSet::default();
        Ok(of_object.chain(inherited).filter(|method| seen.insert((&method.name, &method.descriptor))).collect())
    }

    /// The `Method` object is made on the first call, and kept in `field`.
    fn forward(&self, class: &str, field: &str, method: &Method) -> Code {
        let (signature, field) = (method.signature(), || FieldRef::new(class, field, METHOD, true));
        let (mut code, args) = Builder::new(1 + signature.parameters.len());
        let known = code.produce(|dst| Insn::GetStatic { dst, field: field() });
        let is_known = code.jump_if(known, Cond::Ne, Arg::Null, Ty::Ref);
        let place = [code.mirror(&self.class(method.id.class).name), Arg::Int(method.id.index as i32)];
        let value = code.call(Dispatch::Static, PROXIES, "method", &format!("(Ljava/lang/Class;I){METHOD}"), &place);
        code.emit(Insn::PutStatic { value, field: field() });
        code.bind([is_known]);
        let reflected = code.produce(|dst| Insn::GetStatic { dst, field: field() });
        let boxes = if args.len() > 1 { code.boxes(&args[1..], &signature.parameters) } else { Arg::Null };
        let call = format!("({OBJECT}{METHOD}[{OBJECT}){OBJECT}");
        let returned = code.call(Dispatch::Static, PROXIES, "call", &call, &[args[0], reflected, boxes]);
        let result = signature.result.map(|wanted| code.unbox(returned, wanted));
        code.finish(result)
    }
}
