//! Runs commands as a user would: in a shell, in a folder, with `bnl` on the path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const BNL: &str = env!("CARGO_BIN_EXE_bnl");

pub struct Outcome {
    /// Standard output and standard error together, in order.
    pub output: String,
    pub status: i32,
}

/// A temporary folder that starts with a copy of `examples/`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for example in files("examples", |_| true) {
            folder.write(example.strip_prefix(root()).unwrap(), fs::read(&example).unwrap());
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Folder {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn run(&self, command: &str) -> Outcome {
        shell(self.path(), command)
    }
}

pub fn shell(folder: &Path, command: &str) -> Outcome {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let places = std::iter::once(Path::new(BNL).parent().unwrap().into()).chain(std::env::split_paths(&inherited));
    let finished = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{command}")])
        .current_dir(folder)
        .env("PATH", std::env::join_paths(places).unwrap())
        .stdin(Stdio::null())
        .output()
        .unwrap();
    Outcome { output: String::from_utf8(finished.stdout).unwrap(), status: finished.status.code().unwrap_or(-1) }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files under a path of the repository whose names are wanted.
pub fn files(path: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = WalkDir::new(root().join(path)).sort_by_file_name().into_iter().flatten();
    let wanted = entries.filter(|entry| entry.file_type().is_file() && is_wanted(&entry.file_name().to_string_lossy()));
    wanted.map(walkdir::DirEntry::into_path).collect()
}

/// A script that is a test, and not just there for another to `use`.
pub fn is_test_script(name: &str) -> bool {
    name.ends_with(".bn") && !name.starts_with('_')
}

/// Checks every file, or with `ONLY=text` those whose path has that text, and reports all that fail.
pub fn check_each(files: Vec<PathBuf>, check: impl Fn(&Path) -> Result<(), String> + Sync) {
    let only = std::env::var("ONLY").unwrap_or_default();
    let failure = |path: &PathBuf| {
        let name = path.strip_prefix(root()).unwrap().to_string_lossy();
        name.contains(&only).then(|| check(path).err())?.map(|fault| format!("── {name}\n{fault}\n"))
    };
    let failures: Vec<String> = files.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} files fail\n\n{}", failures.len(), files.len(), failures.concat());
}
