//! `bnl completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Result, files};

#[derive(Args)]
#[command(after_help = "Example:\n  source <(bnl completions bash)")]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Result {
    // The generator panics if it cannot write, so it does not get to see a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "bnl", &mut script);
    files::write(None, |out| Ok(out.write_all(&script)?))
}
