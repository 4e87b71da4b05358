//! A file's bytes as text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use flate2::bufread::MultiGzDecoder;

use crate::limits::FILE_BYTES;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A file's bytes as text, unpacked if they are gzipped. An error is the cause, as a short phrase.
///
/// Bytes that are not text become U+FFFD, which does no harm in a comment. Readers refuse it in a name.
pub fn decode(_path: &str, bytes: Vec<u8>) -> Result<String, String> {
    let bytes = if bytes.starts_with(&GZIP_MAGIC) { unpack(&bytes, FILE_BYTES)? } else { bytes };
    match UTF_8.decode(&bytes).0 {
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(|error| error.to_string()),
        text => Ok(text.into_owned()),
    }
}

fn unpack(packed: &[u8], limit: usize) -> Result<Vec<u8>, String> {
    // The last four bytes state the unpacked size. They may lie, so they only spare the buffer from growing.
    let stated = packed.last_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
    let mut bytes = Vec::with_capacity(stated.min(limit) + 1);
    match MultiGzDecoder::new(packed).take(limit as u64 + 1).read_to_end(&mut bytes) {
        Ok(size) if size <= limit => Ok(bytes),
        Ok(_) => Err(format!("it unpacks to more than {} MiB", limit >> 20)),
        Err(error) => Err(format!("its gzip data is damaged ({error})")),
    }
}
