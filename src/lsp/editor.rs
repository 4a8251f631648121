//! What the server tells the editor.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const INFO: u8 = 3;

pub struct Editor {
    sender: Box<dyn Fn(Message) + Send + Sync>,
    shows_progress: bool,
    refreshes_lenses: bool,
}

impl Editor {
    pub fn new(sender: impl Fn(Message) + Send + Sync + 'static, capabilities: &Value) -> Self {
        Self {
            sender: Box::new(sender),
            shows_progress: capabilities["window"]["workDoneProgress"] == true,
            refreshes_lenses: capabilities["workspace"]["codeLens"]["refreshSupport"] == true,
        }
    }

    pub fn send(&self, message: impl Into<Message>) {
        (self.sender)(message.into());
    }

    fn notify(&self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn request(&self, method: &str, parameters: Value) {
        self.send(Request::new(uuid::Uuid::new_v4().to_string().into(), method.into(), parameters));
    }

    pub fn publish(&self, uri: &str, diagnostics: Vec<Value>) {
        self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": diagnostics }));
    }

    pub fn say(&self, message: &str) {
        self.notify("window/showMessage", json!({ "type": INFO, "message": message }));
    }

    pub fn refresh_lenses(&self) {
        if self.refreshes_lenses {
            self.request("workspace/codeLens/refresh", Value::Null);
        }
    }

    pub fn begin(&self, token: String, title: &str) -> Progress<'_> {
        if self.shows_progress {
            self.request("window/workDoneProgress/create", json!({ "token": token }));
        }
        let progress = Progress { editor: self, token };
        progress.send(json!({ "kind": "begin", "title": title, "cancellable": true, "percentage": 0 }));
        progress
    }
}

/// Ends when dropped, so a cancelled check leaves none behind.
pub struct Progress<'a> {
    editor: &'a Editor,
    token: String,
}

impl Progress<'_> {
    pub fn report(&self, done: usize, total: usize) {
        self.send(json!({ "kind": "report", "message": format!("{done}/{total}"), "percentage": 100 * done / total }));
    }

    fn send(&self, value: Value) {
        if self.editor.shows_progress {
            self.editor.notify("$/progress", json!({ "token": self.token, "value": value }));
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.send(json!({ "kind": "end" }));
    }
}
