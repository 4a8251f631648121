//! The method that a job verifies, and the client that calls it.
//!
//! `plan` works out what a client can pass to the entry and do before it, `source` writes that as a Java class, the
//! driver, and `coverage` tells whether it is all. `witness` turns the inputs of a run back into Java.

mod all;
mod api;
mod build;
mod concurrent;
mod coverage;
mod driver;
mod getters;
mod laws;
mod list;
mod options;
mod plan;
mod reach;
mod samples;
mod script;
mod select;
mod source;
mod tests;
mod versions;
mod witness;

use std::ops::Range;
use std::sync::Arc;

pub use all::{Entries, Selection};
use api::Api;
pub use api::{Client, is_value};
use build::{Built, Subject};
pub use concurrent::is_meant_for_threads;
pub use coverage::Coverage;
use driver::Driver;
pub use getters::getters;
pub use laws::{is_law_method, law_methods};
pub use list::Listing;
pub use plan::leaves_work_to_subclass;
pub use script::Script;
pub use source::{CALL as DRIVER_CALL, CLASS as DRIVER, Control};
pub use versions::Changes;

use crate::engine::Engine;
use crate::intent::Intent;
use crate::job::{
    Assumptions, Classpath, Deadline, Feature, Input, Location, Property, Reason, Spec, Unknown, Verdict, Witness,
};
use crate::program::{Class, Method, MethodId, Program, Recent, Site};
use crate::vm::{State, Stubs};

/// Without all of these, no driver is built.
pub const DRIVER_USERS: [Feature; 4] =
    [Feature::Exploration, Feature::StaticAnalysis, Feature::Induction, Feature::Summaries];

const VERIFIER: &str = "org/sosy_lab/sv_benchmarks/Verifier";

pub struct Entry {
    /// `CLASS.METHOD`, with the signature if it has overloads.
    pub name: String,
    /// The method itself.
    pub target: MethodId,
    /// `None` for a `main` or a test, which is a whole program.
    pub client: Option<Client>,
    /// The binary name of the class that a replay starts from.
    pub class: String,
    pub method: String,
    /// For a test, the method of `cupper.Tests` that runs it. `method` then ends in its descriptor.
    pub runner: Option<&'static str>,
    /// Whether the environment, system properties and files are inputs.
    pub has_open_world: bool,
    /// A static method without parameters that runs the entry.
    pub launcher: MethodId,
    pub intent: Intent,
    pub assumptions: Assumptions,
    pub warnings: Vec<String>,
    /// Whether the job names a class, of which `target` is some method.
    pub is_about_class: bool,
    coverage: Coverage,
    caller: Caller,
}

enum Caller {
    /// A `main` without inputs is called as it is. Holds the call in Java, if there is one.
    Launcher(String),
    Driver(Box<Driver>),
    TestRunner,
    /// The entry is a class, which is called from two threads.
    Threads(concurrent::Calls),
    /// The launcher then does nothing.
    Nobody,
}

impl Engine {
    /// The entries that a pattern such as `com.acme.*` stands for, but for those that `stubs` match.
    pub fn entries(&self, classpath: &Classpath, pattern: Option<&str>, stubs: &[String]) -> Result<Listing, String> {
        list::list(&self.program(classpath)?, pattern, stubs)
    }

    pub fn tests(&self, classpath: &Classpath, pattern: Option<&str>) -> Result<Listing, String> {
        tests::list(&self.program(classpath)?, pattern)
    }

    fn program(&self, classpath: &Classpath) -> Result<Program, String> {
        Program::new(self.library.clone(), classpath).map_err(|error| error.to_string())
    }

    /// Planning a driver decodes much of a program, so jobs share one for that. Nothing may run on it, or depend on
    /// the order of its ids.
    fn program_for_planning(&self, classpath: &Classpath) -> Result<Arc<Program>, String> {
        let open = || Program::new(self.library.clone(), classpath);
        self.cache::<Recent<Program>>().get(classpath, open).map_err(|error| error.to_string())
    }
}

impl Entry {
    /// Loads a job's program, adding a driver to its class path if the entry needs one.
    pub fn prepare(
        engine: &Engine,
        spec: &mut Spec,
        deadline: &Deadline,
    ) -> Result<(Arc<Program>, Self), Box<Verdict>> {
        Self::load(engine, spec, deadline).map_err(|message| Box::new(Verdict::Error(message)))
    }

