//! An attempt's records as one stream of bytes, which arrives whole and in order however its pieces are lost or repeated.

use prost::Message;
use tokio::sync::mpsc::UnboundedReceiver;

use super::broker::{Broker, PIECE_BYTES, REPORT};
use crate::api::broker::{Receipt, Record, Report};

/// Returns when the front has all the records, or wants no more.
pub async fn send(broker: &Broker, attempt: &str, mut records: UnboundedReceiver<Record>) {
    let (mut offset, mut waiting) = (0, Vec::new());
    while records.recv_many(&mut waiting, 64).await > 0 {
        let bytes: Vec<u8> = waiting.drain(..).flat_map(|record| record.encode_length_delimited_to_vec()).collect();
        for piece in bytes.chunks(PIECE_BYTES) {
            let report = Report { attempt: attempt.into(), offset, data: piece.into() };
            if !broker.ask::<Receipt>(REPORT, &report).await.accepted {
                return;
            }
            offset += piece.len() as u64;
        }
    }
}

#[derive(Default)]
pub struct Receiver {
    received: u64,
    /// The beginning of the next record.
    partial: Vec<u8>,
}

impl Receiver {
    /// The records that this piece completes, or `None` if the stream is broken.
    pub fn add(&mut self, offset: u64, data: &[u8]) -> Option<Vec<Record>> {
        let new = data.get(self.received.checked_sub(offset)? as usize..).unwrap_or_default();
        self.received += new.len() as u64;
        self.partial.extend(new);
        let (mut records, mut used) = (Vec::new(), 0);
        loop {
            let mut rest = &self.partial[used..];
            let Some(record) = prost::decode_length_delimiter(&mut rest).ok().and_then(|size| rest.get(..size)) else {
                break;
            };
            records.push(Record::decode(record).ok()?);
            used = self.partial.len() - rest.len() + record.len();
        }
        self.partial.drain(..used);
        Some(records)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::broker::{Events, record::Kind};

    #[test]
    fn records_arrive_once_from_any_pieces_and_a_gap_is_refused() {
        let record = |size| Record { kind: Some(Kind::Events(Events { count: 1, data: vec![7; size] })) };
        let records = [0, 1, 300, 20_000, 2].map(record);
        let bytes: Vec<u8> = records.iter().flat_map(Message::encode_length_delimited_to_vec).collect();
        for size in [1, 2, 129, 100_000] {
            let (mut receiver, mut received) = (Receiver::default(), Vec::new());
            for (offset, piece) in (0..).step_by(size).zip(bytes.chunks(size)) {
                for (offset, piece) in [(offset, piece), (offset, piece), (0, &bytes[..1])] {
                    received.extend(receiver.add(offset, piece).unwrap());
                }
            }
            assert_eq!(received, records);
        }
        assert_eq!(Receiver::default().add(1, &bytes[1..]), None);
    }
}
