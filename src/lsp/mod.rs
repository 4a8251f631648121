//! `cupper lsp`: a language server, on standard input and output, that is a client of the gRPC service.

mod check;
mod document;
mod editor;
mod neighbours;

use std::collections::HashMap;
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use self::document::Document;
use self::editor::Editor;
use crate::client::{CodeOptions, Connection, Limits, Result, Service};

const VERIFY_COMMAND: &str = "cupper.verify";
/// Somebody is waiting, and a save checks every method of a file.
const DEFAULT_TIMEOUT_SECONDS: f64 = 5.0;
const FULL_TEXT_SYNC: u8 = 1;

#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.help(format!("Time for each job [default: {DEFAULT_TIMEOUT_SECONDS}]"))))]
pub struct Args {
    /// Some editors pass this; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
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
    editor: Editor,
}

/// A check in progress. Dropping it cancels its jobs.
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
pub async fn run(mut args: Args, service: Arc<Service>) -> Result<u8> {
    args.limits.timeout.get_or_insert(DEFAULT_TIMEOUT_SECONDS);
    let (connection, _threads) = lsp_server::Connection::stdio();
    let (id, parameters) =
        tokio::task::block_in_place(|| connection.initialize_start()).map_err(|error| error.to_string())?;
    let editor = Editor::new(move |message| _ = connection.sender.send(message), &parameters["capabilities"]);
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": FULL_TEXT_SYNC, "save": { "includeText": false } },
        "codeLensProvider": { "resolveProvider": false },
        "executeCommandProvider": { "commands": [VERIFY_COMMAND] },
    });
    let info = json!({ "name": "cupper", "version": env!("CARGO_PKG_VERSION") });
    editor.send(Response::new_ok(id, json!({ "capabilities": capabilities, "serverInfo": info })));

    let (sender, mut messages) = tokio::sync::mpsc::unbounded_channel();
    std::thread::spawn(move || connection.receiver.into_iter().try_for_each(|message| sender.send(message)));
    let session = Arc::new(Session { args, service, editor });
    let mut server = Server { session, documents: HashMap::new(), running: Vec::new(), shutting_down: false };
    while let Some(message) = messages.recv().await {
        match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => _ = server.notice(notification),
            Message::Request(request) => server.answer(request),
            Message::Response(_) => {}
        }
    }
    Ok(u8::from(!server.shutting_down))
}

impl Server {
    /// `None` for a notification that is malformed, or about no open Java file.
    fn notice(&mut self, Notification { method, params }: Notification) -> Option<()> {
        if method == "window/workDoneProgress/cancel" {
            self.running.retain(|check| params["token"] != check.token);
        }
        let uri = params["textDocument"]["uri"].as_str()?;
        match method.as_str() {
            "textDocument/didOpen" => _ = self.replace(uri, params["textDocument"]["text"].as_str()?),
            "textDocument/didChange" => {
                _ = self.replace(uri, params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            "textDocument/didSave" => {
                // The files around it may have changed too, so nothing is kept.
                let text = self.documents.get(uri)?.text.clone();
                let document = self.replace(uri, &text)?;
                self.start(document, None);
            }
            "textDocument/didClose" => {
                self.running.retain(|check| check.uri != uri);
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

    fn start(&mut self, document: Arc<Document>, entry: Option<String>) {
        self.running.retain(|check| !check.task.is_finished());
        let (uri, token) = (document.uri.clone(), uuid::Uuid::new_v4().to_string());
        let task = tokio::spawn(check::run(self.session.clone(), document, entry, token.clone()));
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
                Response::new_ok(id, ())
            }
            "textDocument/codeLens" => {
                let (session, document) = (self.session.clone(), document(&params["textDocument"]["uri"]));
                tokio::spawn(async move {
                    let lenses =
                        if let Some(document) = document { document.lenses(&session).await } else { Vec::new() };
                    session.editor.send(Response::new_ok(id, lenses));
                });
                return;
            }
            "workspace/executeCommand" if params["command"] == VERIFY_COMMAND => {
                match document(&params["arguments"][0]) {
                    Some(document) => {
                        self.start(document, params["arguments"][1].as_str().map(String::from));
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
