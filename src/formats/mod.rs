//! Other programs' files.

use crate::diagnostic::Diagnostic;
use crate::model::Network;
use crate::source::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bn,
    Bif,
}

impl Format {
    /// By extension, in any letter case, with or without `.gz` after it.
    pub fn of_path(_path: &str) -> Option<Format> {
        todo!()
    }

    /// The extensions that are read, for messages: ".bn, .bif, … or .uai".
    pub fn extensions() -> String {
        todo!()
    }
}

/// A file's bytes as text, unpacked if its name says so. An error is the cause, as a short phrase.
pub fn decode(_path: &str, _bytes: Vec<u8>) -> Result<String, String> {
    todo!()
}

/// Reads a network in a format other than `.bn`. There is none if an error is reported.
pub fn read(_format: Format, _file: FileId, _text: &str, _diagnostics: &mut Vec<Diagnostic>) -> Option<Network> {
    todo!()
}
