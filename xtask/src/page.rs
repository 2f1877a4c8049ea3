//! Builds the page: its wasm modules, its samples and the bundle.

use crate::setup;
use crate::shell::{self, Profile, Run, TESTED};
use crate::toolchain::{self, WASM};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use wasm_bindgen_cli_support::Bindgen;

const GENERATED: &str = "www/generated";

/// Each module's name and cargo features. The page fetches the second only when it needs symbols.
pub const MODULES: [(&str, &str); 2] = [("core", ""), ("symbols", "symbols")];

pub fn build(profile: Profile) -> Result<()> {
    build_wasm(profile)?;
    // The samples do not depend on the profile, and this one builds sooner.
    shell::cargo().args(["build", "--bins"]).args(TESTED).run()?;
    bundle()
}

pub fn build_wasm(profile: Profile) -> Result<()> {
    MODULES.into_iter().try_for_each(|module| build_module(profile, module))
}

pub fn build_module(profile: Profile, (name, features): (&str, &str)) -> Result<()> {
    let mut cargo = toolchain::cargo_for(WASM, "rustc")?;
    if profile == Profile::Dev {
        shell::quick_and_linted(&mut cargo);
    }
    let (profile, folder) = if profile == Profile::Release { ("web", "web") } else { ("dev", "debug") };
    // Asked for here and not in Cargo.toml, where every native build would link a shared library for nothing.
    cargo.args(["--package", "uescope", "--lib", "--crate-type", "cdylib"]);
    cargo.args(["--profile", profile, "--features", features]).run()?;
    Bindgen::new()
        .input_path(shell::target().join(WASM).join(folder).join("uescope.wasm"))
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        // A profiler needs the names.
        .remove_name_section(profile == "web" && std::env::var_os("UESCOPE_WASM_NAMES").is_none())
        .remove_producers_section(true)
        .generate(GENERATED)
}

/// Makes the samples and the bundle, from wasm modules and native programs that are already built.
pub fn bundle() -> Result<()> {
    make_samples(&Path::new(GENERATED).join("public/samples"))?;
    setup::npm_packages()?;
    shell::npm("build").run()?;
    pack_for_npm()
}

/// Where the npm package's archive is written.
pub fn npm_archive() -> PathBuf {
    shell::target().join(concat!("npm/uescope-", env!("CARGO_PKG_VERSION"), ".tgz"))
}

fn pack_for_npm() -> Result<()> {
    let folder = npm_archive().with_file_name("package");
    shell::empty_folder(&folder)?;
    shell::npm("package").arg("--outDir").arg(&folder).run()?;
    for file in ["core.js", "core_bg.wasm"] {
        shell::copy_into(&Path::new(GENERATED).join(file), &folder)?;
    }
    for file in ["npm/package.json", "npm/README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell::copy_into(file.as_ref(), &folder)?;
    }
    let npm = || Command::new(shell::NPM);
    npm().args(["pkg", "set", concat!("version=", env!("CARGO_PKG_VERSION"))]).current_dir(&folder).run()?;
    npm().args(["pack", "--silent", "--pack-destination", ".."]).current_dir(&folder).run()
}

fn make_samples(folder: &Path) -> Result<()> {
    let tool = || Command::new(Profile::Dev.program("snapshot-tool"));
    shell::empty_folder(folder)?;
    let dump = shell::target().join("sample.dmp");
    for (name, edition) in [("game.uesnap", "1"), ("game-patched.uesnap", "2")] {
        Command::new(Profile::Dev.program("test-engine")).args(["--edition", edition, "--dump"]).arg(&dump).run()?;
        tool().args(["capture", "--from"]).arg(&dump).arg("-o").arg(folder.join(name)).run()?;
    }
    fs::remove_file(dump)?;
    tool().args(["crash", "pack", "tests/fixtures/crash", "-o"]).arg(folder.join("crash.uecrash")).run()
}
