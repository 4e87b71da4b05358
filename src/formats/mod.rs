//! Networks in files: reading other programs' formats, and writing those and `.bn`.

mod read;
mod text;
mod write;

pub use text::decode;
pub use write::{Written, bn};

use crate::diagnostic::Diagnostic;
use crate::model::Network;
use crate::phrase;
use crate::source::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bn,
    Bif,
}

/// The first extension of each format is its usual one.
const EXTENSIONS: &[(Format, &[&str])] = &[(Format::Bn, &[".bn"]), (Format::Bif, &[".bif"])];

impl Format {
    /// By extension, in any letter case, with or without `.gz` after it.
    pub fn of_path(path: &str) -> Option<Format> {
        let path = path.to_ascii_lowercase();
        let path = path.strip_suffix(".gz").unwrap_or(&path);
        let found = EXTENSIONS.iter().find(|(_, extensions)| extensions.iter().any(|end| path.ends_with(end)));
        found.map(|(format, _)| *format)
    }

    /// The extensions that are read, for messages: ".bn, .bif, … or .uai".
    pub fn extensions() -> String {
        phrase::or_list(EXTENSIONS.iter().map(|(_, extensions)| extensions[0]))
    }
}

/// Reads a network in a format other than `.bn`. There is none if an error is reported.
pub fn read(format: Format, file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Network> {
    let built = match format {
        Format::Bn => unreachable!("a script is parsed and checked, not imported"),
        Format::Bif => read::bif::read(file, text),
    };
    built.and_then(|builder| builder.finish(diagnostics)).map_err(|error| diagnostics.push(*error)).ok()
}
