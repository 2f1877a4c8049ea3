import { readdirSync, readFileSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { button, dumpWith, expectSnapshot, find, gameDump, goTo, heading, row, run, tab } from "./support/game.ts";
import { samplePath } from "./support/paths.ts";
import { downloadFrom, drop, expect, expectAccessible, scratchFile, test } from "./support/test.ts";

const GAME = samplePath("game.uesnap");

test.beforeEach(({ page }) => page.goto("./"));

test("an empty, unrelated or cut-off file gets a clear error, and what was open stays open", async ({ page }) => {
  await drop(page, GAME);
  await expectSnapshot(page);
  await drop(page, scratchFile("empty.uesnap", ""));
  await expect(page.getByRole("alert")).toContainText("empty.uesnap is empty");
  await drop(page, scratchFile("photo.png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex")));
  await expect(page.getByRole("alert")).toContainText("photo.png is not a crash report, a snapshot");
  await drop(page, scratchFile("cut.uesnap", readFileSync(GAME).subarray(0, 200)));
  await expect(page.getByRole("alert")).toContainText(/Cannot open cut.uesnap: .*cut/);
  await expectAccessible(page);
  await goTo(page, "Actor");
  await expect(heading(page)).toHaveText("Actor");
});

test("bombs and huge counts are refused, and what was open stays open", async ({ page }) => {
  await drop(page, GAME);
  await expectSnapshot(page);
  const zeros = gzipSync(Buffer.alloc(16 << 20));
  const bomb = Buffer.concat([gzipSync(readFileSync(GAME)), ...Array(256).fill(zeros)]);
  await drop(page, scratchFile("bomb.uesnap.gz", bomb));
  await expect(page.getByRole("alert")).toContainText(/bomb.uesnap.gz.* more than \d+ MiB/);

  // Version 0, not compressed, with four bytes of content: the number of names.
  await drop(
    page,
    scratchFile("names.usmap", Buffer.from("c4300000 04000000 04000000 ffffff7f".replaceAll(" ", ""), "hex")),
  );
  await expect(page.getByRole("alert")).toContainText(/Cannot open names.usmap: .*names/);

  await page.goto(`./#v=1&data=${deflateSync(Buffer.alloc(17 << 20)).toString("base64url")}`);
  await expect(page.getByRole("alert")).toContainText("This link unpacks to more than 16 MiB");
  await goTo(page, "Actor");
  await expect(heading(page)).toHaveText("Actor");
});

test("a file that changes on disk is reported, not read as missing memory", async ({ page }) => {
  const dump = gameDump();
  await drop(page, dump);
  await expectSnapshot(page);
  truncateSync(dump, 1000);
  await drop(page, scratchFile("read-again.toml", "[UObject]\nClass = 0x10"));
  await expect(page.getByRole("alert")).toContainText("game.dmp could not be read: it was changed, moved or removed");
});

test("a dump with no engine in it shows the step that failed", async ({ page }) => {
  await drop(
    page,
    dumpWith("other.dmp", /Property|None|Object/g, (found) => "\0".repeat(found.length)),
  );
  await expect(heading(page)).toContainText("other.dmp could not be read");
  await expect(page.getByRole("listitem").last().getByRole("img")).toHaveAccessibleName("Failed");
  await expectAccessible(page);
});

test("a diagnostic snapshot shows the steps that passed and the one that failed", async ({ page }) => {
  const dump = dumpWith("fork.dmp", /ScriptStruct|Function/g, (found) => "x".repeat(found.length));
  const diagnostic = test.info().outputPath("fork.uesnap");
  expect(() => run("snapshot-tool", "capture", "--from", dump, "-o", diagnostic)).toThrow(/diagnostic/);
  const written = readdirSync(dirname(dump)).find((name) => name.endsWith(".uesnap")) ?? "";
  await drop(page, test.info().outputPath(written));
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("img");
  await expect(steps.first()).toHaveAccessibleName("Passed");
  await expect(steps.last()).toHaveAccessibleName("Failed");
});

test("a dropped profile overrides the inference, and is checked", async ({ page }) => {
  await drop(page, gameDump());
  await tab(page, "Inference").click();
  const profile = (await downloadFrom(button(page, "Save as a profile"))).bytes.toString();
  const wrong = profile.replace(/^((?:UObject\.)?Class) = \w+/m, "$1 = 0x28");
  expect(wrong).not.toBe(profile);

  await drop(page, scratchFile("wrong.toml", wrong));
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("img");
  await expect(steps.last()).toHaveAccessibleName("Failed");
  await expect(steps.first()).toHaveAccessibleName("Passed");

  await drop(page, scratchFile("right.toml", profile));
  await tab(page, "Inference").click();
  await expect(page.getByRole("row", { name: /^UObject.Class / })).toContainText("profile");
});

test("cancelling stops the work and brings back what was open", async ({ page }) => {
  await drop(page, GAME);
  await goTo(page, "Lamp");
  await page.workers()[0]?.evaluate("FileReaderSync.prototype.readAsArrayBuffer = () => { for (;;); }; 0");
  await drop(page, samplePath("game-patched.uesnap"));
  await button(page, "Cancel").click();
  await expect(page.getByRole("region", { name: "Progress" })).toBeHidden();
  await expect(row(page, "OilLitres")).toBeVisible();
  await expect(await find(page, "LegacySaveHeader")).not.toHaveCount(0);
});

test("after a failure in the worker, the page opens the next file", async ({ page }) => {
  await drop(page, GAME);
  await expectSnapshot(page);
  const trap =
    "Object.defineProperty(Blob.prototype, 'size', { get() { throw new WebAssembly.RuntimeError('trap') } }); 0";
  await page.workers()[0]?.evaluate(trap);
  await drop(page, GAME);
  await expect(page.getByRole("alert")).toContainText("The reader stopped");
  await drop(page, GAME);
  await goTo(page, "Actor");
  await expect(heading(page)).toHaveText("Actor");
});

test("HTML in names, values and file names is shown as text", async ({ page }) => {
  const markup = "<img/src/onerror=x=1>!";
  await drop(
    page,
    dumpWith("game.dmp", /LighthouseGameInstance/g, () => markup),
  );
  await expect((await find(page, "onerror")).first()).toContainText(markup);
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText(markup);
  await expect(page.getByRole("treeitem", { selected: true })).toContainText(markup);
  await goTo(page, "GameEngine_0");
  await expect(row(page, "GameInstance")).toContainText(markup);
  await drop(page, scratchFile("<img src onerror=x=1>.txt", "\0\x01\x02"));
  await expect(page.getByRole("alert")).toContainText("<img src onerror=x=1>.txt");
  await expect(page.locator("img")).toHaveCount(0);
});

test("the content security policy refuses inline and foreign script", async ({ context, site }) => {
  for (const file of ["index.html", "uescope.html"]) {
    const page = await context.newPage();
    await page.goto(site.url + file);
    const foreign = `${site.url.replace("127.0.0.1", "localhost")}service-worker.js`;
    const refused = await page.evaluate(async (src) => {
      const blocked: string[] = [];
      for (const script of [{ text: "document.title = 'ran'" }, { src }]) {
        document.body.append(Object.assign(document.createElement("script"), script));
        await new Promise((done) =>
          document.addEventListener("securitypolicyviolation", (event) => done(blocked.push(event.blockedURI)), {
            once: true,
          }),
        );
      }
      return blocked;
    }, foreign);
    expect(refused).toEqual(["inline", foreign]);
    await expect(page).toHaveTitle("uescope");
  }
});
