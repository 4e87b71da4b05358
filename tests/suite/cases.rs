//! Every script in `tests/cases` has a snapshot beside it, which holds its source and what the command prints.
//!
//! The command is `bnl run` on the script, unless the script has lines that start with `# $ `. Then it is each of those,
//! run in the script's folder. `INSTA_UPDATE=always` writes the snapshots afresh.

use std::path::Path;

use crate::harness::{check_each, files, is_test_script, shell};

#[test]
fn cases_match_their_snapshots() {
    check_each(files("tests/cases", is_test_script), |path| {
        let (name, snapshot) = (path.file_stem().unwrap().to_str().unwrap(), snapshot(path));
        let compare = || {
            insta::with_settings!(
                { snapshot_path => path.parent().unwrap(), prepend_module_to_snapshot => false, omit_expression => true },
                { insta::assert_snapshot!(name, snapshot) }
            );
        };
        std::panic::catch_unwind(compare).map_err(|_| "it differs from its snapshot, as shown above".into())
    });
}

fn snapshot(path: &Path) -> String {
    let source = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let plain = format!("bnl run {}", path.file_name().unwrap().display());
    let named: Vec<&str> = source.lines().filter_map(|line| line.strip_prefix("# $ ")).collect();
    let commands = if named.is_empty() { vec![plain.as_str()] } else { named };
    let transcript = |command: &&str| {
        let outcome = shell(path.parent().unwrap(), command);
        format!("\n$ {command}\n{}\n[exit status {}]\n", outcome.output.trim_end(), outcome.status)
    };
    format!("{}\n{}", source.trim_end(), commands.iter().map(transcript).collect::<String>())
}
