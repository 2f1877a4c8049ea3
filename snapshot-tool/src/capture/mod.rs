//! `capture`: makes a snapshot of a running program or of a dump.

mod output;

use crate::progress::Progress;
use crate::reflection::{self, ProfileArgument};
use anyhow::Result;
use std::path::PathBuf;
use uescope::Options;
use uescope::capture::{Request, capture_file};

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  snapshot-tool capture --from Game.dmp -o Game.uesnap
  snapshot-tool capture --from Game.uesnap --types-only")]
pub struct Arguments {
    /// Read a full-memory dump or another snapshot in place of a process
    #[arg(long, value_name = "DUMP")]
    from: PathBuf,
    /// Where to write [default: the program's name with .uesnap, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep names, types and object headers but no values; this is the kind to share
    #[arg(long)]
    types_only: bool,
    #[command(flatten)]
    profile: ProfileArgument,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let profile = arguments.profile.load()?;
    let sources = reflection::sources(&arguments.from)?;
    let capture = {
        let bar = Progress::start();
        let options = Options { profile: profile.as_ref(), progress: &|stage, done| bar.report(stage, done) };
        capture_file(&sources, &Request { types_only: arguments.types_only, time: None, options })?
    };
    output::save(capture, arguments.output.as_deref())
}
