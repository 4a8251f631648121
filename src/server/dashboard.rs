//! Serves `dashboard/dist`, which is embedded in the binary.

use axum::Router;
use axum::routing::get;
use http::header;

const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../../dashboard/dist/index.html")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../dashboard/dist/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_str!("../../dashboard/dist/app.css")),
    ("/icon.svg", "image/svg+xml", include_str!("../../dashboard/dist/icon.svg")),
];

/// The page shows what untrusted jobs contain, so it may run and reach nothing but its own files.
const CONTENT_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn routes() -> Router {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router.route(path, get(async move || (headers, text)))
    })
}
