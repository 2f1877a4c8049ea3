//! `capture --from`.

use crate::support::Scratch;
use test_engine::{Graph, Layout, build};

fn with_dump(layout: &Layout) -> Scratch {
    Scratch::with(&[("game.dmp", &build(layout, &Graph::game()).minidump())])
}

#[test]
fn a_snapshot_exports_what_its_dump_does() {
    let scratch = with_dump(&Layout::stock("5.3"));
    let said = scratch.run("capture --from game.dmp -o game.uesnap").ok().stdout;
    assert!(said.contains("login tokens"), "{said}");
    scratch.run("export game.dmp --format jmap --all -o dump.jmap").ok();
    scratch.run("export game.uesnap --format jmap --all -o snapshot.jmap").ok();
    let objects = |name| serde_json::from_slice::<serde_json::Value>(&scratch.read(name)).unwrap()["objects"].take();
    assert!(objects("dump.jmap") == objects("snapshot.jmap"));
}

#[test]
fn the_file_is_named_after_the_program_and_replaces_nothing() {
    let scratch = with_dump(&Layout::stock("5.3"));
    let program = scratch.run("info game.dmp --json").json()["program"].as_str().unwrap().replace(".exe", "");
    scratch.run("capture --from game.dmp").ok();
    scratch.run("capture --from game.dmp").ok();
    let said = scratch.run(&format!("capture --types-only --from {program}.uesnap")).ok().stdout;
    assert!(said.contains("no values"), "{said}");
    assert_eq!(scratch.names("")[..3], ["-types", "", "_2"].map(|end| format!("{program}{end}.uesnap")));
    assert!(scratch.run(&format!("capture --from {program}-types.uesnap")).ok().stdout.contains("no values"));
}

#[test]
fn a_failed_inference_leaves_a_diagnostic_snapshot() {
    let scratch = with_dump(&Layout::stock("5.3").obfuscated_array_pointer());
    let failure = scratch.run("capture --from game.dmp -o out.uesnap").fails_with("Wrote a diagnostic snapshot");
    let step = failure.stderr.lines().next().unwrap();
    assert!(scratch.run("info out.uesnap").fails_with(step).stdout.contains("FAILED"));
}

#[test]
fn what_holds_no_memory_is_refused() {
    let scratch = Scratch::with(&[("empty.dmp", b""), ("notes.dmp", b"some notes")]);
    scratch.run("capture --from empty.dmp").fails_with("is empty");
    scratch.run("capture --from notes.dmp").fails_with("not a kind of file");
    scratch.run("capture --from missing.dmp").fails_with("cannot open missing.dmp");
    assert_eq!(scratch.names(""), ["empty.dmp", "notes.dmp"]);
}
