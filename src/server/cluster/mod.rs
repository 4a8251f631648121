//! Jobs on many machines, through NATS. `proto/cupper/broker/broker.proto` has the messages.
//!
//! The front, `cupper serve --nats`, keeps the fair `queue` and the record. It offers a job in a JetStream work queue
//! when there is a place for it. A `worker` pulls the offer, claims the job, gets its program (`fetch`, `packs`) and
//! sends `reports`. The broker may lose or repeat anything: only the front's `roster` says whose a job is.

mod broker;
mod fetch;
mod front;
mod packs;
mod queue;
mod reports;
mod roster;
mod worker;

pub use broker::Broker;
pub use front::Front;
pub use worker::work;
