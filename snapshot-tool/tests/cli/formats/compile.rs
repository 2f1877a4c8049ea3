//! Compiles generated headers.

use crate::support::{Outcome, Scratch};
use std::process::Command;

pub const MSVC: &str = "clang++-19 --target=x86_64-pc-windows-msvc -xc++ -std=c++20";
pub const LINUX: &str = "clang++-19 --target=x86_64-linux-gnu -xc++ -std=c++20";
pub const MINGW: &str = "x86_64-w64-mingw32-g++ -include windows.h -xc++ -std=c++20";
pub const PLAIN_C: &str = "clang-19 --target=x86_64-pc-windows-msvc -xc -std=c11 -DUESCOPE_CHECK_LAYOUT";

pub fn run(scratch: &Scratch, words: &str) -> Outcome {
    let mut words = words.split_whitespace();
    Outcome::of(Command::new(words.next().unwrap()).args(words).current_dir(scratch.path("")))
}

pub fn check(scratch: &Scratch, compiler: &str, files: &str) -> Outcome {
    run(scratch, &format!("{compiler} -Wall -fsyntax-only {files}"))
}

/// Each of `files` is compiled by itself.
#[track_caller]
pub fn assert_clean(scratch: &Scratch, compiler: &str, files: &str) {
    let Outcome { code, stderr, .. } = check(scratch, compiler, files);
    assert!(code == Some(0) && stderr.is_empty(), "{compiler} {files}:\n{stderr:.4000}");
}
