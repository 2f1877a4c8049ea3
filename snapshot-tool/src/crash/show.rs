//! `crash show`: what happened, for people or as JSON Lines.

use super::{inputs, warn_of};
use anyhow::Result;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use uescope::crash::{Aids, Report, SymbolState, present};
use uescope::text::printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// Bundles, crash folders or trees of them, zips, or lone contexts, logs and dumps
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print one line of JSON for each report
    #[arg(long)]
    json: bool,
    /// Print Markdown for a ticket
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// A folder with the build's PDBs, programs and libraries; may be repeated
    #[arg(long, value_name = "DIR")]
    symbols: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let candidates = inputs::reports(&arguments.inputs)?;
    let symbols = inputs::symbols(&arguments.symbols)?;
    let aids = Aids { symbols: symbols.as_ref(), snapshot: None };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut separator = "";
    let reports = candidates.iter().map(|candidate| Report::read(&candidate.unpack()?, aids));
    inputs::each_read(reports, |report| {
        if arguments.json {
            writeln!(out, "{}", serde_json::to_string(&report)?)?;
        } else if arguments.markdown {
            write!(out, "{separator}{}", present::markdown(&report))?;
        } else {
            write!(out, "{separator}")?;
            lines(&report, symbols.is_some()).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        }
        separator = "\n";
        out.flush()?;
        warn_of(&report.source, &report.problems);
        Ok(())
    })
}

fn lines(report: &Report, with_symbols: bool) -> Vec<String> {
    let mut lines = vec![report.title.clone(), report.source.clone()];
    let mut section = |heading: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.push(String::new());
            lines.extend(Some(heading.to_owned()).filter(|heading| !heading.is_empty()));
            lines.extend(body.iter().map(|line| format!("  {line}")));
        }
    };
    section(
        "",
        report.message.iter().flat_map(|message| message.lines()).map(|line| line.replace('\t', " ")).collect(),
    );
    let facts = present::findings(report).into_iter().chain(present::facts(report));
    section("", facts.map(|(label, value)| format!("{label:<11} {value}")).collect());
    section(&format!("Stack, from {}", report.stack_source.as_deref().unwrap_or_default()), present::stack(report));
    for queue in report.gpu_crash.iter().flat_map(|gpu| &gpu.queues) {
        let chain = queue.active_chain().into_iter().map(|pass| format!("{}{}", "  ".repeat(pass.depth), pass.name));
        section(&format!("Active on {}", queue.name), chain.collect());
    }
    let objects = report.objects.iter().map(|object| {
        format!(
            "{:<11} {} + {:#x} ({})",
            object.holder,
            object.path,
            object.offset,
            object.class.as_deref().unwrap_or("?")
        )
    });
    section("Objects", objects.collect());
    let missing = report.symbols.iter().filter(|status| with_symbols && status.state != SymbolState::Loaded);
    section("Missing symbols", missing.map(|status| format!("{} {}", status.pdb.name, status.pdb.id)).collect());
    section("Game data", report.game_data.iter().map(|entry| format!("{} = {}", entry.name, entry.value)).collect());
    section(
        "Files",
        report.files.iter().map(|file| format!("{:>10}  {}", present::size(file.size), file.name)).collect(),
    );
    lines
}
