//! Corrects the statuses that calls end with, whichever handler made them.

use std::task::{Context, Poll};
use std::time::Duration;

use http::{HeaderMap, Request, Response};
use tokio::time::{Instant, timeout_at};
use tonic::codegen::BoxFuture;
use tonic::{Code, Status};

use crate::store::Store;

/// A status travels percent-encoded in a header, and many clients take no more than 8 KiB of headers.
const MESSAGE_BYTES: usize = 6000;
/// Tonic has a timer of its own around this service, and ends a call as `CANCELLED` when that fires. Timers count
/// whole milliseconds, so this much sooner comes first.
const LEAD: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Statuses<S> {
    inner: S,
    store: Store,
}

pub fn layer<S>(store: &Store) -> tower::layer::LayerFn<impl Fn(S) -> Statuses<S> + Clone + use<S>> {
    let store = store.clone();
    tower::layer::layer_fn(move |inner| Statuses { inner, store: store.clone() })
}

impl<S, Question, Answer> tower::Service<Request<Question>> for Statuses<S>
where
    S: tower::Service<Request<Question>, Response = Response<Answer>, Future: Send + 'static>,
    Answer: Default,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<S::Response, S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Question>) -> Self::Future {
        let deadline = timeout(request.headers()).map(|time| Instant::now() + time - LEAD);
        let (response, store) = (self.inner.call(request), self.store.clone());
        Box::pin(async move {
            let late = || Ok(Status::deadline_exceeded("the call's deadline has passed").into_http());
            let mut response = match deadline {
                // A timer that is set in the past may fire no sooner than tonic's.
                Some(deadline) if deadline <= Instant::now() => late()?,
                Some(deadline) => timeout_at(deadline, response).await.unwrap_or_else(|_| late())?,
                None => response.await?,
            };
            if let Some(status) = Status::from_header_map(response.headers()) {
                if status.code() == Code::DataLoss {
                    store.report_damage(status.message());
                }
                if let Some(message) = shortened(status.message()) {
                    let _ = Status::new(status.code(), message).add_header(response.headers_mut());
                }
            }
            Ok(response)
        })
    }
}

fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

/// `None` if it fits.
fn shortened(message: &str) -> Option<String> {
    let mut encoded = 0;
    let end = message.find(|c: char| {
        encoded += if c.is_ascii_alphanumeric() { 1 } else { 3 * c.len_utf8() };
        encoded > MESSAGE_BYTES
    })?;
    Some(format!("{}... ({} more bytes are left out)", &message[..end], message.len() - end))
}
