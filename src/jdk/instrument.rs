//! Prepares a class for a replay: its sources of input call `cupper.host.Hooks`, which also sees each
//! `AssertionError` that it throws.

use crate::job::Property;
use crate::program::edit::{Editor, Handler};
use crate::program::{ClassFile, Declaration, MemberName, Parsed, RawMember};

const HOOKS: &str = "cupper/host/Hooks";
const VERIFIER: &str = "org/sosy_lab/sv_benchmarks/Verifier";

const NOP: u8 = 0x00;
const DUP: u8 = 0x59;
const INVOKESPECIAL: u8 = 0xb7;
const INVOKESTATIC: u8 = 0xb8;
const NEW: u8 = 0xbb;
const ATHROW: u8 = 0xbf;

/// Static methods without parameters: owner, name and hook.
const STATIC_SOURCES: &[(&str, &str, &str)] = &[
    ("java/lang/System", "currentTimeMillis", "clock"),
    ("java/lang/System", "nanoTime", "clock"),
    ("java/lang/Math", "random", "random"),
    ("java/lang/StrictMath", "random", "random"),
    ("java/time/Instant", "now", "instant"),
    ("java/time/LocalDate", "now", "localDate"),
    ("java/time/LocalTime", "now", "localTime"),
    ("java/time/LocalDateTime", "now", "localDateTime"),
    ("java/time/OffsetDateTime", "now", "offsetDateTime"),
    ("java/time/ZonedDateTime", "now", "zonedDateTime"),
];

/// Constructors without parameters: owner and hook.
const CONSTRUCTED_SOURCES: &[(&str, &str)] = &[
    ("java/util/Random", "newRandom"),
    ("java/security/SecureRandom", "newSecureRandom"),
    ("java/util/Date", "newDate"),
];

/// Fails if the class is malformed, or has no room for the changes.
pub fn instrument(file: &ClassFile, class: &Declaration, property: Property) -> Parsed<Vec<u8>> {
    let mut hooks = Hooks::new(file, property)?;
    class.methods.iter().try_for_each(|method| hooks.edit(method))?;
    hooks.editor.finish()
}

/// The constants that handlers for `AssertionError` need.
#[derive(Clone, Copy)]
struct Watch {
    error_class: u16,
    hook: u16,
}

struct Hooks<'a> {
    file: &'a ClassFile,
    editor: Editor<'a>,
    /// Constructors with the hooks that stand in for them.
    factories: Vec<(u16, u16)>,
    watch: Option<Watch>,
}

impl<'a> Hooks<'a> {
    /// Redirects the constants, which is all that static calls and method references need.
    fn new(file: &'a ClassFile, property: Property) -> Parsed<Self> {
        let (mut editor, mut factories) = (Editor::new(file), Vec::new());
        for (index, member) in file.named_members() {
            let Some((name, descriptor)) = hook_for(&member) else { continue };
            if member.name == "<init>" {
                let hook = editor.add_method(HOOKS, name, &descriptor)?;
                editor.redirect_handles(index, hook);
                factories.push((index, hook));
            } else {
                editor.redirect_member(index, HOOKS, name, &descriptor)?;
            }
        }
        let watch = match property {
            Property::ValidAssert => Some(Watch {
                error_class: editor.add_class("java/lang/AssertionError")?,
                hook: editor.add_method(HOOKS, "thrown", "(Ljava/lang/AssertionError;)Ljava/lang/Throwable;")?,
            }),
            _ => None,
        };
        Ok(Self { file, editor, factories, watch })
    }

    /// Replaces `new Random()` and its like by calls of hooks, and gives each throw a handler that calls one.
    fn edit(&mut self, method: &RawMember) -> Parsed<()> {
        let Some(body) = self.file.body(&method.attributes)? else { return Ok(()) };
        let (mut code, mut handlers) = (body.bytes.to_vec(), Vec::new());
        let (mut before_super, mut unconstructed) = (method.name == "<init>", 0);
        for raw in &body.raws {
            let rest = &mut code[raw.at as usize..];
            if let Some(call) = self.call_in_place_of(rest) {
                rest[..call.len()].copy_from_slice(&call);
            }
            match raw.opcode {
                ATHROW => handlers.extend(self.watch.map(|Watch { error_class, hook }| {
                    let [high, low] = hook.to_be_bytes();
                    Handler {
                        at: raw.at,
                        catches: error_class,
                        code: vec![INVOKESTATIC, high, low, ATHROW],
                        before_super,
                    }
                })),
                NEW => unconstructed += 1,
                INVOKESPECIAL if self.file.member(raw.operand as u16)?.name == "<init>" => {
                    before_super &= unconstructed > 0;
                    unconstructed -= 1;
                }
                _ => {}
            }
        }
        self.editor.set_code(method, &body, code, &handlers)
    }

    /// If `code` begins by constructing a source of input, the call of its hook, in as many bytes.
    fn call_in_place_of(&self, code: &[u8]) -> Option<[u8; 7]> {
        let [NEW, _, _, DUP, INVOKESPECIAL, high, low, ..] = *code else { return None };
        let (_, hook) = self.factories.iter().find(|(constructor, _)| constructor.to_be_bytes() == [high, low])?;
        let [high, low] = hook.to_be_bytes();
        Some([INVOKESTATIC, high, low, NOP, NOP, NOP, NOP])
    }
}

/// The name and descriptor of the hook that stands in for `member`.
fn hook_for(member: &MemberName) -> Option<(&str, String)> {
    let MemberName { class, name, descriptor } = member;
    if class == VERIFIER {
        return (name != "<init>" && name != "nondetObject").then(|| (name.as_str(), descriptor.clone()));
    }
    if class == "java/lang/System" && name == "getenv" && descriptor.starts_with("(L") {
        return Some((name, descriptor.clone()));
    }
    if name == "<init>" && descriptor == "()V" {
        let &(owner, hook) = CONSTRUCTED_SOURCES.iter().find(|(owner, _)| owner == class)?;
        return Some((hook, format!("()L{owner};")));
    }
    let &(.., hook) = STATIC_SOURCES.iter().find(|(owner, method, _)| owner == class && method == name)?;
    descriptor.starts_with("()").then(|| (hook, descriptor.clone()))
}
