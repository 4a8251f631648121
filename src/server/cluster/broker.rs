//! The connection to NATS, and the names of what Cupper keeps there.

use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType};
use async_nats::jetstream::{self, object_store};
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr, Subscriber};
use prost::Message;
use tokio::sync::watch;

use super::queue::Place;
use crate::server::certificate_advice;
use crate::server::settings::NatsArgs;

pub const TO_FRONT: &str = "cupper.front.*";
pub const HEARTBEAT: &str = "cupper.front.heartbeat";
pub const CLAIM: &str = "cupper.front.claim";
pub const REPORT: &str = "cupper.front.report";
pub const FETCH: &str = "cupper.front.fetch";
/// From the front to itself, to learn that messages get through.
pub const ECHO: &str = "cupper.front.echo";
/// Asks every worker for a heartbeat now.
pub const ROLL_CALL: &str = "cupper.workers";
pub const QUEUE: &str = "cupper-jobs";
pub const PACKS: &str = "cupper-packs";

/// After this long the broker drops an offer, and the front makes it again.
pub const OFFER_LIFE: Duration = Duration::from_secs(2);
const PACK_LIFE: Duration = Duration::from_secs(600);
const ANSWER_TIME: Duration = Duration::from_secs(5);
pub const RETRY_DELAY: Duration = Duration::from_millis(200);
/// The most data in one message. The broker must take twice that; its default is 1 MiB.
pub const PIECE_BYTES: usize = 128 << 10;

pub fn orders_subject(worker: &str) -> String {
    format!("cupper.worker.{worker}")
}

pub fn offers_subject(place: Place) -> String {
    format!("cupper.jobs.{place}")
}

#[derive(Clone)]
pub struct Broker {
    client: Client,
    pub jetstream: jetstream::Context,
    /// Marks each new connection, a little late. After one the broker may have forgotten everything.
    connections: watch::Sender<()>,
}

impl Broker {
    /// Fails, with a message for the user, on what waiting cannot cure. A broker that is away is sought in the background.
    pub async fn connect(urls: &str, args: &NatsArgs) -> Result<Self, String> {
        // No message quotes the URL, which may hold a password.
        let servers = urls.split(',').map(|url| url.trim().parse()).collect::<Result<Vec<ServerAddr>, _>>();
        let servers = servers.map_err(|_| "--nats needs a URL such as nats://127.0.0.1:4222 or tls://HOST:4222")?;
        let address = servers.iter().map(|it| format!("{}:{}", it.host(), it.port())).collect::<Vec<_>>().join(",");
        let connections = watch::Sender::new(());
        let options = async || options(&servers[0], args, address.clone(), connections.clone()).await;
        let client = match options().await?.connect(&servers).await {
            Ok(client) => check(&client, &address).map(|()| client)?,
            Err(error) if is_outage(&error) => {
                tracing::warn!("cannot reach the broker at {address}, and will keep trying: {error}");
                let connecting = options().await?.retry_on_initial_connect().connect(&servers);
                connecting.await.map_err(|error| refusal(&address, &error))?
            }
            Err(error) => return Err(refusal(&address, &error)),
        };
        Ok(Self { jetstream: jetstream::new(client.clone()), client, connections })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == async_nats::connection::State::Connected
    }

    pub fn reconnections(&self) -> watch::Receiver<()> {
        self.connections.subscribe()
    }

    pub async fn subscribe(&self, subject: String) -> Result<Subscriber, String> {
        self.client.subscribe(subject).await.map_err(|error| format!("cannot subscribe at the broker: {error}"))
    }

    /// It may be lost, and is if the broker is away.
    pub async fn send(&self, subject: impl async_nats::subject::ToSubject, message: &impl Message) {
        if self.is_connected()
            && let Err(error) = self.client.publish(subject, message.encode_to_vec().into()).await
        {
            tracing::warn!("cannot send to the broker: {error}");
        }
    }

    /// `None` if no answer comes.
    pub async fn try_ask<A: Message + Default>(&self, subject: &'static str, question: &impl Message) -> Option<A> {
        self.is_connected().then_some(())?;
        let answer = tokio::time::timeout(ANSWER_TIME, self.client.request(subject, question.encode_to_vec().into()));
        A::decode(answer.await.ok()?.ok()?.payload).ok()
    }

    /// Repeats the question until the front answers.
    pub async fn ask<A: Message + Default>(&self, subject: &'static str, question: &impl Message) -> A {
        loop {
            let mut reconnections = self.reconnections();
            tokio::select! {
                answer = self.try_ask(subject, question) => match answer {
                    Some(answer) => return answer,
                    None => tokio::time::sleep(RETRY_DELAY).await,
                },
                _ = reconnections.changed() => {}
            }
        }
    }

