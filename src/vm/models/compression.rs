//! Checksums and zlib. `Zlib.java` gathers a stream's input, and has all of it converted here.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::Model::{Java, JavaIn, Rust};
use super::system::SKIPPED;
use super::{NOTHING, Reply, Row, reply};
use crate::job::{Assumption, meter};
use crate::vm::{Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/util/zip/ZipUtils.loadLibrary", NOTHING),
    ("java/util/zip/CRC32.<clinit>", SKIPPED),
    ("java/util/zip/CRC32.update(II)I", Java("Checksums.crc")),
    ("java/util/zip/CRC32.updateBytes0", Java("Checksums.crcOfBytes")),
    ("java/util/zip/Adler32.<clinit>", SKIPPED),
    ("java/util/zip/Adler32.update(II)I", Java("Checksums.adler")),
    ("java/util/zip/Adler32.updateBytes", Java("Checksums.adlerOfBytes")),
    ("java/util/zip/Deflater.*", JavaIn("Zlib")),
    ("java/util/zip/Inflater.*", JavaIn("Zlib")),
    ("cupper/models/Zlib.compress", Rust(compress)),
    ("cupper/models/Zlib.decompress", Rust(decompress)),
];

const CHUNK: usize = 1 << 14;

fn concrete_bytes(vm: &mut Vm, array: Value) -> Step<Vec<u8>> {
    let byte = |value| match value {
        Value::Int(byte) => Ok(byte as u8),
        _ => Err(Stop::unsupported("compressing or expanding symbolic data")),
    };
    vm.non_null(array).and_then(|array| vm.elements(array))?.into_iter().map(byte).collect()
}

/// Takes the input, the level, and whether to leave out zlib's header.
fn compress(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (input, level, is_raw) = (concrete_bytes(vm, args[0])?, vm.pin(args[1])?, vm.pin(args[2])? != 0);
    let level = u32::try_from(level).map_or(Compression::default(), Compression::new);
    let (mut stream, mut output) = (Compress::new(level, !is_raw), Vec::with_capacity(2 * input.len() + CHUNK));
    meter::scan(input.len());
    let Ok(Status::StreamEnd) = stream.compress_vec(&input, &mut output, FlushCompress::Finish) else {
        return Err(vm.ill_typed());
    };
    vm.rely_on(Assumption::FixedCompressor);
    reply(vm.new_bytes(&output))
}

/// Gives all that the input so far expands to. If the stream ends in it, the `int[]` gets the length of the stream.
fn decompress(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (input, is_raw, end) = (concrete_bytes(vm, args[0])?, vm.pin(args[1])? != 0, vm.non_null(args[2])?);
    let (mut stream, mut output) = (Decompress::new(!is_raw), Vec::new());
    loop {
        meter::allocate::<Value>(CHUNK);
        output.reserve(CHUNK);
        match stream.decompress_vec(&input[stream.total_in() as usize..], &mut output, FlushDecompress::None) {
            Ok(Status::StreamEnd) => break vm.store(end, Value::Int(0), Value::Int(stream.total_in() as i32))?,
            Ok(_) if output.len() < output.capacity() => break,
            Ok(_) => {}
            // How much a caller gets before the error depends on its buffers.
            Err(_) if output.is_empty() && !matches!(input[..], [_, flags, ..] if !is_raw && flags & 0x20 != 0) => {
                return Err(vm.throw_unworded("java/util/zip/DataFormatException"));
            }
            Err(_) => return Err(Stop::unsupported("expanding data that is damaged or needs a dictionary")),
        }
    }
    reply(vm.new_bytes(&output))
}