    fn load(engine: &Engine, spec: &mut Spec, deadline: &Deadline) -> Result<(Arc<Program>, Self), String> {
        if spec.property == Property::TestPasses {
            let program = engine.program(&spec.classpath)?;
            return Self::of_test(&program, spec).map(|entry| (program.into(), entry));
        }
        if spec.property == Property::ThreadSafe {
            return Self::of_class(engine, &*engine.program_for_planning(&spec.classpath)?, spec, deadline);
        }
        // A `main` mostly needs no driver, and then runs on the program in which it was found.
        let shared = spec.entry.as_ref().map(|_| engine.program_for_planning(&spec.classpath)).transpose()?;
        let shared = shared.filter(|program| !matches!(Subject::of(program, spec), Ok((_, Subject::Main))));
        let program = shared.map_or_else(|| engine.program(&spec.classpath).map(Arc::new), Ok)?;
        let (method, subject) = Subject::of(&program, spec)?;
        let warnings = options::check(&program, spec, method)?;
        let is_main = subject == Subject::Main;
        let built = match build::driver(engine, &program, method, subject, spec, deadline) {
            Ok(Some(built)) => Ok(built),
            Err((reason, detail)) => Err(Unknown { reason, detail, location: Some(program.location(method.id, 0)) }),
            Ok(None) => {
                let owner = Api::new(&program, method).spell(method.id.class);
                let arguments = if method.descriptor == "()V" { "" } else { "new String[0]" };
                let call = owner.filter(|_| method.is_static()).map(|owner| format!("{owner}.main({arguments})"));
                let entry = Self::new(&program, method, method, is_main, spec)?;
                return Ok((program, Self { caller: Caller::Launcher(call.unwrap_or_default()), warnings, ..entry }));
            }
        };

        if let Ok(built) = &built {
            spec.classpath.classes.splice(0..0, built.classes.iter().cloned());
        }
        let (class, index) = (program.class(method.id.class), method.id.index);
        let driver = format!("{}/{}", class.package(), source::CLASS);
        let (owner, program) = (&class.name, engine.program(&spec.classpath)?);
        let method = program.method(MethodId { class: loaded(&program, owner)?.id, index });
        let entry = match built {
            Ok(Built { plan, coverage, assumptions, .. }) => {
                let start = start_of(&program, &driver, source::RUN)?;
                let entry = Self::new(&program, method, start, is_main, spec)?;
                let driver = Driver::new(plan, program.class(start.id.class));
                Self { caller: Caller::Driver(driver.into()), coverage, assumptions, ..entry }
            }
            Err(unknown) => {
                let entry =
                    Self::new(&program, method, start_of(&program, "cupper/Arbitrary", "drop")?, is_main, spec)?;
                Self { coverage: Coverage::Uncalled(unknown), ..entry }
            }
        };
        Ok((program.into(), Self { warnings, ..entry }))
    }

    fn of_class(
        engine: &Engine,
        program: &Program,
        spec: &mut Spec,
        deadline: &Deadline,
    ) -> Result<(Arc<Program>, Self), String> {
        let name = spec.entry.as_deref().ok_or("thread-safe is about a class; name one with --entry CLASS")?;
        let class = select::class_named(program, name)?;
        let index = class
            .methods
            .iter()
            .position(|it| it.name == select::CONSTRUCTOR)
            .ok_or(format!("{name} is an interface"))?;
        let mut api = Api::new(program, &class.methods[index]);
        if Client::Anywhere.can_name(program, class) {
            api.client = Client::Anywhere;
        }
        let unsupported = |why| (Reason::Unsupported, format!("no client can call it: {why}"));
        let built = concurrent::Calls::of(&api, class).map_err(unsupported).and_then(|mut calls| {
            let write = |lines: &[usize]| calls.leave_out(lines).ok().map(|()| calls.source(api.package));
            driver::compile_until_accepted(engine, &spec.classpath, deadline, write).map(|classes| (calls, classes))
        });
        if let Ok((_, classes)) = &built {
            spec.classpath.classes.splice(0..0, classes.iter().cloned());
        }
        let (driver, program) = (format!("{}/{}", api.package, source::CLASS), engine.program(&spec.classpath)?);
        let target = &loaded(&program, &class.name)?.methods[index];
        let (start, caller, coverage) = match built {
            Ok((calls, _)) => (
                start_of(&program, &driver, source::RUN)?,
                Caller::Threads(calls),
                Coverage::Bounded(concurrent::BOUND),
            ),
            Err((reason, detail)) => {
                let unknown = Unknown { reason, detail, location: Some(program.location(target.id, 0)) };
                (start_of(&program, "cupper/Arbitrary", "drop")?, Caller::Nobody, Coverage::Uncalled(unknown))
            }
        };
        let entry = Self::new(&program, target, start, false, spec)?;
        Ok((program.into(), Self { has_open_world: false, caller, coverage, ..entry }))
    }

