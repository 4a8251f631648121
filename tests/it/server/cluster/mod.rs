//! A front and its workers, on a real nats-server.

mod access;
mod chaos;
mod jobs;
mod outages;
mod rig;
