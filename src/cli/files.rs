//! Reading files within the limits, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bnl::formats::{self, Format};
use bnl::limits::FILE_BYTES;
use bnl::session::Input;
use bnl::source::{Loader, Located};
use bnl::syntax::Dialect;
use walkdir::WalkDir;

use super::error::cause;
use super::{Error, Result, console, watch};

pub struct Disk;

impl Loader for Disk {
    /// The user may name a pipe. A script may not, since it could be a stranger's and a pipe may never end.
    fn locate(&self, path: &str, from: Option<&str>) -> std::result::Result<Located, String> {
        let path = from.and_then(|from| Path::new(from).parent()).unwrap_or(Path::new("")).join(path);
        let kind = fs::metadata(&path).map_err(|error| cause(&error))?.file_type();
        let identity = fs::canonicalize(&path).unwrap_or_else(|_| path.clone()).display().to_string();
        if kind.is_dir() {
            Err("it is a folder".into())
        } else if from.is_some() && !kind.is_file() {
            Err("it is not a regular file".into())
        } else if from.is_some() && path.is_symlink() && Format::of_path(&identity).is_none() {
            Err("it is a link to a file that is not a network".into())
        } else {
            Ok(Located { name: path.display().to_string(), identity })
        }
    }

    fn read(&self, file: &Located) -> std::result::Result<Vec<u8>, String> {
        read(Path::new(&file.name), FILE_BYTES)
    }
}

/// A file named on the command line, where `-` is a script on standard input.
pub fn input(path: &str) -> Result<Input> {
    if path != "-" {
        return Ok(Input::File(path.into()));
    }
    let text = read_at_most(io::stdin(), 0, FILE_BYTES).and_then(|bytes| formats::decode(path, bytes));
    let text = text.map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))?;
    Ok(Input::Text { name: "<stdin>".into(), text, dialect: Dialect::Script })
}

/// An error is the cause, as a short phrase.
pub fn read(path: &Path, limit: usize) -> std::result::Result<Vec<u8>, String> {
    let file = File::open(path).map_err(|error| cause(&error))?;
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    read_at_most(file, length, limit)
}

fn read_at_most(reader: impl Read, expected: u64, limit: usize) -> std::result::Result<Vec<u8>, String> {
    let too_large = || format!("it is larger than {} MiB", limit >> 20);
    let mut bytes =
        Vec::with_capacity(usize::try_from(expected).ok().filter(|&size| size <= limit).ok_or_else(too_large)?);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| cause(&error))?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The path itself, or if it is a folder, the files under it that are wanted and not hidden, in order of name.
pub fn under(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| Error::new(format!("cannot list `{}`: {error}", path.display())))?;
        if !entry.path().is_dir() && is_wanted(entry.path()) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Refuses to write a command's result over one of the files that it was made from.
pub fn refuse_overwrite(output: Option<&Path>, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
    let Some((output, target)) = output.and_then(|path| Some((path, fs::canonicalize(path).ok()?))) else {
        return Ok(());
    };
    if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        let message = format!("`{}` is an input, and writing to it would destroy it", output.display());
        return Err(Error::new(message).help("give the output another name"));
    }
    Ok(())
}

/// Writes to the file, or to standard output if there is none or it is `-`. If `write` fails or is interrupted, the
/// file stays as it was.
pub fn write(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    write_then(path, write, File::sync_all)
}

/// Like [`write`], for a large file that can be made again: it does not wait for the disk to have it.
pub fn write_repeatable(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    write_then(path, write, |_| Ok(()))
}

/// What is done with a finished draft before it takes the file's place.
type Secure = fn(&File) -> io::Result<()>;

fn write_then(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result, secure: Secure) -> Result {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else { return buffered(StandardOutput, write) };
    let outcome = match fs::metadata(path) {
        // A device or a pipe cannot be replaced.
        Ok(found) if !found.is_file() => File::create(path).map_err(Error::from).and_then(|file| buffered(file, write)),
        _ => replace(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), write, secure),
    };
    outcome.map_err(|error| match error {
        Error::Write(error) => Error::new(format!("cannot write `{}`: {}", path.display(), cause(&error))),
        other => other,
    })
}

pub fn write_text(path: Option<&Path>, text: &str) -> Result {
    write(path, |out| Ok(out.write_all(text.as_bytes())?))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result, secure: Secure) -> Result {
    watch::catch_interrupts();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any other file, so that it gets the usual permissions and not a temporary file's.
    let draft = tempfile::Builder::new().prefix(".bnl-").make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    buffered(Interruptible(draft.as_file()), write)?;
    secure(draft.as_file())?;
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    Ok(out.flush()?)
}

struct Interruptible<'a>(&'a File);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if watch::is_interrupted() { Err(io::Error::other("stopped by Ctrl-C")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Holds the console only while it writes, so that errors can be printed in between.
struct StandardOutput;

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        console::out(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        console::flush()
    }
}