    fn of_test(program: &Program, spec: &Spec) -> Result<Self, String> {
        let test = tests::one(program, spec.entry.as_deref())?;
        test.check_annotations(program)?;
        let (method, runner) = (format!("{}{}", test.method.name, test.method.descriptor), test.runner(program));
        Ok(Self {
            name: test.name(program),
            class: test.class.binary_name(),
            launcher: program.test_launcher(test.class.id, &method, runner).map_err(|error| error.to_string())?,
            method,
            runner: Some(runner),
            has_open_world: false,
            warnings: options::check(program, spec, test.method)?,
            caller: Caller::TestRunner,
            ..Self::new(program, test.method, test.method, true, spec)?
        })
    }

    fn new(program: &Program, target: &Method, start: &Method, is_main: bool, spec: &Spec) -> Result<Self, String> {
        let launcher = if start.id.class.is_user() { program.launcher(start.id) } else { Ok(start.id) };
        Ok(Self {
            name: match spec.property {
                Property::ThreadSafe | Property::ObjectLaws => program.class(target.id.class).binary_name(),
                _ => select::name(program, target),
            },
            target: target.id,
            client: (!is_main).then(|| Client::of(program, target)),
            class: program.class(start.id.class).binary_name(),
            method: start.name.clone(),
            runner: None,
            has_open_world: spec.open_world && !program.class(target.id.class).file.has_any_name(&[VERIFIER]),
            launcher: launcher.map_err(|error| error.to_string())?,
            intent: Intent::new(program, spec, (!is_main).then_some(target))?,
            assumptions: Assumptions::new(),
            warnings: Vec::new(),
            is_about_class: matches!(spec.property, Property::ThreadSafe | Property::ObjectLaws),
            coverage: Coverage::Complete,
            caller: Caller::Nobody,
        })
    }

    /// Whether the runs from the launcher are all that a client can bring about.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Whether the entry is a method of a library, which may have several faults, and not a whole program.
    pub fn is_driven(&self) -> bool {
        self.client.is_some()
    }

    fn driver(&self) -> Option<&Driver> {
        match &self.caller {
            Caller::Driver(driver) => Some(driver),
            Caller::Launcher(_) | Caller::TestRunner | Caller::Threads(_) | Caller::Nobody => None,
        }
    }

    pub fn has_driver(&self) -> bool {
        self.driver().is_some()
    }

    /// Whether the driver may call the program before it calls the entry, other than to construct objects.
    pub fn has_earlier_calls(&self) -> bool {
        self.driver().is_some_and(|driver| driver.plan.has_steps())
    }

    pub fn is_driver(&self, at: &Location) -> bool {
        self.driver().is_some_and(|driver| driver.contains(at))
            || matches!(self.caller, Caller::Threads(_)) && at.class.ends_with(source::CLASS)
    }

    /// What an input that is read here decides, if it is no value.
    pub fn control(&self, site: Site) -> Option<Control> {
        self.driver()?.control(site)
    }

    /// Whether a state is in one of the client's earlier calls. What goes wrong there is no fault of the entry.
    pub fn is_preparing(&self, program: &Program, state: &State) -> bool {
        self.driver().is_some_and(|driver| driver.is_preparing(program, state))
    }

    /// How many earlier calls, elements of collections and nested values a state has had so far.
    pub fn extent(&self, state: &State) -> usize {
        self.driver().map_or(0, |driver| driver.extent(state))
    }

    /// The ranges of a run's inputs that each stand for an earlier call or an element, and could be left out.
    pub fn optional_inputs(&self, inputs: &[Input]) -> Vec<Range<usize>> {
        self.driver().map(|driver| driver.optional_inputs(inputs)).unwrap_or_default()
    }

    /// A run's inputs as the user knows them: those that the driver read become Java.
    pub fn present(&self, program: &Program, witness: Witness) -> Witness {
        match &self.caller {
            Caller::Driver(driver) => driver.present(witness),
            Caller::TestRunner => tests::present(program, self.target, witness),
            Caller::Launcher(call) => Witness { call: call.clone(), ..witness },
            Caller::Threads(calls) => calls.present(witness),
            Caller::Nobody => witness,
        }
    }
}

fn loaded<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    program.load(name.trim_start_matches('/')).map(|id| program.class(id)).map_err(|error| error.to_string())
}

fn start_of<'p>(program: &'p Program, class: &str, name: &str) -> Result<&'p Method, String> {
    loaded(program, class)?.method(name, "()V").ok_or(format!("{class} has no method {name}"))
}

pub fn stubs(patterns: &[String]) -> Option<Stubs> {
    let patterns = Some(patterns.to_vec()).filter(|patterns| !patterns.is_empty())?;
    let is_stubbed =
        move |method: &str| !method.contains(source::CLASS) && options::stub_of(&patterns, method).is_some();
    Some(Arc::new(is_stubbed) as Stubs)
}
