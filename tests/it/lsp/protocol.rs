//! What no editor at hand can be made to do: send a lone surrogate, and be slow to accept a token.

use std::io::{BufReader, Write};
use std::process::Stdio;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::{cupper, folder, server};

#[test]
fn a_lone_surrogate_is_checked_and_progress_waits_for_its_token() {
    let files = folder(&[]);
    let mut lsp =
        cupper().args(["lsp", "--server", server()]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (lsp.stdin.take().unwrap(), BufReader::new(lsp.stdout.take().unwrap()));
    let mut send = |message: Value| {
        let body = message.to_string().replace("LONE", "\\ud800");
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    };
    let mut next = || json!(Message::read(&mut output).unwrap().expect("the server has ended"));

    let capabilities = json!({ "window": { "workDoneProgress": true } });
    send(json!({ "id": 1, "method": "initialize", "params": { "capabilities": capabilities } }));
    let uri = url::Url::from_file_path(files.path().join("A.java")).unwrap().to_string();
    let text = "public class A {\n  public static int f(int n) { return 1 / n; } // LONE\n}";
    send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": uri, "text": text } } }));

    let mut creation = Value::Null;
    let diagnostic = loop {
        let message = next();
        assert_ne!(message["method"], "$/progress");
        if message["method"] == "window/workDoneProgress/create" {
            creation = message;
        } else if let Some(diagnostic) = message["params"]["diagnostics"].get(0) {
            break diagnostic.clone();
        }
    };
    assert_eq!(diagnostic["code"], "no-runtime-exception");
    assert_eq!(diagnostic["range"]["end"], json!({ "line": 1, "character": 51 }));

    send(json!({ "id": creation["id"], "result": null }));
    let progress = std::iter::repeat_with(next).find(|message| message["method"] == "$/progress").unwrap();
    assert_eq!(progress["params"]["value"]["kind"], "begin");
    drop(input);
    lsp.wait().unwrap();
}
