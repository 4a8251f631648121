//! What declarations say beyond their types: `throws` clauses, annotations and permitted subclasses.

use super::classfile::Reader;
use super::{Attribute, Class, Method, Parsed, descriptor};

/// Annotations nest no deeper than this in any real class.
const DEEPEST: usize = 32;

/// Annotations are known by their simple names, which many libraries share.
const NULLABLE: [&str; 3] = ["Nullable", "CheckForNull", "NullableDecl"];
const INJECTED: [&str; 6] = ["Inject", "Autowired", "Resource", "Value", "EJB", "PersistenceContext"];

/// What an annotation is on.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// A field, or a method and its result.
    Member,
    /// Counted from the last, since an attribute may leave out those that the compiler adds in front.
    ParameterFromEnd(usize),
    Parameter(usize),
}

impl Class {
    /// The classes in the method's `throws` clause.
    pub fn thrown(&self, method: &Method) -> Vec<String> {
        let reader = self.file.attribute_in(&method.attributes, "Exceptions");
        reader.and_then(|mut reader| reader.list(|row| self.file.class(row.u16()?)).ok()).unwrap_or_default()
    }

    pub fn is_sealed(&self) -> bool {
        self.file.attribute("PermittedSubclasses").is_some()
    }

    /// Whether a container sets the field, or calls the method, that has these attributes.
    pub fn is_injected(&self, attributes: &[Attribute]) -> bool {
        self.annotated(attributes, &INJECTED).contains(&Target::Member)
    }

    /// Whether a tool wrote the class, or this method of it, and says so.
    pub fn is_generated(&self, method: &Method) -> bool {
        let is_marked = |attributes: &[Attribute]| self.annotated(attributes, &["Generated"]).contains(&Target::Member);
        is_marked(&self.file.attributes) || is_marked(&method.attributes)
    }

    /// Whether the field, or the result of the method, that has these attributes is annotated as nullable.
    pub fn is_nullable(&self, attributes: &[Attribute]) -> bool {
        self.annotated(attributes, &NULLABLE).contains(&Target::Member)
    }

    /// For each parameter of the descriptor, whether it is annotated as nullable.
    pub fn nullable_parameters(&self, method: &Method) -> Vec<bool> {
        let (count, targets) = (method.signature().parameters.len(), self.annotated(&method.attributes, &NULLABLE));
        let is_nullable = |index| {
            targets.contains(&Target::Parameter(index)) || targets.contains(&Target::ParameterFromEnd(count - index))
        };
        (0..count).map(is_nullable).collect()
    }

    /// Whether the class has an annotation of this simple name, from any package.
    pub fn is_marked(&self, name: &str) -> bool {
        !self.annotated(&self.file.attributes, &[name]).is_empty()
    }

    /// The classes of the annotations that reflection finds on a member with these attributes.
    pub fn annotations(&self, attributes: &[Attribute]) -> Vec<String> {
        let search = AnnotationSearch { class: self, names: &[], found: Vec::new() };
        let reader = self.file.attribute_in(attributes, "RuntimeVisibleAnnotations");
        reader.and_then(|mut reader| reader.list(|reader| search.class_of(reader, 0)).ok()).unwrap_or_default()
    }

    /// The same for the class itself.
    pub fn own_annotations(&self) -> Vec<String> {
        self.annotations(&self.file.attributes)
    }

    /// What has an annotation of one of these names. A damaged attribute counts as far as it can be read.
    fn annotated(&self, attributes: &[Attribute], names: &[&str]) -> Vec<Target> {
        let mut search = AnnotationSearch { class: self, names, found: Vec::new() };
        for visibility in ["Visible", "Invisible"] {
            let attribute = |kind| self.file.attribute_in(attributes, &format!("Runtime{visibility}{kind}Annotations"));
            attribute("").map(|mut reader| search.declaration(&mut reader, Target::Member));
            attribute("Parameter").map(|reader| search.parameters(reader));
            attribute("Type").map(|reader| search.type_uses(reader));
        }
        search.found
    }
}

struct AnnotationSearch<'a> {
    class: &'a Class,
    names: &'a [&'a str],
    found: Vec<Target>,
}

impl AnnotationSearch<'_> {
    fn declaration(&mut self, reader: &mut Reader, target: Target) -> Parsed<()> {
        let matches = reader.list(|reader| self.annotation(reader, 0))?;
        self.found.extend(matches.contains(&true).then_some(target));
        Ok(())
    }

    fn parameters(&mut self, mut reader: Reader) -> Parsed<()> {
        let listed = usize::from(reader.u8()?);
        (1..=listed).rev().try_for_each(|left| self.declaration(&mut reader, Target::ParameterFromEnd(left)))
    }

    /// JVMS 4.7.20, for the targets that a field's or method's own attribute can have.
    fn type_uses(&mut self, mut reader: Reader) -> Parsed<()> {
        const FIELD: u8 = 0x13;
        const RESULT: u8 = 0x14;
        const RECEIVER: u8 = 0x15;
        const PARAMETER: u8 = 0x16;
        for _ in 0..reader.u16()? {
            let kind = reader.u8()?;
            let target = reader.take(match kind {
                FIELD | RESULT | RECEIVER => 0,
                0x01 | PARAMETER => 1,
                _ => 2,
            })?;
            let steps = usize::from(reader.u8()?);
            reader.take(2 * steps)?;
            match (self.annotation(&mut reader, 0)? && steps == 0, kind) {
                (true, FIELD | RESULT) => self.found.push(Target::Member),
                (true, PARAMETER) => self.found.push(Target::Parameter(target[0].into())),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads one annotation, and tells whether it has one of the names.
    fn annotation(&self, reader: &mut Reader, depth: usize) -> Parsed<bool> {
        Ok(self.class_of(reader, depth)?.rsplit(['/', '$']).next().is_some_and(|simple| self.names.contains(&simple)))
    }

    fn class_of(&self, reader: &mut Reader, depth: usize) -> Parsed<String> {
        let name = self.class.file.name(reader.u16()?)?;
        reader.list(|reader| reader.u16().and_then(|_| self.skip_element(reader, depth + 1)))?;
        Ok(descriptor::class_name(&name).into())
    }

    fn skip_element(&self, reader: &mut Reader, depth: usize) -> Parsed<()> {
        match reader.u8()? {
            _ if depth > DEEPEST => Err("annotations nest too deeply".into()),
            b'e' => reader.u32().map(drop),
            b'@' => self.annotation(reader, depth).map(drop),
            b'[' => reader.list(|reader| self.skip_element(reader, depth + 1)).map(drop),
            _ => reader.u16().map(drop),
        }
    }
}
