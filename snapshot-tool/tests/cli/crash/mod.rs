//! Crash reports, through the command line and the library behind it.

mod corpus;
mod diagnosis;
mod hostile;
mod inputs;
mod known_bugs;
mod make;
mod receive;
mod sharing;

use serde_json::Value;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use tempfile::TempDir;
use uescope::NamedSource;
use uescope::crash::{self, Aids, Report, ReportFiles, Summary};

/// Files by name.
type Files<'a> = &'a [(&'a str, &'a [u8])];

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Outcome {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn json_lines(self) -> Vec<Value> {
        self.ok().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn fails_with(self, words: &str) {
        assert_eq!(self.code, Some(1), "{}", self.stderr);
        assert!(self.stderr.contains("error: ") && self.stderr.contains(words), "{}", self.stderr);
    }
}

/// A folder in which `snapshot-tool crash` runs.
struct Scratch(TempDir);

impl Scratch {
    fn with(files: Files) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (name, bytes) in files {
            fs::create_dir_all(scratch.path(name).parent().unwrap()).unwrap();
            fs::write(scratch.path(name), bytes).unwrap();
        }
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_snapshot-tool"));
        command.current_dir(&self.0).arg("crash").args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Outcome {
        self.run_on(words, &[] as &[&Path])
    }

    fn run_on(&self, words: &str, paths: &[impl AsRef<OsStr>]) -> Outcome {
        let output = self.command(words).args(paths).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), stdout, stderr }
    }

    /// The files of a folder, by name.
    fn files(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let mut files: Vec<_> =
            entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect();
        files.sort();
        files
    }
}

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/crash").join(name)
}

fn sources(files: Files) -> Vec<NamedSource> {
    files.iter().map(|(name, bytes)| NamedSource { name: name.to_string(), bytes: Arc::new(bytes.to_vec()) }).collect()
}

#[track_caller]
fn unpack(files: Files) -> ReportFiles {
    let found = crash::find(&sources(files));
    assert_eq!(found.reports.len(), 1);
    found.reports[0].unpack().unwrap()
}

/// Reads the one report in `files`, and checks that grouping would give it the same signature.
#[track_caller]
fn read(files: Files) -> Report {
    let report = Report::read(&unpack(files), Aids::default()).unwrap();
    assert_eq!(Summary::read(&unpack(files), Aids::default()).unwrap().0.signature, report.signature);
    report
}

#[track_caller]
fn read_context(fields: &[(&str, &str)]) -> Report {
    read(&[(make::CONTEXT, &make::context(fields))])
}

fn frames(report: &Report) -> Vec<String> {
    report.frames.iter().map(ToString::to_string).collect()
}
