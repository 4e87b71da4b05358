//! The manual and the code agree on the modules and the error codes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use bnl::Code;
use walkdir::WalkDir;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(root().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[test]
fn imports_run_one_way() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split("## ").find(|section| section.starts_with("Modules")).unwrap();
    let rows = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let layers: HashMap<&str, usize> = rows
        .enumerate()
        .flat_map(|(layer, row)| row.split(',').map(move |name| (name.trim_matches([' ', '`']), layer)))
        .collect();
    for path in files("src", "rs") {
        let inside = path.strip_prefix(root().join("src")).unwrap();
        let module = Path::new(inside.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        if matches!(module, "lib" | "main" | "testing") || inside.to_str().unwrap().contains("tests") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<String>();
        for after in code.split("crate::").skip(1) {
            let names = after.strip_prefix('{').map_or(after.split([':', ';']).next(), |list| list.split('}').next());
            for name in
                names.unwrap().split(',').map(str::trim).filter(|name| *name != module && layers.contains_key(name))
            {
                assert!(layers[name] < layers[module], "{} imports {name}", inside.display());
            }
        }
    }
}

#[test]
fn every_error_code_is_documented_and_has_a_snapshot() {
    let page = fs::read_to_string(root().join("docs/errors.md")).unwrap();
    let snapshots: String = files("tests/cases", "snap").iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    for name in Code::ALL.iter().map(|code| code.name()) {
        assert!(page.contains(&format!("| `{name}` |")), "{name} is not in docs/errors.md");
        assert!(snapshots.contains(&format!("[{name}]")), "{name} has no snapshot");
    }
}
