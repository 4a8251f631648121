//! Plans and compiles the driver that a job's property needs.

use super::api::Api;
use super::coverage::{self, Coverage, Omission};
use super::plan::{Options, Plan, Planner};
use super::{DRIVER_USERS, driver, laws, options, select, versions};
use crate::engine::Engine;
use crate::job::{Assumptions, Deadline, File, Property, Reason, Spec};
use crate::program::{Flags, Method, Program};

/// What a driver calls.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Main,
    Method,
    /// The methods of the entry's class that have laws.
    Laws,
    /// A method in both versions.
    Versions,
}

/// A driver that is compiled and not yet loaded.
pub struct Built {
    pub plan: Plan,
    pub classes: Vec<File>,
    pub coverage: Coverage,
    pub assumptions: Assumptions,
}

impl Subject {
    /// With the entry, which for a class is one of its methods.
    pub fn of<'p>(program: &'p Program, spec: &Spec) -> Result<(&'p Method, Self), String> {
        if spec.property == Property::ObjectLaws {
            return laws::entry(program, spec.entry.as_deref()).map(|method| (method, Self::Laws));
        }
        let method = select::one(program, spec.entry.as_deref())?;
        let main = select::main_of(program, program.class(method.id.class));
        match spec.property {
            Property::SameBehaviour if !program.has_two_versions() => {
                Err("same-behaviour needs two versions of the program; run `cupper diff OLD NEW`".into())
            }
            Property::SameBehaviour if program.counterpart_of_method(method).is_none() => {
                Err(format!("the old version has no method {} with the same signature", select::name(program, method)))
            }
            Property::SameBehaviour => Ok((method, Self::Versions)),
            _ => Ok((method, if main.is_some_and(|main| main.id == method.id) { Self::Main } else { Self::Method })),
        }
    }
}

/// `None` for a `main` that needs none.
pub fn driver(
    engine: &Engine,
    program: &Program,
    entry: &Method,
    subject: Subject,
    spec: &Spec,
    deadline: &Deadline,
) -> Result<Option<Built>, (Reason, String)> {
    let is_main = subject == Subject::Main;
    if is_main && !spec.open_world {
        return Ok(None);
    }
    if !is_main && !DRIVER_USERS.into_iter().any(|feature| spec.features.has(feature)) {
        return Err((Reason::Unsupported, "exploration is disabled, and no prover that is left succeeded".into()));
    }
    let unsupported = |why| (Reason::Unsupported, format!("no client can call it: {why}"));
    tracing::debug!("a driver is needed");
    let (mut api, class) = (Api::new(program, entry), program.class(entry.id.class));
    api.is_paired = subject == Subject::Versions;
    if api.is_paired && !entry.flags.has(Flags::PRIVATE) && !api.can_call(entry) {
        return Err(unsupported("it is not accessible in both versions".into()));
    }
    let is_stubbed = |name: &str| options::stub_of(&spec.stubs, name).is_some();
    let options = Options { all_nullable: spec.nullable_parameters && !is_main, is_stubbed: &is_stubbed };
    let mut planner = match Planner::new(api, entry, options) {
        Ok(planner) if is_main && !planner.main_has_inputs() => return Ok(None),
        // The launcher reports what is wrong with it.
        Err(_) if is_main => return Ok(None),
        planner => planner.map_err(unsupported)?,
    };
    match subject {
        Subject::Main => planner.plan_main(),
        Subject::Method | Subject::Versions => planner.plan_call(),
        Subject::Laws => planner.plan_laws(class, laws::must_agree_with_equals(program, class, &spec.sources)),
    }
    .map_err(unsupported)?;
    let compared = (subject == Subject::Versions).then(|| plan_comparison(&mut planner));
    tracing::debug!(entry = program.describe(entry.id), "the driver is planned");
    let mut classes = driver::compile(engine, &mut planner.plan, planner.api.package, &spec.classpath, deadline)?;
    tracing::debug!(classes = classes.len(), "the driver is compiled");
    if subject == Subject::Versions {
        classes = versions::for_both(program, planner.api.package, classes).map_err(unsupported)?;
    }
    let (coverage, assumptions) = match compared {
        _ if is_main => (Coverage::Complete, Assumptions::new()),
        Some(_) if planner.plan.has_rejected() => (Coverage::Partial(Omission::UnscannedCode), Assumptions::new()),
        Some(covered) => covered,
        None => coverage::of(&planner),
    };
    Ok(Some(Built { plan: planner.plan, classes, coverage, assumptions }))
}

/// Returns the coverage of the call. That of the later calls counts only where objects are built differently.
fn plan_comparison(planner: &mut Planner) -> (Coverage, Assumptions) {
    planner.plan_comparison();
    let (coverage, mut assumptions) = coverage::of(planner);
    let probed = planner.plan_later_calls();
    if let ((Coverage::Complete, more), Some(comparison)) = (coverage::of(planner), &mut planner.plan.comparison) {
        assumptions.extend(more.into_iter().filter(|_| !probed.is_empty()));
        comparison.probed = probed;
    }
    (coverage, assumptions)
}
