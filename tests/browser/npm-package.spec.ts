// The npm package, installed from its archive into a project of its own and run by Node.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { gameDump, KEEPER, run } from "./support/game.ts";
import { ROOT, samplePath, TARGET } from "./support/paths.ts";
import { scratchFile } from "./support/test.ts";

/** Checks a program against the package's types, runs it beside the samples, and returns what it prints. */
function runWithPackage(source: string): string {
  const cwd = test.info().outputPath();
  const call = (program: string, ...words: string[]): string =>
    execFileSync(program, words, { cwd, encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } });
  const archive = readdirSync(join(TARGET, "npm")).find((name) => name.endsWith(".tgz")) ?? "no archive";
  scratchFile("package.json", '{ "type": "module" }');
  call("npm", "install", "--offline", "--no-audit", "--no-fund", join(TARGET, "npm", archive));
  for (const name of readdirSync(samplePath(""))) copyFileSync(samplePath(name), join(cwd, name));
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    types: ["node"],
    typeRoots: [`${ROOT}/node_modules/@types`],
  };
  scratchFile("tsconfig.json", JSON.stringify({ compilerOptions, files: [scratchFile("main.ts", source)] }));
  call(join(ROOT, "node_modules/.bin/tsc"));
  return call(process.execPath, "main.js");
}

test("the README's example runs", () => {
  const example = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, "npm/README.md"), "utf8"))?.[1] ?? "";
  expect(runWithPackage(example)).toMatch(
    /^\d+ classes\nCharacterMovement\n.*AActor.*RootComponent.*\n\d+ bytes of mappings\n.*ACCESS_VIOLATION/s,
  );
});

test("it answers as the command line does, and explains what it cannot open", () => {
  gameDump();
  const printed = runWithPackage(`
    import { openSync, readFileSync, readSync, statSync } from "node:fs";
    import { Reflection, readCrashes } from "uescope";
    const file = (name: string) => ({ name, bytes: readFileSync(name) });
    const handle = openSync("game.dmp", "r");
    const read = (offset: number, length: number): Uint8Array => {
      const bytes = new Uint8Array(Math.min(length, 5000));
      return bytes.subarray(0, readSync(handle, bytes, { position: offset }));
    };
    const dump = { name: "game.dmp", size: statSync("game.dmp").size, read };
    const [game, patched] = await Promise.all([Reflection.open(dump), Reflection.open(file("game-patched.uesnap"))]);
    const refusal = (error: Error): string => error.message;
    console.log(JSON.stringify({
      keeper: game.get("${KEEPER}"),
      nothing: game.get("/Script/Nowhere") ?? null,
      diff: patched.diff(game),
      objects: await game.export("objects", { all: true }).content.text(),
      crashes: await readCrashes(file("crash.uecrash")),
      empty: await Reflection.open({ name: "empty", bytes: new Uint8Array() }).catch(refusal),
      unreadable: await Reflection.open({ ...dump, read: () => { throw new Error("no disk"); } }).catch(refusal),
    }));`);
  const own = (name: string): string => test.info().outputPath(name);
  const json = (...words: string[]): object => JSON.parse(run("snapshot-tool", ...words, "--json"));
  expect(JSON.parse(printed)).toEqual({
    keeper: json("show", own("game.dmp"), KEEPER),
    nothing: null,
    diff: json("diff", own("game.dmp"), own("game-patched.uesnap")),
    objects: run("snapshot-tool", "export", own("game.dmp"), "--format", "objects", "--all", "-o", "-"),
    crashes: { reports: [{ ...json("crash", "show", own("crash.uecrash")), source: "crash.uecrash" }], failures: [] },
    empty: expect.stringContaining("empty is empty"),
    unreadable: expect.stringContaining("game.dmp could not be read: no disk"),
  });
});
