//! Every script in `tests/scripts` and `examples` asserts its own answers, and they all hold.

use crate::harness::{check_each, files, is_test_script, root, shell};

#[test]
fn scripts_hold() {
    let mut scripts = [files("tests/scripts", is_test_script), files("examples", is_test_script)].concat();
    // Students' files have mistakes on purpose.
    scripts.retain(|path| !path.parent().unwrap().ends_with("submissions"));
    check_each(scripts, |path| {
        let outcome = shell(root(), &format!("bnl run '{}'", path.display()));
        match outcome.status {
            0 if outcome.output.contains('✓') => Ok(()),
            0 => Err("it asserts nothing".into()),
            _ => Err(outcome.output),
        }
    });
}
