//! Finds classes by name and lays them out.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bootstrap::logging;
use super::classfile::{ClassFile, Declaration};
use super::descriptor::{self, Signature, Storage};
use super::index::{IndexCache, Part};
use super::ir::{Code, Insn};
use super::natives::Natives;
use super::reliance::{self, ProgramId, Question};
use super::source::{Files, Image};
use super::{
    Class, ClassId, Field, FieldId, Flags, LinkError, Linked, Method, MethodId, Shape, Site, decode, malformed,
};
use crate::job::{Classpath, File, Location};

/// Deeper hierarchies are refused, which bounds the loader's recursion and ends circular ones.
const DEEPEST_HIERARCHY: usize = 512;

#[derive(Default)]
struct Table {
    classes: boxcar::Vec<Class>,
    names: RwLock<FxHashMap<String, ClassId>>,
}

/// The JDK's classes and Cupper's models.
pub struct Library {
    home: PathBuf,
    image: Image,
    natives: OnceLock<Option<Natives>>,
    table: Table,
    pub(super) index: IndexCache,
}

impl Library {
    pub fn open(home: &Path) -> Result<Self, String> {
        let (natives, table, index) = Default::default();
        let library = Self { home: home.into(), image: Image::open(home)?, natives, table, index };
        match library.image.class("java/lang/Object") {
            Some(_) => Ok(library),
            None => Err(format!("{}: the JDK's class library cannot be read", home.display())),
        }
    }
}

/// All the classes that one job can see.
pub struct Program {
    id: ProgramId,
    pub(super) library: Arc<Library>,
    files: Files,
    table: Table,
    release: u16,
    pub(super) index: OnceLock<Vec<Arc<Part>>>,
}

impl Program {
    pub fn new(library: Arc<Library>, classpath: &Classpath) -> Linked<Self> {
        let files = Files::open(&Classpath::default(), 0)?;
        let (id, table, index) = (ProgramId::new(), Table::default(), OnceLock::new());
        let mut program = Self { id, library, files, table, release: 0, index };
        program.release = program.class(program.load("java/lang/Object")?).file.major_version() - 44;
        program.files = Files::open(classpath, program.release)?;
        Ok(program)
    }

    /// The JDK's feature release, such as 17.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The module of one of the JDK's classes.
    pub fn module_of(&self, class: ClassId) -> Option<&str> {
        match self.class(class).shape {
            _ if class.is_user() => None,
            Shape::Array { element, .. } => self.module_of(element),
            _ => Some(self.library.image.module_of_class(&self.class(class).name)),
        }
    }

    /// One of a few data files in the JDK's folder. Others there may hold passwords.
    pub fn jdk_file(&self, path: &str) -> Option<Arc<[u8]>> {
        let is_data = matches!(path, "lib/tzdb.dat" | "conf/security/java.security" | "conf/jaxp.properties");
        is_data.then(|| std::fs::read(self.library.home.join(path)).ok().map(Arc::from))?
    }

    pub fn jdk_resource(&self, path: &str) -> Option<Arc<[u8]>> {
        self.library.image.resource(path)
    }

