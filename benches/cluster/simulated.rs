//! Workers of one core that speak the whole protocol, each on a connection of its own, and run nothing.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use parking_lot::Mutex;
use prost::Message;
use tokio_stream::StreamExt;

use crate::server::harness::api as v1;
use messages::{Claim, Ending, Heartbeat, Offer, Receipt, Record, Report, record::Kind};

#[allow(dead_code, reason = "these workers fetch nothing")]
mod messages {
    tonic::include_proto!("cupper.broker");
}

struct Worker {
    client: async_nats::Client,
    /// With its attempts of the moment.
    heartbeat: Mutex<Heartbeat>,
    report: Vec<u8>,
    job_time: Duration,
}

/// Each job takes `job_time` and ends with `outcome`.
pub async fn start(url: &str, count: usize, outcome: v1::Outcome, job_time: Duration) {
    let build = blake3::hash(&std::fs::read(env!("CARGO_BIN_EXE_cupper")).unwrap()).to_string();
    let identity = Heartbeat { versions: outcome.versions.clone(), build, cores: 1, ..Heartbeat::default() };
    let ending = Kind::Ending(Box::new(Ending { outcome: Some(outcome), questions: Vec::new() }));
    let report = Record { kind: Some(ending) }.encode_length_delimited_to_vec();
    for number in 0..count {
        let heartbeat = Heartbeat { worker: number.to_string(), name: number.to_string(), ..identity.clone() }.into();
        let client = async_nats::connect(url).await.unwrap();
        let worker = Arc::new(Worker { client, heartbeat, report: report.clone(), job_time });
        tokio::spawn(worker.clone().beat());
        for place in ["core", "spare"] {
            tokio::spawn(worker.clone().work(place));
        }
    }
}

impl Worker {
    async fn beat(self: Arc<Self>) {
        let subject = format!("cupper.worker.{}", self.heartbeat.lock().worker);
        let mut orders = self.client.subscribe(subject).await.unwrap();
        loop {
            let heartbeat = self.heartbeat.lock().encode_to_vec();
            self.client.publish("cupper.front.heartbeat", heartbeat.into()).await.unwrap();
            let _ =
                tokio::time::timeout(Duration::from_secs(1), async { while orders.next().await.is_some() {} }).await;
        }
    }

    async fn ask(&self, subject: &'static str, question: impl Message) -> bool {
        let answer = self.client.request(subject, question.encode_to_vec().into()).await.unwrap();
        Receipt::decode(answer.payload).unwrap().accepted
    }

    async fn work(self: Arc<Self>, place: &str) {
        let jetstream = async_nats::jetstream::new(self.client.clone());
        let consumer: PullConsumer = loop {
            match jetstream.get_consumer_from_stream(place, "cupper-jobs").await {
                Ok(consumer) => break consumer,
                Err(_) => tokio::time::sleep(Duration::from_millis(200)).await,
            }
        };
        loop {
            let mut batch = consumer.batch().max_messages(1).expires(Duration::from_secs(5)).messages().await.unwrap();
            let Some(Ok(message)) = batch.next().await else { continue };
            message.ack().await.unwrap();
            let Offer { front, job, .. } = Offer::decode(message.payload.clone()).unwrap();
            let (worker, attempt) = (self.heartbeat.lock().worker.clone(), uuid::Uuid::new_v4().to_string());
            if self.ask("cupper.front.claim", Claim { front, job, worker, attempt: attempt.clone() }).await {
                self.heartbeat.lock().attempts.push(attempt.clone());
                tokio::time::sleep(self.job_time).await;
                self.heartbeat.lock().attempts.retain(|other| *other != attempt);
                self.ask("cupper.front.report", Report { attempt, offset: 0, data: self.report.clone() }).await;
            }
        }
    }
}
