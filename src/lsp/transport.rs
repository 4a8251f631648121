//! The protocol's messages on standard input and output.

use std::io::{self, BufRead};

use lsp_server::Message;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// The editor's messages, until it closes the stream.
pub fn incoming() -> UnboundedReceiver<Message> {
    let (sender, messages) = unbounded_channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match read(&mut input).map(|body| body.map(|body| parse(&body))) {
                Ok(None) => return,
                Ok(Some(Ok(message))) => _ = sender.send(message),
                Ok(Some(Err(error))) => eprintln!("cupper: skipped a message of the editor: {error}"),
                Err(error) => return eprintln!("cupper: cannot read the editor's messages: {error}"),
            }
        }
    });
    messages
}

pub fn send(message: Message) {
    // An editor that has left closes the other stream too.
    let _ = message.write(&mut io::stdout().lock());
}

/// The body of the next message.
fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for header in input.by_ref().lines() {
        match header?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => {
                let mut body = vec![0; length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?];
                return input.read_exact(&mut body).map(|()| Some(body));
            }
        }
    }
    Ok(None)
}

/// A document may hold a lone surrogate, which a Rust string cannot. U+FFFD takes its place, and is as wide in UTF-16.
fn parse(body: &[u8]) -> serde_json::Result<Message> {
    let text = String::from_utf8_lossy(body);
    let (mut rest, mut repaired) = (&*text, String::new());
    while let Some((before, escaped)) = rest.split_once('\\') {
        let unit = |text: &str| u16::from_str_radix(text.strip_prefix('u')?.get(..4)?, 16).ok();
        let next = escaped.get(5..).and_then(|after| unit(after.strip_prefix('\\')?));
        let (length, is_lone) = match (unit(escaped), next) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (11, false),
            (Some(0xD800..0xE000), _) => (5, true),
            _ => (usize::from(escaped.starts_with('\\')), false),
        };
        repaired.extend([before, "\\", if is_lone { "ufffd" } else { &escaped[..length] }]);
        rest = &escaped[length..];
    }
    serde_json::from_str(&(repaired + rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let body = br#"{"method": "m", "params": "\ud800 \\ud800 \ud83d\ude00 \udc00\ud800\n\u00e9"}"#;
        let Ok(Message::Notification(notification)) = parse(body) else { panic!("no notification") };
        assert_eq!(notification.params, "\u{fffd} \\ud800 😀 \u{fffd}\u{fffd}\né");
    }
}
