//! `bnl convert`.

use std::path::Path;

use bnl::formats::{self, Format};
use bnl::session::Session;
use clap::Args;

use super::{Context, Error, Result, console, files};

#[derive(Args)]
pub struct Arguments {
    /// A script, or a network in another format
    #[arg(value_name = "IN")]
    input: String,
    /// The file to write: .bn, .bif, .xml, .net or .xdsl, with .gz after it to compress it
    #[arg(value_name = "OUT")]
    output: String,
}

pub fn run(Arguments { input, output }: Arguments, context: &Context) -> Result {
    written_format(&output)?;
    files::refuse_overwrite(Some(Path::new(&output)), [&input])?;
    write(&context.load(&input)?, &output, context)
}

/// Writes a session's network in the format that the file's name asks for.
pub fn write(session: &Session, output: &str, context: &Context) -> Result {
    let format = written_format(output)?;
    let written = console::busy(|| formats::write(format, session.network(), &session.typed()))
        .map_err(|refusal| Error::new(format!("cannot write `{output}`: {}", refusal.message)).help(refusal.help))?;
    let bytes = formats::encode(output, written.text);
    files::write(Some(Path::new(output)), |out| Ok(out.write_all(&bytes)?))?;
    written.notes.iter().for_each(|note| context.warn(note));
    Ok(())
}

fn written_format(output: &str) -> Result<Format> {
    Format::of_path(output).filter(|format| format.is_written()).ok_or_else(|| {
        let error = Error::new(format!("`{output}` does not name a format that can be written"));
        error.help(format!("end it in {}", Format::written_extensions()))
    })
}
