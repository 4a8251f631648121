//! Classes that a JVM would generate, made directly as hidden classes of ordinary IR. An `invokedynamic` site becomes
//! one whose first method is what the site calls, so `java.lang.invoke` is never booted.

mod builder;
mod concat;
mod handle;
mod lambda;
mod launcher;
pub(super) mod logging;
mod proxy;
mod record;
mod switch;

use super::classfile::{Constant, Declaration, RawMember};
use super::descriptor::Signature;
use super::ir::{Call, CallSite, Code};
use super::{Class, ClassId, Flags, LinkError, Linked, MethodId, Parsed, Program, malformed};

struct Site<'a> {
    host: &'a Class,
    /// The name of the class being made.
    class: &'a str,
    name: &'a str,
    signature: Signature<'a>,
    arguments: Vec<Constant>,
}

/// The members of a site's class.
#[derive(Default)]
struct Made {
    entry: Code,
    interfaces: Vec<String>,
    fields: Vec<RawMember>,
    methods: Vec<(RawMember, Code)>,
}

fn member(flags: u16, name: &str, descriptor: &str) -> RawMember {
    RawMember { flags, name: name.into(), descriptor: descriptor.into(), attributes: Vec::new() }
}

/// A final class with these methods, and nothing else yet.
fn declare(name: &str, methods: Vec<(RawMember, Code)>) -> (Declaration, Vec<Code>) {
    let (methods, bodies) = methods.into_iter().unzip();
    let (flags, superclass) = (Flags::FINAL | Flags::SYNTHETIC, Some("java/lang/Object".into()));
    (Declaration { flags, name: name.into(), superclass, interfaces: Vec::new(), fields: Vec::new(), methods }, bodies)
}

/// Stands for a text in the name of a class.
fn short_name(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

pub fn link(program: &Program, host: ClassId, site: CallSite, call: &Call) -> Linked<MethodId> {
    let host = program.class(host);
    let blame = |cause| malformed(&host.path, format!("an invokedynamic site: {cause}"));
    let (bootstrap, arguments) = host.file.bootstrap(site.bootstrap).map_err(blame)?;
    let make: fn(&Site) -> Parsed<Made> = match (bootstrap.class.as_str(), bootstrap.name.as_str()) {
        ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => lambda::make,
        ("java/lang/invoke/StringConcatFactory", "makeConcat" | "makeConcatWithConstants") => concat::make,
        ("java/lang/runtime/ObjectMethods", "bootstrap") => record::make,
        ("java/lang/runtime/SwitchBootstraps", "typeSwitch" | "enumSwitch") => switch::make,
        (class, name) => {
            return Err(Box::new(LinkError::Unsupported(format!("the invokedynamic bootstrap {class}.{name}"))));
        }
    };
    let class = program.define_hidden(host.id, &format!("Lambda${}_{}", site.method, site.at), |class| {
        let signature = Signature::parse(&call.descriptor).unwrap_or_default();
        let made = make(&Site { host, class, name: &call.name, signature, arguments }).map_err(blame)?;
        let entry = (member(Flags::STATIC | Flags::SYNTHETIC, "site", &call.descriptor), made.entry);
        let (declaration, bodies) = declare(class, [entry].into_iter().chain(made.methods).collect());
        Ok((Declaration { interfaces: made.interfaces, fields: made.fields, ..declaration }, bodies))
    })?;
    Ok(MethodId { class, index: 0 })
}
