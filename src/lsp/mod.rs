//! `cupper lsp`: a language server, on standard input and output, that is a client of the gRPC service.

mod actions;
mod check;
mod document;
mod editor;
mod marks;
mod neighbours;
mod transport;

use std::collections::HashMap;
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use self::document::Document;
use self::editor::Editor;
use crate::api;
use crate::client::{CodeOptions, Connection, Limits, Result, Service, seconds};

const VERIFY_COMMAND: &str = "cupper.verify";
const FULL_TEXT_SYNC: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
    /// The work for the methods of a file together, in seconds of one core [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<f64>,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    pub connection: Connection,
}

/// What all checks share.
struct Session {
    args: Args,
    service: Arc<Service>,
    editor: Arc<Editor>,
    /// By URI, the code of each open file's last run.
    code: Mutex<HashMap<String, Vec<api::Code>>>,
}

/// A check in progress. Dropping it cancels its run.
struct Running {
    uri: String,
    token: String,
    task: JoinHandle<()>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Server {
    session: Arc<Session>,
    documents: HashMap<String, Arc<Document>>,
    running: Vec<Running>,
    shutting_down: bool,
}

/// Serves until the editor leaves, and returns the exit code that the protocol asks for.
pub async fn run(args: Args, service: Arc<Service>) -> Result<u8> {
    let mut messages = transport::incoming();
    let editor = loop {
        match messages.recv().await.ok_or("the editor left before it began")? {
            Message::Request(request) if request.method == "initialize" => break initialise(request),
            Message::Request(Request { id, .. }) => {
                let code = ErrorCode::ServerNotInitialized as i32;
                transport::send(Response::new_err(id, code, "expected initialize".into()).into());
            }
            _ => {}
        }
    };
    let session = Arc::new(Session { args, service, editor: Arc::new(editor), code: Mutex::default() });
    let mut server = Server { session, documents: HashMap::new(), running: Vec::new(), shutting_down: false };
    while let Some(message) = messages.recv().await {
        match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => _ = server.notice(notification),
            Message::Request(request) => server.answer(request),
            Message::Response(response) => server.session.editor.receive(response),
        }
    }
    Ok(u8::from(!server.shutting_down))
}

fn initialise(Request { id, mut params, .. }: Request) -> Editor {
    let editor = Editor::new(params.get_mut("capabilities").map(Value::take).unwrap_or_default());
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": FULL_TEXT_SYNC, "save": { "includeText": false } },
        "codeLensProvider": { "resolveProvider": false },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "inlayHintProvider": true,
        "executeCommandProvider": { "commands": [VERIFY_COMMAND] },
    });
    let info = json!({ "name": "cupper", "version": env!("CARGO_PKG_VERSION") });
    editor.send(Response::new_ok(id, json!({ "capabilities": capabilities, "serverInfo": info })));
    editor
}

impl Server {
    /// `None` for a notification that is malformed, or about no open Java file.
    fn notice(&mut self, Notification { method, params }: Notification) -> Option<()> {
        if method == "window/workDoneProgress/cancel" {
            self.running.retain(|check| params["token"] != check.token);
        }
        let uri = params["textDocument"]["uri"].as_str()?;
        match method.as_str() {
            "textDocument/didOpen" => {
                let document = self.replace(uri, params["textDocument"]["text"].as_str()?)?;
                self.start(document, check::Request::default());
            }
            "textDocument/didChange" => {
                _ = self.replace(uri, params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            "textDocument/didSave" => {
                // The files around it may have changed too, so nothing is kept.
                let text = self.documents.get(uri)?.text.clone();
                let document = self.replace(uri, &text)?;
                self.start(document, check::Request::default());
            }
            "textDocument/didClose" => {
                self.running.retain(|check| check.uri != uri);
                self.session.code.lock().remove(uri);
                self.documents.remove(uri)?;
                self.session.editor.publish(uri, Vec::new());
            }
            _ => {}
        }
        Some(())
    }

    /// Takes the new text of a file, and cancels the checks of the old.
    fn replace(&mut self, uri: &str, text: &str) -> Option<Arc<Document>> {
        self.running.retain(|check| check.uri != uri);
        let document = Arc::new(Document::new(uri, text)?);
        self.documents.insert(uri.into(), document.clone());
        Some(document)
    }

    fn start(&mut self, document: Arc<Document>, request: check::Request) {
        self.running.retain(|check| !check.task.is_finished());
        let (uri, token) = (document.uri.clone(), uuid::Uuid::new_v4().to_string());
        let task = tokio::spawn(check::run(self.session.clone(), document, request, token.clone()));
        self.running.push(Running { uri, token, task });
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let document = |uri: &Value| self.documents.get(uri.as_str()?).cloned();
        let refusal = |code: ErrorCode, text: &str| Response::new_err(id.clone(), code as i32, text.into());
        let response = match method.as_str() {
            _ if self.shutting_down => refusal(ErrorCode::InvalidRequest, "the server is shutting down"),
            "shutdown" => {
                self.shutting_down = true;
                self.running.clear();
                self.documents.clear();
                Response::new_ok(id, ())
            }
            "textDocument/codeLens" | "textDocument/inlayHint" => {
                let (session, document) = (self.session.clone(), document(&params["textDocument"]["uri"]));
                tokio::spawn(async move {
                    let marks = match document {
                        Some(document) if method.ends_with("codeLens") => marks::lenses(&session, &document).await,
                        Some(document) => marks::inline_values(&session, &document).await,
                        None => Vec::new(),
                    };
                    session.editor.send(Response::new_ok(id, marks));
                });
                return;
            }
            "textDocument/codeAction" => {
                let line = |end: &str| params["range"][end]["line"].as_u64().unwrap_or_default() as usize;
                let actions = document(&params["textDocument"]["uri"])
                    .map(|document| actions::on(&self.session, &document, line("start")..=line("end")));
                Response::new_ok(id, actions.unwrap_or_default())
            }
            "workspace/executeCommand" if params["command"] == VERIFY_COMMAND => {
                match document(&params["arguments"][0]) {
                    Some(document) => {
                        let (entry, budget) = (params["arguments"][1].as_str(), params["arguments"][2].as_f64());
                        self.start(document, check::Request { entry: entry.map(String::from), budget });
                        Response::new_ok(id, ())
                    }
                    None => {
                        refusal(ErrorCode::InvalidParams, "the first argument must be the URI of an open Java file")
                    }
                }
            }
            _ => refusal(ErrorCode::MethodNotFound, &format!("Cupper does not serve {method}")),
        };
        self.session.editor.send(response);
    }
}
