//! `cupper serve`: one port for gRPC, gRPC-Web, health, reflection, metrics and the dashboard.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{StatusCode, header};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tonic_web::GrpcWebLayer;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::trace::TraceLayer;

use super::access::{self, Access};
use super::cluster::{Broker, Front};
use super::process::Process;
use super::service::Service;
use super::settings::{AccessArgs, ServeArgs};
use super::{Mode, dashboard, statuses};
use crate::api;

/// Listens until SIGTERM or SIGINT. The error is fit to show to the user.
pub async fn serve(args: ServeArgs) -> Result<(), String> {
    let mut process = Process::start(&args.process)?;
    let cannot_listen = |error: std::io::Error| format!("cannot listen on {}: {error}", args.listen);
    let mut addresses: Vec<_> = tokio::net::lookup_host(&args.listen).await.map_err(cannot_listen)?.collect();
    addresses.sort_by_key(|address| address.is_ipv6());
    let address = *addresses.first().ok_or_else(|| cannot_listen(std::io::ErrorKind::NotFound.into()))?;
    let access = Arc::new(Access::new(&args.access, address)?);
    let server = transport(&args.access)?;
    let incoming = TcpIncoming::bind(address).map_err(cannot_listen)?.with_nodelay(Some(true));
    let scheme = if args.access.tls_cert.is_some() { "https" } else { "http" };
    let url = format!("{scheme}://{}", incoming.local_addr().map_err(cannot_listen)?);

    let front = match &args.nats.nats {
        Some(url) => Some(Front::new(Broker::connect(url, &args.nats).await?, args.lease_seconds).await?),
        None => None,
    };
    let service = super::start(&args.settings, args.policy.clone(), Mode::Listening, front).await?;
    let jobs = service.jobs.clone();
    let health = HealthReporter::new();
    report(&health, ServingStatus::Serving).await;
    let (damaged, reporter) = (jobs.store.damaged.clone(), health.clone());
    tokio::spawn(async move {
        damaged.cancelled().await;
        report(&reporter, ServingStatus::NotServing).await;
    });
    let routes = Routes::from(router(service, access, &health).map_err(|error| error.to_string())?);
    let stopped = jobs.stopped.clone().cancelled_owned();
    let server = server.layer(statuses::layer(&jobs.store));
    let serving = tokio::spawn(server.serve_with_incoming_shutdown(routes, incoming, stopped));
    tracing::info!(url, jdk = jobs.versions.jdk, z3 = jobs.versions.z3, workers = jobs.load().workers, "listening");
    let _ = writeln!(std::io::stdout(), "Cupper is listening on {url}");

    let patience = process.until_signal().await;
    report(&health, ServingStatus::NotServing).await;
    process.drain(patience, jobs.drain()).await;
    jobs.stop().await;
    // Clients get the last verdicts, but one that has stalled cannot hold the server up.
    let _ = tokio::time::timeout(Duration::from_secs(2), serving).await;
    jobs.store.close().await;
    jobs.engine.solver.flush();
    tracing::info!("stopped");
    Ok(())
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for service in ["", api::cupper_server::SERVICE_NAME] {
        health.set_service_status(service, status).await;
    }
}

fn transport(args: &AccessArgs) -> Result<Server, String> {
    // Pings find clients that vanished, whose watchers would otherwise count for ever.
    let server = Server::builder().accept_http1(true).http2_keepalive_interval(Some(Duration::from_secs(120)));
    let (Some(certificate), Some(key)) = (&args.tls_cert, &args.tls_key) else { return Ok(server) };
    let read = |file: &Path| std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()));
    let identity = Identity::from_pem(read(certificate)?, read(key)?);
    server.tls_config(ServerTlsConfig::new().identity(identity).timeout(Duration::from_secs(10))).map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("{} and {} are not a certificate and its key in PEM: {cause}", certificate.display(), key.display())
    })
}

fn router(
    service: Service,
    access: Arc<Access>,
    health: &HealthReporter,
) -> Result<Router, tonic_reflection::server::Error> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(api::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let checks = tonic_health::server::HealthService::from_health_reporter(health.clone());
    let checks = tonic_health::pb::health_server::HealthServer::new(checks);
    let authenticate = from_fn_with_state(access.clone(), access::authenticate);
    let troubles = [service.jobs.draining.clone(), service.jobs.store.damaged.clone()];
    let ready = async move || match troubles.iter().any(|trouble| trouble.is_cancelled()) {
        true => StatusCode::SERVICE_UNAVAILABLE,
        false => StatusCode::OK,
    };
    let private = Routes::new(service.grpc())
        .add_service(api::cluster_server::ClusterServer::new(service.clone()))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .into_axum_router()
        .route_layer(authenticate.clone());
    Ok(Routes::from(private)
        .add_service(checks)
        .into_axum_router()
        .route_layer(GrpcWebLayer::new())
        .route("/metrics", get(async move || metrics(&service).await).route_layer(authenticate))
        .route("/healthz", get(ready))
        .merge(dashboard::routes())
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(access, access::same_site))
        .layer(CatchPanicLayer::new())
        .layer(TraceLayer::new_for_grpc().on_failure(())))
}

async fn metrics(service: &Service) -> Response {
    let kind = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    match service.stats().await.ok().and_then(|stats| service.jobs.metrics.exposition(&stats, &service.workers()).ok())
    {
        Some(text) => (kind, text).into_response(),
        None => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}
