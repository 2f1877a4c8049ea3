//! The command line: the only code that opens processes, paths or sockets.

mod capture;
mod crash;
mod diff;
mod export;
mod files;
mod folder_output;
mod info;
mod progress;
mod reflection;
mod show;

use clap::{Parser, Subcommand};
use std::io;
use std::process::ExitCode;

/// Captures and inspects Unreal Engine programs and their crash reports.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Make a snapshot of a running program or of a dump
    Capture(capture::Arguments),
    /// Count what an input holds, and show the inferred layout with its evidence
    Info(info::Arguments),
    /// Print one type, or one object with its values
    Show(show::Arguments),
    /// Write a C++ SDK, mappings or another format
    Export(export::Arguments),
    /// Show what changed between two inputs
    Diff(diff::Arguments),
    /// Read, group, pack and receive crash reports
    #[command(subcommand)]
    Crash(crash::Command),
}

fn run(command: Option<Command>) -> anyhow::Result<()> {
    match command {
        Some(Command::Capture(arguments)) => capture::run(&arguments),
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Show(arguments)) => show::run(arguments),
        Some(Command::Export(arguments)) => export::run(arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Crash(command)) => crash::run(command),
        None => Ok(()),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            for line in format!("error: {error:#}").lines() {
                eprintln!("{}", uescope::text::printable(line));
            }
            ExitCode::FAILURE
        }
    }
}
