//! Crash reports: from bundles, folders and lone files to what happened.
//!
//! [`find`] sorts files into reports, [`Candidate::unpack`] gives the files of one, and [`Report::read`]
//! analyses them. [`Summary::read`] does only what grouping needs, and always gives the same signature.

mod analysis;
#[doc(hidden)]
pub mod groups;
mod input;
#[doc(hidden)]
pub mod native;
#[doc(hidden)]
pub mod pack;
mod parse;
#[doc(hidden)]
pub mod present;
mod report;
mod scrub;
#[doc(hidden)]
pub mod views;

pub use analysis::Aids;
pub use input::content::Content;
pub use input::{Candidate, Found, Member, ReportFiles, find, find_with_progress};
pub use report::*;

use crate::NamedSource;

/// Why a file gave no report.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct Error {
    name: String,
    cause: String,
}

impl Error {
    fn new(name: &str, cause: String) -> Self {
        Self { name: name.to_owned(), cause }
    }

    /// The error for a file or folder in which [`find`] found nothing.
    pub fn not_a_report(name: &str, is_empty: bool) -> Self {
        let cause = if is_empty { "is empty" } else { "holds no crash report" };
        let wanted = "a .uecrash bundle, a folder from Saved/Crashes, a zip of these, or a context, log or minidump";
        Self::new(name, format!("it {cause}; give {wanted}"))
    }
}

/// Whether a file's content is a crash report, a part of one, or an archive that holds one.
pub fn recognises(file: &NamedSource) -> bool {
    find(std::slice::from_ref(file)).reports.iter().any(Candidate::is_crash)
}
