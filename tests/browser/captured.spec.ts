// Snapshots that snapshot-tool.exe captured under Wine. The Rust tests leave them behind.
import { join } from "node:path";
import { button, expectSnapshot, fact, find, goTo, heading, row, selectedRow, tab } from "./support/game.ts";
import { TARGET } from "./support/paths.ts";
import { downloadFrom, drop, expect, needs, test } from "./support/test.ts";

const captured = (name: string): string => needs(join(TARGET, "tmp", name));

const LIVE_ACTORS = [
  { file: "test-engine-wine.uesnap", actor: "BP_Keeper_C_0" },
  { file: "ue5.1-wine.uesnap", actor: "is:Character kind:object in:PersistentLevel" },
];

for (const { file, actor } of LIVE_ACTORS) {
  test(`${file} shows Actor's members and a live actor's values, with no request elsewhere`, async ({
    page,
    context,
    site,
  }) => {
    const origins = new Set<string>();
    context.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto("./");
    await drop(page, captured(file));
    await goTo(page, "Actor");
    await page.getByLabel("Filter members").fill("component");
    await expect(row(page, "RootComponent")).toHaveText(/^0x\w{4}RootComponentUSceneComponent\*0x8/);

    await goTo(page, actor);
    await expect(tab(page, "Values")).toBeVisible();
    await page.goto(`${page.url()}&member=NetDriverName`);
    await expect(selectedRow(page)).toContainText("GameNetDriver");
    await expect(row(page, "NetCullDistanceSquared")).toContainText("225000000.0");
    expect([...origins]).toEqual([new URL(site.url).origin]);
  });
}

// An action is a click, a key or a typed text.
test("a new user's questions about a real game take at most three actions each", async ({ page }) => {
  await page.goto("./");
  await drop(page, captured("ue5.1-wine.uesnap"));
  await expectSnapshot(page);

  await goTo(page, "Character's movement component");
  await expect(heading(page)).toHaveText("Character");
  await expect(selectedRow(page)).toContainText("0x0320CharacterMovementUCharacterMovementComponent*");

  await goTo(page, "Default__Character");
  const address = BigInt(await fact(page, "Address")) + 0x324n;
  await goTo(page, "Pawn");
  await goTo(page, address.toString(16).padStart(16, "0"));
  await expect(heading(page)).toHaveText("Default__Character");
  await expect(selectedRow(page)).toContainText("CharacterMovement");

  await (await find(page, "FVector_NetQuantize")).filter({ hasText: "Uses of" }).click();
  await expect(row(page, "member ImpactPoint")).toContainText("HitResult");

  await button(page, "Export").click();
  const { bytes } = await downloadFrom(page.getByRole("button", { name: /^usmap / }));
  expect(bytes.readUInt16LE()).toBe(0x30c4);
});
