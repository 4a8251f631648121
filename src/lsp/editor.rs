//! What the server tells the editor.

use std::collections::HashMap;
use std::sync::Arc;

use lsp_server::{Message, Notification, Request, RequestId, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::transport;

const INFO: u8 = 3;

pub struct Editor {
    capabilities: Value,
    /// Requests without an answer yet. Each is told whether the editor has agreed.
    waiting: Mutex<HashMap<RequestId, oneshot::Sender<bool>>>,
}

impl Editor {
    pub fn new(capabilities: Value) -> Self {
        Self { capabilities, waiting: Mutex::default() }
    }

    pub fn send(&self, message: impl Into<Message>) {
        transport::send(message.into());
    }

    fn notify(&self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn request(&self, method: &str, parameters: Value) -> oneshot::Receiver<bool> {
        let (id, (sender, answer)) = (RequestId::from(uuid::Uuid::new_v4().to_string()), oneshot::channel());
        self.waiting.lock().insert(id.clone(), sender);
        self.send(Request::new(id, method.into(), parameters));
        answer
    }

    pub fn receive(&self, response: Response) {
        if let Some(waiting) = self.waiting.lock().remove(&response.id) {
            let _ = waiting.send(json!(response).get("error").is_none());
        }
    }

    pub fn publish(&self, uri: &str, diagnostics: Vec<Value>) {
        self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": diagnostics }));
    }

    pub fn say(&self, message: &str) {
        self.notify("window/showMessage", json!({ "type": INFO, "message": message }));
    }

    /// Has the editor ask for lenses and inline values again.
    pub fn refresh(&self) {
        for feature in ["codeLens", "inlayHint"] {
            if self.capabilities["workspace"][feature]["refreshSupport"] == true {
                self.request(&format!("workspace/{feature}/refresh"), Value::Null);
            }
        }
    }

    pub fn can_create_files(&self) -> bool {
        let operations = self.capabilities["workspace"]["workspaceEdit"]["resourceOperations"].as_array();
        operations.is_some_and(|operations| operations.contains(&json!("create")))
    }

    /// Nothing is reported until the editor has accepted the token, and the check does not wait for that.
    pub fn begin(self: &Arc<Self>, token: String, title: String) -> Progress {
        let (reports, mut unsent) = mpsc::unbounded_channel();
        if self.capabilities["window"]["workDoneProgress"] != true {
            return Progress(reports);
        }
        let (editor, accepted) =
            (self.clone(), self.request("window/workDoneProgress/create", json!({ "token": token })));
        tokio::spawn(async move {
            if accepted.await == Ok(true) {
                let send = |value: Value| editor.notify("$/progress", json!({ "token": token, "value": value }));
                send(json!({ "kind": "begin", "title": title, "cancellable": true, "percentage": 0 }));
                while let Some(report) = unsent.recv().await {
                    send(report);
                }
                send(json!({ "kind": "end" }));
            }
        });
        Progress(reports)
    }
}

/// Ends when dropped, so a cancelled check leaves none behind.
pub struct Progress(mpsc::UnboundedSender<Value>);

impl Progress {
    pub fn report(&self, done: u64, total: u64) {
        let (message, percentage) = (format!("{done}/{total}"), 100 * done / total.max(1));
        let _ = self.0.send(json!({ "kind": "report", "message": message, "percentage": percentage }));
    }
}
