//! Holds a contract itself against the JVM, for the rows that are one call of a known method.

use super::Judgement;
use super::jvm::{Ending, Noted};
use crate::contract::{CallsBack, Contract, Returns, Writes};
use crate::program::Program;

pub fn judge(program: &Program, contract: &Contract, is_void: bool, real: &Noted) -> Judgement {
    let broken = match &real.ending {
        // What a callback throws, writes or makes the method throw is the program's own doing.
        _ if real.called_back() => (contract.calls_back == CallsBack::Never).then_some("it called back".into()),
        _ if real.wrote && contract.writes == Writes::Nothing => Some("it wrote to an argument".into()),
        Ending::Threw(name) => {
            let class = |name: &str| program.load(&name.replace('.', "/")).unwrap();
            let is_demanded = contract.demands.iter().any(|demand| class(demand.exception().class()) == class(name));
            let is_listed = contract.throws.iter().any(|listed| program.is_subtype(class(name), class(listed.class())));
            (!is_demanded && !is_listed).then(|| format!("it threw {name}"))
        }
        _ if contract.returns == Returns::Never => Some("it returned".into()),
        _ if is_void => None,
        Ending::Null => (contract.returns != Returns::ValueOrNull).then_some("it returned null".into()),
        Ending::Other if contract.returns == Returns::FirstArgument => Some("it returned another object".into()),
        Ending::First | Ending::Other => None,
    };
    broken.map_or(Judgement::Agrees, Judgement::Disagrees)
}
