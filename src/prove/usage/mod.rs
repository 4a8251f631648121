//! How a whole program uses its fields and methods: who calls, who writes, and what may flow where.
//!
//! These facts follow from the shape of the code alone, so they hold whatever a client does. Each is found when it
//! is first asked for, within a fixed limit of work; past the limit the answer is the one that claims nothing.

mod construction;
mod containers;
mod contents;
mod deserialisation;
mod elements;
mod generic;
mod index;
mod initialisers;
mod kinds;
mod reflection;
mod results;
mod sources;
mod tables;

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::containers::{Container, Part};
pub use self::elements::Keeping;
pub use self::generic::Generic;
pub use self::index::Index;
pub use self::initialisers::Initialiser;
pub use self::kinds::{Contents, Kind};
use self::sources::Sources;
use crate::job::{Assumption, Assumptions};
use crate::program::ir::{Code, Dispatch, Insn};
use crate::program::reliance::{self, Question};
use crate::program::{Class, ClassId, Field, FieldId, Flags, Mention, Method, MethodId, Program, Site};

/// What the code that calls the program may do, beyond using its public and protected members.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Client {
    /// The package that it is part of.
    pub package: Option<String>,
    /// A private method that it calls.
    pub private_entry: Option<MethodId>,
    /// Whether it passes null for parameters that are not annotated so.
    pub passes_null: bool,
}

/// With more, the program's implementations of one of the JDK's methods are taken to keep its contract, as a
/// client's are.
pub const MOST_CHECKED: usize = 10;
/// The members through which code runs on another thread.
const THREAD_STARTS: &str = "execute submit schedule scheduleAtFixedRate scheduleWithFixedDelay runAsync supplyAsync \
    newThread startVirtualThread";

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

fn memoised<K: Hash + Eq, V: Clone>(memo: &Memo<K, V>, key: K, compute: impl FnOnce() -> V) -> V {
    if let Some(known) = memo.borrow().get(&key) {
        return known.clone();
    }
    let value = compute();
    memo.borrow_mut().insert(key, value.clone());
    value
}

/// One proof's questions to an [`Index`]. Its work does not depend on what the index has cached for others.
pub struct Usage<'p> {
    pub program: &'p Program,
    pub client: &'p Client,
    index: &'p Index,
    work: Cell<u64>,
    /// What the answers so far rest on.
    pub assumptions: RefCell<Assumptions>,
    studied: RefCell<FxHashSet<MethodId>>,
    uses: Memo<Member, Option<Rc<[Site]>>>,
    lambdas: Memo<ClassId, Option<Rc<[ClassId]>>>,
    fields: Memo<(FieldId, Option<ClassId>), Contents>,
    tables: Memo<FieldId, Option<Contents>>,
    lengths: Memo<FieldId, Option<i32>>,
    keepings: Memo<FieldId, Rc<Keeping>>,
    initialisers: Memo<ClassId, Option<Rc<Initialiser>>>,
    /// What the program passes to `Field.set`.
    set_objects: OnceCell<Contents>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    Field(FieldId),
    Method(MethodId),
}

impl<'p> Usage<'p> {
    pub fn new(index: &'p Index, client: &'p Client) -> Self {
        let (work, assumptions, studied, uses, lambdas, fields, tables, lengths, keepings, initialisers) =
            Default::default();
        Self {
            program: &index.program,
            client,
            index,
            work,
            assumptions,
            studied,
            uses,
            lambdas,
            fields,
            tables,
            lengths,
            keepings,
            initialisers,
            set_objects: OnceCell::new(),
        }
    }

    /// The work done since this was last asked.
    pub fn take_work(&self) -> u64 {
        self.work.take()
    }

    fn rely_on(&self, assumption: Assumption) {
        self.assumptions.borrow_mut().insert(assumption);
    }

    fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
    }

    pub fn code(&self, method: MethodId) -> Option<&'p Code> {
        let method = self.program.method(method);
        method.has_code().then(|| self.program.code(method).ok())?
    }

    fn instruction(&self, site: Site) -> Option<&'p Insn> {
        self.program.instruction(site)
    }

    fn sources(&self, method: MethodId) -> Option<Arc<Sources>> {
        let code = self.code(method)?;
        if self.studied.borrow_mut().insert(method) {
            self.spend(4 * code.insns.len());
        }
        Some(self.index.sources(method, code))
    }

    /// The program's classes and interfaces below `class`, in a fixed order and without those of lambdas.
    pub fn subtypes(&self, class: ClassId) -> &'p [ClassId] {
        self.index.subtypes(class)
    }

    /// Whether a class comes from a library that the program only depends on.
    pub fn is_dependency(&self, class: ClassId) -> bool {
        self.index.is_dependency(class)
    }

    /// Whether [`subtypes`](Self::subtypes) lists them all, and not only those outside the dependencies.
    pub fn knows_subtypes(&self, class: ClassId) -> bool {
        if class.is_user() { self.index.covers(class) } else { self.index.is_complete() }
    }

    /// A top-level class and all that is nested in it.
    pub fn nest(&self, class: ClassId) -> &'p [ClassId] {
        self.index.nest(class)
    }

    /// Whether any of the program's code may use a member of this name.
    pub fn mentions(&self, name: &str) -> bool {
        !self.index.mentioning(&Mention::Member(name.into())).is_empty()
    }

    fn is_in_clients_package(&self, class: &Class) -> bool {
        self.client.package.as_deref() == Some(class.package())
    }

    pub fn client_calls(&self, method: &Method) -> bool {
        self.client_calls_on(method, None)
    }

    /// Whether a client may call a method, on an instance of `receiver` if that is given.
    fn client_calls_on(&self, method: &Method, receiver: Option<ClassId>) -> bool {
        let class = self.program.class(method.id.class);
        let is_visible = method.flags.has(Flags::PUBLIC | Flags::PROTECTED)
            || !method.flags.has(Flags::PRIVATE | Flags::SYNTHETIC) && self.is_in_clients_package(class);
        let is_made = || self.client_names(class) && receiver.is_none_or(|it| self.program.is_subtype(class.id, it));
        let is_reached = match method.name.as_str() {
            "<init>" => is_made() && (class.flags.has(Flags::ABSTRACT) || self.needs_no_subclass(method.flags, class)),
            _ => self.client_reaches(method.flags, class.id, receiver),
        };
        is_visible && !class.hidden && is_reached && !self.is_for_deserialisation(method)
            || self.client.private_entry == Some(method.id)
    }

    fn needs_no_subclass(&self, member: Flags, class: &Class) -> bool {
        !member.has(Flags::PROTECTED) || self.is_in_clients_package(class)
    }

    /// A client extends only abstract classes, so only through those does it reach a protected member.
    fn client_reaches(&self, member: Flags, class: ClassId, receiver: Option<ClassId>) -> bool {
        let heir = receiver.filter(|&it| self.program.is_subtype(it, class)).unwrap_or(class);
        let mut heirs = self.subtypes(heir).iter().chain([&heir]).map(|&it| self.program.class(it));
        self.needs_no_subclass(member, self.program.class(class))
            || heirs.any(|heir| heir.flags.has(Flags::ABSTRACT) && self.client_names(heir))
    }

    pub fn client_names(&self, class: &Class) -> bool {
        let flags = class.nesting().map_or(class.flags, |nesting| nesting.flags);
        flags.has(Flags::PUBLIC | Flags::PROTECTED) || !flags.has(Flags::PRIVATE) && self.is_in_clients_package(class)
    }

    pub fn client_writes(&self, field: &Field) -> bool {
        !field.flags.has(Flags::FINAL) && self.client_reads(field)
    }

    fn client_reads(&self, field: &Field) -> bool {
        let class = self.program.class(field.id.class);
        let is_visible = field.flags.has(Flags::PUBLIC | Flags::PROTECTED)
            || !field.flags.has(Flags::PRIVATE) && self.is_in_clients_package(class);
        let mut holders = self.subtypes(class.id).iter().chain([&class.id]);
        is_visible
            && self.client_reaches(field.flags, class.id, None)
            && holders.any(|&it| self.client_names(self.program.class(it)))
    }

    /// Whether a class, or one nested with it, may start a thread that writes its fields at any time.
    pub fn starts_threads(&self, class: ClassId) -> bool {
        let starts = THREAD_STARTS.split(' ').map(|name| Mention::Member(name.into()));
        let mut starts = starts.chain([Mention::Constructor("java/lang/Thread".into())]);
        starts.any(|start| self.index.mentioning(&start).iter().any(|user| self.nest(class).contains(user)))
    }

    /// Whether the JDK or a method handle may call a method, at a place that [`callers`](Self::callers) lacks.
    pub fn has_unseen_callers(&self, method: &Method) -> bool {
        let (program, class) = (self.program, self.program.class(method.id.class));
        if class.hidden {
            return !method.is_static();
        }
        let declares = |parent: &ClassId| {
            !parent.is_user() && program.class(*parent).method(&method.name, &method.descriptor).is_some()
        };
        // A subclass may make an inherited method the implementation of one of its own interfaces.
        let mut heirs = self.subtypes(class.id).iter().chain([&class.id]);
        let overrides = is_virtual(method) && heirs.any(|&heir| program.class(heir).supertypes.iter().any(declares));
        let holders = self.index.mentioning(&Mention::Handle(method.name.clone()));
        overrides || holders.iter().any(|&holder| self.index.has_handle_to(holder, method))
    }

    /// Whether no call of a method can run, as with `readObject`, which only deserialisation calls.
    fn is_dead(&self, method: MethodId) -> bool {
        let method = self.program.method(method);
        method.flags.has(Flags::PRIVATE)
            && !self.client_calls(method)
            && !self.nest(method.id.class).iter().any(|class| {
                self.index.mentioning(&Mention::Member(method.name.clone())).contains(class)
                    && !matches!(method.name.as_str(), "readObject" | "writeObject")
            })
    }

    /// The instructions of the classes that mention a name and may see the member; `None` if some cannot be read.
    /// Unless the owner is hidden, `wanted` may hold only of instructions that use the name.
    fn search(
        &self,
        (name, descriptor): (&str, &str),
        owner: ClassId,
        flags: Flags,
        wanted: impl Fn(Site, &Insn) -> bool,
    ) -> Option<Rc<[Site]>> {
        const MOST_SEARCHED: usize = 120;
        let (program, home) = (self.program, self.program.class(owner));
        let key = if name == "<init>" { Mention::Constructor(home.name.clone()) } else { Mention::Member(name.into()) };
        let sees = |class: &&ClassId| match flags {
            _ if flags.has(Flags::PRIVATE) => self.nest(owner).contains(class),
            _ if flags.has(Flags::PUBLIC | Flags::PROTECTED) => true,
            _ => program.class(**class).package() == home.package(),
        };
        let classes: Vec<_> = match home.hidden {
            true => vec![owner, self.index.host(owner)?],
            false => {
                let seeing = self.index.mentioning(&key).iter().filter(sees).inspect(|_| self.spend(8));
                seeing.copied().filter(|&class| program.class(class).may_use(name, descriptor)).collect()
            }
        };
        if classes.len() > MOST_SEARCHED || !self.index.covers(owner) {
            return None;
        }
        let mut sites = Vec::new();
        // The answer does not rely on the code of a method that lacks the name, only on its lacking it.
        classes.iter().for_each(|&it| reliance::note(|| Question::Using(program.class(it).name.clone(), name.into())));
        for method in classes.iter().flat_map(|&class| &program.class(class).methods).filter(|it| it.has_code()) {
            let unrecorded = reliance::record(None, || self.code(method.id));
            self.spend(1 + unrecorded.map_or(0, |code| code.insns.len() / 4));
            if !home.hidden && unrecorded.is_some_and(|code| !code.uses(name)) {
                continue;
            }
            let code = self.code(method.id)?;
            let all = code.insns.iter().zip(0..).map(|(insn, pc)| (Site { method: method.id, pc }, insn));
            sites.extend(all.filter(|&(site, insn)| wanted(site, insn)).map(|(site, _)| site));
        }
        sites.retain(|site| program.class(site.method.class).hidden || !self.is_dead(site.method));
        Some(sites.into())
    }

    /// The program's instructions that may call a method.
    pub fn callers(&self, method: &Method) -> Option<Rc<[Site]>> {
        let program = self.program;
        let is_site = program.class(method.id.class).hidden;
        let calls = |site: Site, insn: &Insn| {
            let Insn::Invoke(call) = insn else { return false };
            (is_site || call.name == method.name)
                && call.descriptor == method.descriptor
                && program.resolve_call(site.method.class, call).is_ok_and(|named| {
                    named == method.id
                        || call.dispatch == Dispatch::Virtual
                            && is_virtual(method)
                            && (program.class(named.class).is_interface()
                                || program.is_subtype(method.id.class, named.class))
                })
        };
        // An overriding method is called from wherever the overridden one is seen.
        let flags = if is_virtual(method) { Flags(Flags::PUBLIC) } else { method.flags };
        memoised(&self.uses, Member::Method(method.id), || {
            self.search((&method.name, &method.descriptor), method.id.class, flags, calls)
        })
    }

    /// The program's instructions that read or write a field.
    fn accesses(&self, field: &Field) -> Option<Rc<[Site]>> {
        let names = |site: Site, insn: &Insn| {
            insn.field().is_some_and(|named| {
                named.name == field.name
                    && self.program.resolve_field(site.method.class, named).is_ok_and(|(id, _)| id == field.id)
            })
        };
        memoised(&self.uses, Member::Field(field.id), || {
            self.search((&field.name, &field.descriptor), field.id.class, field.flags, names)
        })
    }

    /// The program's instructions that write a field; `None` if it may be written in other ways.
    pub fn writes(&self, field: &Field) -> Option<Vec<Site>> {
        if !field.id.class.is_user() || self.is_written_by_name(field) {
            return None;
        }
        let writes = |site: &&Site| self.instruction(**site).is_some_and(|insn| stored_value(insn).is_some());
        Some(self.accesses(field)?.iter().filter(writes).copied().collect())
    }

    /// The classes of the program's lambdas that implement an interface and may reach other code than the JDK's.
    pub fn lambdas(&self, interface: ClassId) -> Option<Rc<[ClassId]>> {
        memoised(&self.lambdas, interface, || {
            let program = self.program;
            let mut found = Vec::new();
            for &host in self.index.lambda_hosts(interface) {
                for method in program.class(host).methods.iter().filter(|method| method.has_code()) {
                    let code = self.code(method.id)?;
                    self.spend(1 + code.insns.len() / 4);
                    for pc in 0..code.insns.len() as u32 {
                        let site = Site { method: method.id, pc };
                        let lambda = self.lambda_at(site).filter(|&lambda| program.is_subtype(lambda, interface));
                        found.extend(lambda.filter(|_| interface.is_user() || self.is_kept(site)));
                    }
                }
            }
            Some(found.into())
        })
    }

    /// The class of the lambda that an instruction makes.
    fn lambda_at(&self, site: Site) -> Option<ClassId> {
        let Insn::Invoke(call) = self.instruction(site)? else { return None };
        let site = call.is_dynamic().then(|| self.program.resolve_call(site.method.class, call).ok())??;
        (!self.program.class(site.class).interfaces.is_empty()).then_some(site.class)
    }

    /// Whether the result of an instruction is used otherwise than in calls of the JDK.
    fn is_kept(&self, site: Site) -> bool {
        let Some(sources) = self.sources(site.method) else { return true };
        sources.uses(sources::Source::Made(site.pc)).any(|(pc, _)| match self.instruction(Site { pc, ..site }) {
            Some(Insn::Move { .. } | Insn::Check(_)) => false,
            Some(Insn::Invoke(call)) => {
                !self.program.resolve_call(site.method.class, call).is_ok_and(|callee| !callee.class.is_user())
            }
            _ => true,
        })
    }
}

pub fn is_virtual(method: &Method) -> bool {
    !method.flags.has(Flags::STATIC | Flags::PRIVATE) && method.name != "<init>"
}

fn stored_value(insn: &Insn) -> Option<crate::program::ir::Arg> {
    match *insn {
        Insn::PutField { value, .. } | Insn::PutStatic { value, .. } => Some(value),
        _ => None,
    }
}