    /// A native method of `StrictMath`, as the JDK itself computes it. One of one argument ignores the second.
    pub fn strict_math(&self, name: &str, x: f64, y: f64) -> Option<f64> {
        self.library.natives.get_or_init(|| Natives::open(&self.library.home)).as_ref()?.strict_math(name, x, y)
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Whether a class comes from a jar that is not to be verified.
    pub fn is_library(&self, class: &Class) -> bool {
        self.files.libraries().any(|library| Some(&*library.file.name) == class.jar())
    }

    /// The program's own classes that have been loaded so far.
    pub fn user_classes(&self) -> impl Iterator<Item = &Class> {
        self.table.classes.iter().map(|(_, class)| class)
    }

    #[inline]
    fn table(&self, user: bool) -> &Table {
        if user { &self.table } else { &self.library.table }
    }

    #[inline]
    pub fn class(&self, id: ClassId) -> &Class {
        let class = &self.table(id.is_user()).classes[id.0 as usize / 2];
        self.id.note(class, None);
        class
    }

    #[inline]
    pub fn method(&self, id: MethodId) -> &Method {
        &self.class(id.class).methods[id.index as usize]
    }

    pub fn field(&self, id: FieldId) -> &Field {
        &self.class(id.class).fields[id.index as usize]
    }

    #[inline(always)]
    pub fn code<'p>(&'p self, method: &'p Method) -> Linked<&'p Code> {
        if method.id.class.is_user() {
            self.id.note(self.class(method.id.class), Some(method));
        }
        if let Some(Ok(code)) = method.code.get() { Ok(code) } else { self.decoded(method) }
    }

    #[cold]
    fn decoded<'p>(&'p self, method: &'p Method) -> Linked<&'p Code> {
        let code = method.code.get_or_init(|| {
            let class = self.class(method.id.class);
            self.verify(class)?;
            if let Some(code) = logging::factory_code(self, class, method) {
                return code;
            }
            let place = |cause| format!("method {}{}: {cause}", method.name, method.descriptor);
            decode::decode(class, method).map_err(|cause| malformed(&class.path, place(cause)))
        });
        code.as_ref().map_err(Clone::clone)
    }

    pub fn instruction(&self, site: Site) -> Option<&Insn> {
        self.code(self.method(site.method)).ok()?.insns.get(site.pc as usize)
    }

    /// Whether a `catch` clause of the program around one of these places takes `thrown`.
    pub fn catches(&self, stack: impl IntoIterator<Item = Site>, thrown: ClassId) -> bool {
        stack.into_iter().filter(|site| site.method.class.is_user()).any(|Site { method, pc }| {
            let handlers = self.code(self.method(method)).into_iter().flat_map(|code| code.handlers_at(pc));
            let mut caught =
                handlers.filter_map(|handler| self.resolve_class(method.class, handler.class.as_ref()?).ok());
            caught.any(|caught| self.is_subtype(thrown, caught))
        })
    }

    /// `java.lang.String.charAt`, for messages.
    pub fn describe(&self, method: MethodId) -> String {
        format!("{}.{}", self.class(method.class).binary_name(), self.method(method).name)
    }

    pub fn location(&self, method: MethodId, pc: u32) -> Location {
        let (class, method) = (self.class(method.class), self.method(method));
        Location {
            class: class.binary_name(),
            method: method.name.clone(),
            file: class.source_file().unwrap_or_default(),
            line: self.code(method).map_or(0, |code| code.line(pc)),
        }
    }

    /// Loads a class as the program's own code sees it: `java/lang/String`, `[I` or `int`.
    pub fn load(&self, name: &str) -> Linked<ClassId> {
        self.load_for(name, true, 0)
    }

    /// Loads a class as `from` sees it; the JDK does not see the program.
    pub fn load_from(&self, from: ClassId, name: &str) -> Linked<ClassId> {
        self.load_for(name, from.is_user(), 0)
    }

    pub fn array_of(&self, element: ClassId) -> Linked<ClassId> {
        self.load_from(element, &format!("[{}", descriptor::of_class(&self.class(element).name)))
    }

    fn load_for(&self, name: &str, user: bool, depth: usize) -> Linked<ClassId> {
        let loaded = |user| self.table(user).names.read().get(name).copied();
        // `class` notes that the job relies on it.
        if let Some(id) = loaded(false).or_else(|| loaded(user)) {
            return Ok(self.class(id).id);
        }
        let bare = |superclass: Option<&str>, interfaces: &[&str]| Declaration {
            flags: Flags::PUBLIC | Flags::FINAL | Flags::ABSTRACT,
            name: name.into(),
            superclass: superclass.map(String::from),
            interfaces: interfaces.iter().map(|&name| name.into()).collect(),
            fields: Vec::new(),
            methods: Vec::new(),
        };
        if name == "void" || Storage::of_keyword(name).is_some() {
            return self.define(Definition::made(bare(None, &[]), Shape::Primitive, false), depth);
        }
        if let Some(element) = name.strip_prefix('[').filter(|_| descriptor::is_field(name)) {
            let storage = Storage::of(element);
            let element = self.load_for(descriptor::class_name(element), user, depth + 1)?;
            let array = bare(Some("java/lang/Object"), &["java/lang/Cloneable", "java/io/Serializable"]);
            return self.define(Definition::made(array, Shape::Array { element, storage }, element.is_user()), depth);
        }
        let missing = || Box::new(LinkError::MissingClass(name.into()));
        match self.library.image.class(name) {
            Some(file) => self.define_file(name, file, false, depth),
            None if user && !name.starts_with("java/") => {
                reliance::note(|| Question::Class(name.into()));
                self.define_file(name, self.files.class(name)?.ok_or_else(missing)?, true, depth)
            }
            None => Err(missing()),
        }
    }

    fn define_file(&self, name: &str, file: File, user: bool, depth: usize) -> Linked<ClassId> {
        let path = file.name;
        let (file, declaration) = ClassFile::parse(file.bytes).map_err(|cause| malformed(&path, cause))?;
        let (needed, release) = (file.major_version().saturating_sub(44), self.release);
        if user && needed > release {
            let cause =
                format!("compiled for Java {needed}, which is too new for JDK {release}; choose one with --jdk");
            return Err(malformed(&path, cause));
        }
        if declaration.name != name {
            return Err(malformed(&path, format!("it declares class {}", declaration.name)));
        }
        if declaration.superclass.is_none() && user {
            return Err(malformed(&path, "it has no superclass"));
        }
        if user {
            file.check_format(&declaration).map_err(|cause| malformed(&path, cause))?;
        }
        let hidden = !user && (name.starts_with("cupper/") || name.starts_with("org/sosy_lab/"));
        let bodies = Vec::new();
        self.define(Definition { declaration, shape: Shape::Object, user, hidden, path, file, bodies }, depth)
    }

    /// Defines a class for a call site in `host`, with a body for each of its methods. `place` tells it from the
    /// others of its host, so that its name does not depend on the order in which sites are linked.
    pub(super) fn define_hidden(
        &self,
        host: ClassId,
        place: &str,
        build: impl FnOnce(&str) -> Linked<(Declaration, Vec<Code>)>,
    ) -> Linked<ClassId> {
        let name = format!("{}$${place}", self.class(host).name);
        if let Some(&known) = self.table(host.is_user()).names.read().get(&name) {
            return Ok(known);
        }
        let (declaration, bodies) = build(&name)?;
        let path = self.class(host).path.clone();
        let made = Definition::made(declaration, Shape::Object, host.is_user());
        self.define(Definition { hidden: true, bodies, path, ..made }, 0)
    }

    fn define(&self, definition: Definition, depth: usize) -> Linked<ClassId> {
        let Definition { declaration, shape, user, hidden, path, file, bodies } = definition;
        if depth > DEEPEST_HIERARCHY {
            return Err(malformed(&path, "its class hierarchy is circular or too deep"));
        }
        check_members(&declaration).map_err(|cause| malformed(&path, cause))?;
        let parent = |name: &String, interface: bool| {
            let parent = self.class(self.load_for(name, user, depth + 1)?);
            if parent.is_interface() != interface || parent.flags.has(Flags::FINAL) {
                let cause = format!("{} cannot inherit from {name}", declaration.name);
                return Err(Box::new(LinkError::Incompatible(cause)));
            }
            Ok(parent.id)
        };
        let superclass = declaration.superclass.as_ref().map(|name| parent(name, false)).transpose()?;
        let interfaces: Vec<_> = declaration.interfaces.iter().map(|name| parent(name, true)).collect::<Linked<_>>()?;

        let table = self.table(user);
        let mut names = table.names.write();
        if let Some(&id) = names.get(&declaration.name) {
            return Ok(id);
        }
        // The lock on the names serialises additions, so the next index is known.
        let id = ClassId(table.classes.count() as u32 * 2 + u32::from(user));
        let parents = superclass.iter().chain(&interfaces);
        let mut supertypes: Vec<_> = parents.flat_map(|&id| self.class(id).supertypes.clone()).collect();
        supertypes.sort_unstable_by_key(|&above| &self.class(above).name);
        supertypes.dedup();
        supertypes.push(id);

        let mut instance_slots = superclass.map_or(Vec::new(), |id| self.class(id).instance_slots.clone());
        let mut static_slots = Vec::new();
        let fields = declaration.fields.into_iter().zip(0..).map(|(raw, index)| {
            let (flags, storage) = (Flags(raw.flags), Storage::of(&raw.descriptor));
            let slots = if flags.has(Flags::STATIC) { &mut static_slots } else { &mut instance_slots };
            slots.push(storage);
            let (id, slot) = (FieldId { class: id, index }, slots.len() as u32 - 1);
            Field { id, name: raw.name, descriptor: raw.descriptor, flags, storage, slot, attributes: raw.attributes }
        });
        let fields = fields.collect();
        let mut bodies = bodies.into_iter();
        let methods = declaration.methods.into_iter().zip(0..).map(|(raw, index)| Method {
            id: MethodId { class: id, index },
            name: raw.name,
            descriptor: raw.descriptor,
            flags: Flags(raw.flags),
            attributes: raw.attributes,
            model: OnceLock::new(),
            contract: OnceLock::new(),
            code: bodies.next().map_or_else(OnceLock::new, |code| OnceLock::from(Ok(code))),
        });
        names.insert(declaration.name.clone(), id);
        table.classes.push(Class {
            id,
            name: declaration.name,
            flags: Flags(declaration.flags),
            shape,
            superclass,
            interfaces,
            supertypes,
            fields,
            methods: methods.collect(),
            instance_slots,
            static_slots,
            hidden,
            path,
            file,
            verified: OnceLock::new(),
        });
        Ok(id)
    }
}

struct Definition {
    declaration: Declaration,
    shape: Shape,
    user: bool,
    hidden: bool,
    path: String,
    file: ClassFile,
    bodies: Vec<Code>,
}

impl Definition {
    fn made(declaration: Declaration, shape: Shape, user: bool) -> Self {
        let path = declaration.name.clone();
        Self { declaration, shape, user, hidden: false, path, file: ClassFile::default(), bodies: Vec::new() }
    }
}

fn check_members(class: &Declaration) -> Result<(), String> {
    let fields = class.fields.iter().map(|field| (field, descriptor::is_field(&field.descriptor)));
    let methods = class.methods.iter().map(|method| (method, Signature::parse(&method.descriptor).is_some()));
    let mut seen = FxHashSet::default();
    for (member, well_formed) in fields.chain(methods) {
        if !well_formed || !seen.insert((&member.name, &member.descriptor)) {
            return Err(format!("member {} {} is malformed or declared twice", member.name, member.descriptor));
        }
    }
    Ok(())
}
