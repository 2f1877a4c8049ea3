//! `capture` and `list`.

mod from_file;
