//! One build of a program, which answers the questions that jobs have [recorded](crate::program::reliance).
//!
//! An answer is a digest. A verdict holds for any build that gives the same answers to its job's questions.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use blake3::Hash;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::intent::documented_exceptions;
use crate::job::{Classpath, File};
use crate::program::reliance::{MethodName, Question};
use crate::program::{Class, ClassId, Mention, Method, Program, Shape};
use crate::prove::Index;

pub struct Build {
    index: Index,
    sources: Vec<File>,
    classes: Mutex<FxHashMap<String, Hash>>,
}

fn digest(answer: impl Debug) -> Hash {
    blake3::hash(format!("{answer:?}").as_bytes())
}

impl Build {
    /// The error is fit to show to the user.
    pub fn new(engine: &Engine, classpath: &Classpath, sources: Vec<File>) -> Result<Self, String> {
        let program = Program::new(Arc::clone(&engine.library), classpath).map_err(|error| error.to_string())?;
        Ok(Self { index: Index::new(program), sources, classes: Mutex::default() })
    }

    pub fn program(&self) -> &Program {
        &self.index.program
    }

    /// What every job relies on without asking.
    pub fn outline(&self) -> [bool; 3] {
        let files = self.program().files();
        [files.has_loose(), files.has_jars(), self.index.is_complete()]
    }

    pub(super) fn class(&self, name: &str) -> Option<&Class> {
        self.program().load(name).ok().map(|id| self.program().class(id))
    }

    fn method(&self, name: &MethodName) -> Option<(&Class, &Method)> {
        let class = self.class(&name.class)?;
        Some((class, class.method(&name.name, &name.descriptor)?))
    }

    /// The name of a method's source file, and its lines in order.
    pub fn lines(&self, method: &MethodName) -> Option<(String, Vec<u32>)> {
        let (class, method) = self.method(method)?;
        Some((class.source_file()?, class.lines(method)))
    }

    /// The name of a class's source file.
    pub fn source_file(&self, class: &str) -> Option<String> {
        self.class(class)?.source_file()
    }

    pub fn answer(&self, question: &Question) -> Hash {
        let (program, index) = (self.program(), &self.index);
        let names = |classes: &[ClassId]| -> Vec<_> { classes.iter().map(|&it| &program.class(it).name).collect() };
        // A job that only counts the classes in a list has not asked about each, but may rely on where they come from.
        let list = |classes: &[ClassId]| -> Vec<_> {
            classes.iter().map(|&it| program.class(it)).map(|it| (&it.name, self.origin(it))).collect()
        };
        match question {
            Question::Class(name) => self.declarations(name),
            Question::Code(name) => digest(self.method(name).map(|(class, method)| self.code(class, method))),
            Question::Lines(name) => digest(self.lines(name)),
            Question::Documented(name) => {
                digest(self.method(name).map(|(_, method)| documented_exceptions(program, method, &self.sources)))
            }
            Question::HasName(class, wanted) => {
                let wanted: Vec<&str> = wanted.iter().map(String::as_str).collect();
                digest(self.class(class).map(|class| class.file.has_any_name(&wanted)))
            }
            Question::Members(class) => digest(self.class(class).map(|class| -> BTreeSet<_> {
                class.file.named_members().map(|(_, it)| (it.class, it.name, it.descriptor)).collect()
            })),
            Question::Using(class, member) => digest(self.class(class).map(|class| -> Vec<_> {
                let may_use = |it: &&Method| it.has_code() && program.code(it).map_or(true, |code| code.uses(member));
                class.methods.iter().filter(may_use).map(|it| (&it.name, &it.descriptor)).collect()
            })),
            Question::Related(relation, class) => digest(
                self.class(class)
                    .map(|class| list(&program.related(*relation, class).map(|other| other.id).collect::<Vec<_>>())),
            ),
            Question::Subtypes(class) => digest(self.class(class).map(|class| list(index.subtypes(class.id)))),
            Question::Nest(top_level) => digest(list(index.nest_named(top_level))),
            Question::LambdaHosts(class) => digest(self.class(class).map(|class| list(index.lambda_hosts(class.id)))),
            Question::Mentioning(mention @ Mention::Handle(name)) => {
                let holders = index.mentioning(mention);
                let handles = |&holder: &ClassId| -> Vec<_> {
                    program.class(holder).handles().filter(|handle| handle.name == *name).collect()
                };
                digest((names(holders), holders.iter().map(handles).collect::<Vec<_>>()))
            }
            Question::Mentioning(mention) => digest(list(index.mentioning(mention))),
            Question::ClassNames => {
                let files = program.files();
                digest([files.loose_classes(), files.own_classes(), files.all_classes()])
            }
            Question::IsSmall(classes) => digest(index.has_at_most(*classes)),
            Question::Resource(name) => digest(
                program
                    .files()
                    .resources(name)
                    .map(|files| -> Vec<_> { files.iter().map(|file| blake3::hash(&file.bytes)).collect() }),
            ),
        }
    }

    /// Whether a class lies in a jar, and in a library.
    fn origin(&self, class: &Class) -> (bool, bool) {
        (class.jar().is_some(), self.program().is_library(class))
    }

    /// Of a class and all above it.
    fn declarations(&self, name: &str) -> Hash {
        if let Some(&known) = self.classes.lock().get(name) {
            return known;
        }
        let program = self.program();
        let answer = match program.load(name).map(|id| program.class(id)) {
            Ok(class) if !class.id.is_user() => digest(name),
            Ok(&Class { shape: Shape::Array { element, .. }, .. }) => {
                digest((name, self.declarations(&program.class(element).name)))
            }
            Ok(class) => {
                let parents = class.superclass.iter().chain(&class.interfaces);
                let parents: Vec<_> = parents.map(|&parent| self.declarations(&program.class(parent).name)).collect();
                digest((class.declaration_digest(), self.origin(class), parents))
            }
            Err(error) => digest(error),
        };
        self.classes.lock().insert(name.into(), answer);
        answer
    }

    /// A program that jobs share links each instruction once, so a job does not ask again for the classes that it names.
    fn code(&self, class: &Class, method: &Method) -> impl Debug + use<> {
        let linked = self.program().code(method).map(drop);
        let code = class.method_digest(method).map(|code| {
            let named: Vec<_> = code.named.iter().map(|name| self.declarations(name)).collect();
            (code.digest, named)
        });
        (linked, code)
    }
}
