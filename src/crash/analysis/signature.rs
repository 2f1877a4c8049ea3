//! The signature that groups reports, and the title that names a group. `docs/crashes.md` has the recipe.

use super::names::{stable_function, stable_module, stable_words};
use crate::crash::parse::message::Message;
use crate::crash::parse::prefix;
use crate::crash::report::{Frame, Kind, Origin, Report};
use crate::text::file_name;

const MESSAGE_WORDS: usize = 12;
const TOP_FRAMES: usize = 3;
/// A game frame deeper than this is only the outer loop, and says nothing about the bug.
const BLAME_DEPTH: usize = 8;
const MAX_TITLE_BYTES: usize = 110;
/// Engine sources whose checks fail on behalf of any caller, as do all headers.
const SHARED_SOURCES: [&str; 8] =
    ["array", "casts", "container", "malloc", "assertionmacros", "string", "unrealnames", "windowsplatformmisc"];
/// Functions that fail because of what their caller passed.
const SHARED_FUNCTIONS: [&str; 9] =
    ["FMemory", "FMalloc", "FString", "FName", "FWeakObjectPtr", "Cast", "UObjectBase", "memcpy", "operator"];

/// Fills in the title, the signature and its parts.
pub fn sign(report: &mut Report, message: &Message) {
    let cause = cause(report, message);
    let place = place(report, message);
    report.title = title(report, message, cause.as_deref());
    let file =
        message.file.as_deref().filter(|_| !place_is_arbitrary(report.kind)).map(|path| file_name(path).to_lowercase());
    report.signature_parts =
        [Some(report.kind.label().to_owned()), cause, file].into_iter().flatten().chain(place).collect();
    report.signature = sha1_smol::Sha1::from(report.signature_parts.join("\n")).digest().to_string()[..16].to_owned();
}

/// Memory runs out, and a lost GPU is noticed, wherever the program happens to be.
fn place_is_arbitrary(kind: Kind) -> bool {
    matches!(kind, Kind::OutOfMemory | Kind::OutOfVideoMemory | Kind::GpuCrash | Kind::AbnormalShutdown)
}

fn telling_expression(message: &Message) -> Option<&str> {
    message.expression.as_deref().filter(|expression| !matches!(*expression, "false" | "0" | "(false)" | "!true"))
}

fn cause(report: &Report, message: &Message) -> Option<String> {
    let cause = match (report.kind, &report.exception, telling_expression(message)) {
        (Kind::GpuCrash, ..) => report.gpu_crash.as_ref()?.reason.clone()?,
        (kind, ..) if place_is_arbitrary(kind) || kind == Kind::StackOverflow => return None,
        (Kind::Crash, Some(exception), _) => exception.name.clone(),
        (.., Some(expression)) => {
            crate::crash::scrub::mask(expression).split_whitespace().collect::<Vec<_>>().join(" ")
        }
        _ => stable_words(&message.text, MESSAGE_WORDS),
    };
    Some(cause).filter(|cause| !cause.is_empty())
}

fn place(report: &Report, message: &Message) -> Vec<String> {
    if place_is_arbitrary(report.kind) {
        return report.gpu_crash.iter().filter_map(|gpu| gpu.active_pass()).map(stable_pass).collect();
    }
    if let Some(cycle) = recursion(&report.frames).filter(|_| report.kind == Kind::StackOverflow) {
        // The stack can run out anywhere in the cycle.
        let mut keys: Vec<String> = cycle.iter().map(key).collect();
        keys.sort();
        keys.dedup();
        return keys;
    }
    let frames = telling_frames(&report.frames);
    let blamed = frames.iter().take(BLAME_DEPTH).find(|frame| frame.origin == Origin::Game && frame.function.is_some());
    let is_placed = message.file.as_deref().is_some_and(|file| !is_shared_source(file))
        || (report.kind == Kind::Stall && !message.text.is_empty());
    let mut keys: Vec<String> = match blamed {
        _ if is_placed => blamed.map(|frame| key(frame)).into_iter().collect(),
        Some(blamed) => vec![function_or_module(frames[0]), key(blamed)],
        None => frames.iter().take(TOP_FRAMES).map(|frame| key(frame)).collect(),
    };
    keys.dedup();
    keys
}

/// A pass without its parameters, as in `Fog 640x360 (Steps: 8)`.
fn stable_pass(name: &str) -> String {
    stable_words(name.split('(').next().unwrap_or(name), MESSAGE_WORDS)
}

