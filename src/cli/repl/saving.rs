//! `:save`, and keeping what was not saved.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bnl::formats::Format;
use bnl::render::{Role, Text};
use etcetera::BaseStrategy;

use super::status;
use super::workspace::Workspace;
use crate::cli::error::cause;
use crate::cli::{Error, Result, convert};

/// The files that this session has written.
#[derive(Default)]
pub struct Saves {
    last: Option<String>,
    /// How each was left, to tell whether someone has changed it since.
    stamps: HashMap<PathBuf, Stamp>,
}

type Stamp = (u64, Option<SystemTime>);

impl Workspace<'_> {
    pub fn save(&mut self, file: &str, may_overwrite: bool) -> Result {
        let file = match (file, &self.saves.last) {
            ("", None) => return Err(Error::new("`:save` needs a file").help("write it like `:save commute.bn`")),
            ("", Some(last)) => last.clone(),
            _ if Path::new(file).extension().is_none() => format!("{file}.bn"),
            _ => file.to_owned(),
        };
        if let Some((path, found)) = stamp(&file).filter(|_| !may_overwrite) {
            let problem = match self.saves.stamps.get(&path) {
                None => Some("is there already, and this session did not write it"),
                Some(left) => (*left != found).then_some("has changed since this session wrote it"),
            };
            if let Some(problem) = problem {
                let help =
                    format!("choose another name, or write `:save! {file}` to replace it with the network alone");
                return Err(Error::new(format!("`{file}` {problem}")).help(help));
            }
        }
        convert::write(&self.session, &file, self.context)?;
        self.saves.stamps.extend(stamp(&file));
        // Other formats have no room for params and formulas.
        if Format::of_path(&file) == Some(Format::Bn) {
            self.mark_saved();
        }
        self.note(&format!("saved `{file}`: {}", status::network(self.session.network())))?;
        self.loaded.get_or_insert_with(|| file.clone());
        self.saves.last = Some(file);
        Ok(())
    }

    /// Writes declarations that are in no file to a new one, and says where.
    pub fn keep_unsaved(&mut self) -> Result {
        if !self.has_unsaved_work() {
            return Ok(());
        }
        self.context.watch.restart();
        let create = |folder: PathBuf| tempfile::Builder::new().prefix("unsaved-").suffix(".bn").tempfile_in(folder);
        let created =
            own_folder().and_then(|folder| create(folder).ok()).map_or_else(|| create(std::env::temp_dir()), Ok);
        let (_, path) = created
            .and_then(|file| Ok(file.keep()?))
            .map_err(|error| Error::new(format!("cannot keep the unsaved network: {}", cause(&error))))?;
        let path = path.display().to_string();
        convert::write(&self.session, &path, self.context)?;
        let mut text = Text::plain("The network was not saved, so it is kept for you. To go on with it:");
        text.end_line().pad(2).push(Role::Heading, format_args!("bnl repl \"{path}\""));
        self.say(&text)
    }
}

/// Where the history and unsaved networks go, made if it is not there.
pub fn own_folder() -> Option<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().ok()?;
    let folder = platform.state_dir().unwrap_or_else(|| platform.data_dir()).join("bnl");
    fs::create_dir_all(&folder).ok().map(|()| folder)
}

fn stamp(file: &str) -> Option<(PathBuf, Stamp)> {
    let metadata = fs::metadata(file).ok()?;
    Some((fs::canonicalize(file).unwrap_or_else(|_| file.into()), (metadata.len(), metadata.modified().ok())))
}