    /// Waits a moment for what was sent to leave this process.
    pub async fn flush(&self) {
        let _ = tokio::time::timeout(Duration::from_secs(1), self.client.flush()).await;
    }

    /// Makes the work queue, its consumers and the object store, unless they exist.
    pub async fn prepare(&self) -> Result<(), async_nats::Error> {
        let queue = stream::Config {
            name: QUEUE.into(),
            subjects: Place::ALL.map(offers_subject).into(),
            retention: RetentionPolicy::WorkQueue,
            storage: StorageType::Memory,
            max_age: OFFER_LIFE,
            ..Default::default()
        };
        let queue = self.jetstream.get_or_create_stream(queue).await?;
        for place in Place::ALL {
            let consumer = pull::Config {
                durable_name: Some(place.to_string()),
                filter_subject: offers_subject(place),
                ack_policy: AckPolicy::Explicit,
                // The front offers again whatever nobody claims.
                max_deliver: 1,
                max_ack_pending: -1,
                // Each worker has one pull waiting.
                max_waiting: 100_000,
                ..Default::default()
            };
            queue.get_or_create_consumer(&place.to_string(), consumer).await?;
        }
        if self.jetstream.get_object_store(PACKS).await.is_err() {
            let packs = object_store::Config { bucket: PACKS.into(), max_age: PACK_LIFE, ..Default::default() };
            self.jetstream.create_object_store(packs).await?;
        }
        Ok(())
    }
}

async fn options(
    server: &ServerAddr,
    args: &NatsArgs,
    address: String,
    connections: watch::Sender<()>,
) -> Result<ConnectOptions, String> {
    let mut options = ConnectOptions::new()
        .name("cupper")
        // A connection that goes silent is given up after three of these.
        .ping_interval(Duration::from_secs(5))
        .reconnect_delay_callback(|tries| Duration::from_millis(50) * tries.min(10) as u32)
        .event_callback(move |event| {
            match event {
                Event::Connected => {
                    tracing::info!("connected to the broker at {address}");
                    connections.send_replace(());
                }
                Event::Disconnected => tracing::warn!("lost the broker at {address}, and will keep trying"),
                Event::Closed => {}
                Event::ClientError(error) => tracing::debug!("the broker at {address}: {error}"),
                event => tracing::warn!("the broker at {address}: {event}"),
            }
            std::future::ready(())
        });
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    options = match (server.username(), server.password()) {
        (Some(user), Some(password)) => options.user_and_password(decoded(user), decoded(password)),
        (Some(token), None) => options.token(decoded(token)),
        (None, _) => options,
    };
    for file in [&args.nats_creds, &args.nats_ca_cert, &args.nats_cert, &args.nats_key].into_iter().flatten() {
        std::fs::File::open(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    }
    if let Some(file) = &args.nats_creds {
        let read = options.credentials_file(file).await;
        options = read.map_err(|error| format!("{} is not a NATS credentials file: {error}", file.display()))?;
    }
    if let Some(file) = &args.nats_ca_cert {
        options = options.add_root_certificates(file.clone()).require_tls(true);
    }
    if let (Some(certificate), Some(key)) = (&args.nats_cert, &args.nats_key) {
        options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
    }
    Ok(options)
}

fn is_outage(error: &ConnectError) -> bool {
    use ConnectErrorKind::{Dns, Io, TimedOut};
    // A TLS alert, such as for a client certificate that is missing, comes as invalid data.
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<std::io::Error>());
    matches!(error.kind(), Dns | Io | TimedOut) && cause.is_none_or(|it| it.kind() != std::io::ErrorKind::InvalidData)
}

fn refusal(address: &str, error: &ConnectError) -> String {
    let advice = match error.kind() {
        ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
            "; give credentials with --nats-creds, or as nats://USER:PASSWORD@HOST".into()
        }
        // The broker has ended the handshake.
        _ if error.to_string().contains("received fatal alert") => {
            "; it may want a client certificate that it trusts, with --nats-cert and --nats-key".into()
        }
        _ => certificate_advice(&error.to_string(), "--nats-ca-cert"),
    };
    format!("cannot use the broker at {address}: {error}{advice}")
}

fn check(client: &Client, address: &str) -> Result<(), String> {
    let info = client.server_info();
    let problem = if !client.is_server_compatible(2, 9, 0) {
        format!("is nats-server {}; Cupper needs 2.9 or later", info.version)
    } else if !info.jetstream {
        "has no JetStream; start nats-server with --jetstream".into()
    } else if info.max_payload < 2 * PIECE_BYTES {
        format!("takes messages of {} bytes; set its max_payload to 1MB", info.max_payload)
    } else {
        return Ok(());
    };
    Err(format!("the broker at {address} {problem}"))
}
