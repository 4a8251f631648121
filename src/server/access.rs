//! Who gets in: bearer tokens, and the checks that keep other sites' pages out.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::uri::Authority;
use http::{StatusCode, Uri, header};
use tonic::Status;

use super::settings::AccessArgs;
use crate::api;

const TOKEN_LENGTH: usize = 16;
const LINE_BREAKS: [char; 6] = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// The name behind a request's token.
#[derive(Clone)]
pub struct Owner(pub String);

pub struct Access {
    /// Names by the digest of their token, so that the time of a look-up tells nothing of a token.
    tokens: Option<HashMap<String, String>>,
    loopback: bool,
    hosts: Vec<String>,
}

impl Access {
    pub fn new(args: &AccessArgs, address: SocketAddr) -> Result<Self, String> {
        let loopback = address.ip().to_canonical().is_loopback();
        if !loopback && args.tokens_file.is_none() {
            return Err(format!("{address} is beyond loopback, so clients need tokens; pass --tokens-file"));
        }
        if !loopback && args.tls_cert.is_none() && !args.allow_plaintext {
            return Err(format!("{address} is beyond loopback; pass --tls-cert and --tls-key, or --allow-plaintext"));
        }
        let tokens = args.tokens_file.as_ref().map(|file| {
            let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
            text.and_then(|text| parse_tokens(&text)).map_err(|error| format!("{}: {error}", file.display()))
        });
        Ok(Self { tokens: tokens.transpose()?, loopback, hosts: args.allow_host.clone() })
    }

    fn is_listed(&self, authority: &Authority) -> bool {
        self.hosts.iter().any(|host| host.eq_ignore_ascii_case(authority.host()))
    }

    fn check_site(&self, request: &Request) -> Result<(), &'static str> {
        let text = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = request.uri().authority().cloned().or_else(|| text("host")?.parse().ok());
        // A name that an outsider controls can be pointed at loopback, which makes this server part of their site.
        if self.loopback && !host.as_ref().is_some_and(|host| is_loopback(host.host()) || self.is_listed(host)) {
            return Err("this server does not answer to that host name; see --allow-host");
        }
        let own = |origin: &Authority| Some(origin) == host.as_ref() || self.is_listed(origin);
        let foreign = match (text("origin"), text("sec-fetch-site")) {
            (Some(origin), _) => !origin.parse::<Uri>().is_ok_and(|origin| origin.authority().is_some_and(own)),
            // A link to the dashboard may come from anywhere.
            (None, Some("cross-site" | "same-site")) => text("sec-fetch-dest") != Some("document"),
            (None, _) => false,
        };
        if foreign { Err("this server does not answer pages from other origins") } else { Ok(()) }
    }

    fn owner(&self, request: &Request) -> Option<Owner> {
        let Some(tokens) = &self.tokens else { return Some(Owner(String::new())) };
        let (scheme, token) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let name = tokens.get(&api::digest(token.trim().as_bytes())).filter(|_| scheme.eq_ignore_ascii_case("bearer"));
        name.cloned().map(Owner)
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// No message quotes a line, which may hold a token.
fn parse_tokens(text: &str) -> Result<HashMap<String, String>, String> {
    let mut tokens = HashMap::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let problem = match words[..] {
            // An editor shows several lines there, and a comment would hide all that follow it.
            _ if line.trim_end().contains(LINE_BREAKS) => {
                "it has a line end other than LF or CRLF, such as a bare CR; save the file with LF".into()
            }
            [] => continue,
            [_, token] if token.len() < TOKEN_LENGTH || !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                format!("a token needs at least {TOKEN_LENGTH} characters, all ASCII; try `openssl rand -hex 32`")
            }
            [name, token] => match tokens.insert(api::digest(token.as_bytes()), name.to_owned()) {
                Some(_) => "an earlier line has the same token".into(),
                None => continue,
            },
            _ => "expected a name and a token".into(),
        };
        return Err(format!("line {number}: {problem}"));
    }
    if tokens.is_empty() { Err("it has no `NAME TOKEN` line".into()) } else { Ok(tokens) }
}

fn refuse(request: &Request, http: StatusCode, status: Status) -> Response {
    let kind = request.headers().get(header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc")) {
        return status.into_http();
    }
    (http, format!("{}\n", status.message())).into_response()
}

pub async fn same_site(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    match access.check_site(&request) {
        Ok(()) => next.run(request).await,
        Err(why) => refuse(&request, StatusCode::FORBIDDEN, Status::permission_denied(why)),
    }
}

pub async fn authenticate(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Response {
    let Some(owner) = access.owner(&request) else {
        let status = Status::unauthenticated("this server needs a valid token, as `authorization: Bearer TOKEN`");
        return refuse(&request, StatusCode::UNAUTHORIZED, status);
    };
    request.headers_mut().remove(header::AUTHORIZATION);
    request.extensions_mut().insert(owner);
    next.run(request).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tokens_file_reads_the_same_however_it_was_saved() {
        let clean = parse_tokens("ci 0123456789abcdef\nide fedcba9876543210\n").unwrap();
        let saved = "\u{feff}# ours\r\n\r\n ci\t0123456789abcdef # nightly\r\nide  fedcba9876543210";
        assert_eq!(parse_tokens(saved).unwrap(), clean);
    }

    #[test]
    fn a_bad_tokens_file_is_refused_without_quoting_it() {
        for text in ["", "secret-secret-secret", "ci secret", "a secret-secret-secret\nb secret-secret-secret"] {
            assert!(!parse_tokens(text).unwrap_err().contains("secret"), "{text}");
        }
    }

    #[test]
    fn a_line_end_that_would_hide_a_token_is_refused() {
        for text in
            ["a 0123456789abcdef # old\rb fedcba9876543210\r", "a 0123456789abcdef\n#\u{2028}b fedcba9876543210"]
        {
            assert!(parse_tokens(text).unwrap_err().contains("bare CR"), "{text}");
        }
    }

    #[test]
    fn beyond_loopback_needs_tokens_and_tls_or_its_waiver() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "ci 0123456789abcdef").unwrap();
        let allowed = |address: &str, tokens: bool, tls: bool, allow_plaintext: bool| {
            let path = |given: bool| given.then(|| file.path().to_owned());
            let (tokens_file, tls_cert, tls_key) = (path(tokens), path(tls), path(tls));
            let args = AccessArgs { tokens_file, tls_cert, tls_key, allow_plaintext, allow_host: Vec::new() };
            Access::new(&args, address.parse().unwrap()).is_ok()
        };
        assert!(allowed("127.0.0.1:1", false, false, false) && allowed("[::1]:1", false, false, false));
        assert!(!allowed("0.0.0.0:1", false, true, true) && !allowed("[::]:1", true, false, false));
        assert!(allowed("0.0.0.0:1", true, true, false) && allowed("0.0.0.0:1", true, false, true));
    }
}