fn is_shared_source(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    !name.ends_with(".cpp") || (path.contains("Core") && SHARED_SOURCES.iter().any(|start| name.starts_with(start)))
}

/// The frames from the first that can be at fault, without those that a search may have found by chance.
fn telling_frames(frames: &[Frame]) -> Vec<&Frame> {
    let is_shared = |frame: &Frame| {
        let name = frame.function.as_deref().filter(|_| frame.origin != Origin::Game).unwrap_or_default();
        let is_template = name.starts_with('T') && name.split("::").next().is_some_and(|class| class.contains('<'));
        frame.origin == Origin::System || is_template || SHARED_FUNCTIONS.iter().any(|start| name.starts_with(start))
    };
    let own = || frames.iter().filter(|frame| frame.origin != Origin::Reporting);
    let skipped = own().position(|frame| !is_shared(frame)).unwrap_or(0);
    let mut telling: Vec<&Frame> = own()
        .skip(skipped)
        .enumerate()
        .take_while(|(index, frame)| *index == 0 || !frame.scanned)
        .map(|found| found.1)
        .collect();
    // A driver's depth changes with its version.
    telling.dedup_by(|a, b| a.origin == Origin::Other && a.function.is_none() && a.module == b.module);
    telling
}

fn function_or_module(frame: &Frame) -> String {
    let module = || frame.module.as_deref().map(stable_module);
    frame.function.as_deref().map(stable_function).or_else(module).unwrap_or("unknown".into())
}

/// An offset is all that tells nameless frames apart, but it moves when the module is built again. So it is left
/// out for the modules that change most often: the game's own in the editor, drivers and the system's.
fn key(frame: &Frame) -> String {
    match frame
        .offset
        .filter(|_| frame.function.is_none() && matches!(frame.origin, Origin::Engine | Origin::Executable))
    {
        Some(offset) => format!("{}+{offset:#x}", function_or_module(frame)),
        None => function_or_module(frame),
    }
}

/// The calls that repeat near the top of a stack for so long that it must be runaway recursion.
pub fn recursion(frames: &[Frame]) -> Option<&[Frame]> {
    const MAX_LEAD: usize = 24;
    const MAX_PERIOD: usize = 16;
    const MIN_RUN: usize = 48;
    let same = |a: &Frame, b: &Frame| {
        a.module == b.module && a.offset == b.offset && (a.offset.is_some() || a.function == b.function)
    };
    let run = frames.get(MAX_LEAD..MAX_LEAD + MIN_RUN)?;
    let known = run.iter().all(|frame| !frame.scanned && (frame.offset.is_some() || frame.function.is_some()));
    let period = (1..=MAX_PERIOD).find(|&period| known && run.iter().zip(&run[period..]).all(|(a, b)| same(a, b)))?;
    Some(&run[..period])
}

fn title(report: &Report, message: &Message, cause: Option<&str>) -> String {
    let label = report.kind.label();
    let what = match (report.kind, cause) {
        (Kind::Crash, Some(cause)) => cause.to_owned(),
        (_, Some(cause)) => format!("{label}: {cause}"),
        (_, None) => label.to_owned(),
    };
    let shortened = prefix(&what, MAX_TITLE_BYTES);
    let what = if shortened.len() < what.len() { format!("{}…", shortened.trim_end()) } else { what };
    title_place(report, message).map_or(what.clone(), |place| format!("{what} in {}", prefix(&place, MAX_TITLE_BYTES)))
}

fn title_place(report: &Report, message: &Message) -> Option<String> {
    if place_is_arbitrary(report.kind) {
        return report.gpu_crash.as_ref()?.active_pass().map(stable_pass);
    }
    let cycle = recursion(&report.frames).filter(|_| report.kind == Kind::StackOverflow);
    let frames = telling_frames(cycle.unwrap_or(&report.frames));
    let blamed = frames.iter().take(BLAME_DEPTH).find(|frame| frame.origin == Origin::Game && frame.function.is_some());
    let frame = blamed.or(frames.first().filter(|_| report.kind != Kind::Stall));
    let file = message.file.as_deref().filter(|file| !is_shared_source(file)).map(|path| file_name(path).to_owned());
    frame
        .and_then(|frame| frame.function.as_deref())
        .map(stable_function)
        .or(file)
        .or(frame.map(|frame| frame.to_string()))
}
