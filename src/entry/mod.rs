//! The method that a job verifies, and the code that calls it.

mod driver;
mod list;
mod options;
mod recipe;
mod select;

use std::sync::Arc;

use driver::Driver;
use list::Listing;
use recipe::Kitchen;

use crate::engine::Engine;
use crate::intent::Intent;
use crate::job::{Assumptions, Classpath, Deadline, File, Location, Reason, Spec, Unknown, Verdict, Witness};
use crate::program::{Method, MethodId, Program, descriptor};
use crate::vm::{Site, Stubs};

pub struct Entry {
    /// `CLASS.METHOD`, with the signature if it has overloads.
    pub name: String,
    /// The binary name of the class that a replay starts from.
    pub class: String,
    pub method: String,
    /// A static method without parameters that runs the entry.
    pub launcher: MethodId,
    pub intent: Intent,
    pub assumptions: Assumptions,
    pub warnings: Vec<String>,
    /// `None` for a `main`, which is called as it is.
    driver: Option<Driver>,
    /// Without a driver, the call in Java.
    call: String,
}

impl Engine {
    /// The entries that a pattern such as `com.acme.*` stands for, but for those that `stubs` match.
    pub fn entries(&self, classpath: &Classpath, pattern: Option<&str>, stubs: &[String]) -> Result<Listing, String> {
        list::list(&self.program(classpath)?, pattern, stubs)
    }

    fn program(&self, classpath: &Classpath) -> Result<Program, String> {
        Program::new(self.library.clone(), classpath).map_err(|error| error.to_string())
    }
}

impl Entry {
    /// Loads a job's program, adding a driver to its class path if the entry needs one.
    pub fn prepare(engine: &Engine, spec: &mut Spec, deadline: &Deadline) -> Result<(Program, Self), Box<Verdict>> {
        let error = |message: String| Box::new(Verdict::Error(message));
        let program = engine.program(&spec.classpath).map_err(error)?;
        let method = select::one(&program, spec.entry.as_deref()).map_err(error)?;
        let warnings = options::check(&program, spec, method).map_err(error)?;
        let (class, name) = (program.class(method.id.class), select::name(&program, method));
        let mut kitchen = Kitchen {
            program: &program,
            package: class.package(),
            stubs: &spec.stubs,
            all_nullable: spec.nullable_parameters,
            assumptions: Default::default(),
            objects: 0,
        };
        if select::main_of(&program, class).is_some_and(|main| main.id == method.id) {
            let arguments = if method.descriptor == "()V" { "" } else { "new String[0]" };
            let owner = kitchen.spell(&descriptor::of_class(&class.name)).ok().filter(|_| method.is_static());
            let call = owner.map(|owner| format!("{owner}.main({arguments})")).unwrap_or_default();
            let intent = Intent::new(&program, spec, None).map_err(error)?;
            let entry = Self::new(&program, method, name, intent).map_err(error)?;
            return Ok((program, Self { call, warnings, ..entry }));
        }

        let location = Some(program.location(method.id, 0));
        let unknown =
            |reason, detail| Box::new(Verdict::Unknown(Unknown { reason, detail, location: location.clone() }));
        let driver = Driver::new(&mut kitchen, method);
        let driver =
            driver.map_err(|why| unknown(Reason::Unsupported, format!("its arguments cannot be built: {why}")))?;
        let assumptions = kitchen.assumptions;
        let source =
            File { name: format!("{}.java", driver::CLASS), bytes: driver.source(class.package()).into_bytes().into() };
        let classes =
            engine.compiler.compile(&[source], &spec.classpath, None, deadline).map_err(|why| {
                match deadline.passed() {
                    true => unknown(Reason::Timeout, "the time ran out while its call was compiled".into()),
                    false => unknown(Reason::Unsupported, format!("Java code cannot call it: {why}")),
                }
            })?;
        spec.classpath.classes.splice(0..0, classes);
        let start = format!("{}/{}", class.package(), driver::CLASS);

        let program = engine.program(&spec.classpath).map_err(error)?;
        let start = program.class(program.load(start.trim_start_matches('/')).map_err(|why| error(why.to_string()))?);
        let start = start.method(driver::METHOD, "()V").ok_or_else(|| error("the driver has no entry".into()))?;
        let intent = Intent::new(&program, spec, Some(select::one(&program, Some(&name)).map_err(error)?));
        let entry = Self::new(&program, start, name, intent.map_err(error)?).map_err(error)?;
        Ok((program, Self { driver: Some(driver), assumptions, warnings, ..entry }))
    }

    fn new(program: &Program, start: &Method, name: String, intent: Intent) -> Result<Self, String> {
        Ok(Self {
            name,
            class: program.class(start.id.class).binary_name(),
            method: start.name.clone(),
            launcher: program.launcher(start.id).map_err(|error| error.to_string())?,
            intent,
            assumptions: Assumptions::new(),
            warnings: Vec::new(),
            driver: None,
            call: String::new(),
        })
    }

    /// Whether the entry is a method of a library, which may have several faults, and not a whole program.
    pub fn is_driven(&self) -> bool {
        self.driver.is_some()
    }

    pub fn is_driver(&self, at: &Location) -> bool {
        self.is_driven()
            && at.class.strip_prefix(&self.class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    }

    /// Whether an input read here is the size of an argument.
    pub fn reads_size(&self, program: &Program, site: Site) -> bool {
        self.is_driven()
            && program.method(site.method).name == driver::SIZE
            && program.class(site.method.class).binary_name() == self.class
    }

    /// A run's inputs as the user knows them: those that the driver read become the entry's arguments.
    pub fn present(&self, witness: Witness) -> Witness {
        let Some(driver) = &self.driver else { return Witness { call: self.call.clone(), ..witness } };
        // A stub's results are read in a nested class, while the method runs.
        let (built, inputs): (Vec<_>, _) =
            witness.inputs.into_iter().partition(|input| input.location.class == self.class);
        let (arguments, call) = driver.arguments(built.into_iter().map(|input| input.value));
        Witness { inputs, arguments, call }
    }
}

pub fn stubs(patterns: &[String]) -> Option<Stubs> {
    let patterns = patterns.to_vec();
    (!patterns.is_empty())
        .then(|| Arc::new(move |method: &str| patterns.iter().any(|it| recipe::covers(it, method))) as Stubs)
}
