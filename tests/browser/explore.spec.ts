import {
  button,
  expectSnapshot,
  fact,
  find,
  gameDump,
  goTo,
  heading,
  KEEPER,
  KEEPER_CLASS,
  row,
  SAMPLE,
  selectedRow,
  tab,
} from "./support/game.ts";
import { samplePath } from "./support/paths.ts";
import { copyFrom, drop, expect, test } from "./support/test.ts";

test("the sample opens with a click, on an overview that leads to its packages", async ({ page }) => {
  await page.goto("./");
  await page.getByRole("link", { name: "Sample snapshot" }).click();
  await expect(heading(page)).toContainText("Lighthouse");
  await page.getByLabel("Size by").selectOption("bytes");
  await page.getByTitle(/^\/Script\/Engine: [\d.]+ KiB$/).click({ position: { x: 8, y: 8 } });
  await expect(heading(page)).toHaveText("/Script/Engine");
  await row(page, "class Actor").getByRole("link").click();
  await expect(heading(page)).toHaveText("Actor");
});

test("the finder reaches every kind of thing, by name, address and offset", async ({ page }) => {
  await page.goto(SAMPLE);
  const cases = [
    ["AKeeperCharacter", "class KeeperCharacter"],
    ["oillit", "member OilLitres"],
    ["brewtea", "function Brew Tea"],
    ["heirloom", "entry Heirloom"],
    ["boat_pet", "object Boat_Petrel"],
    ["smugglers", "name Smugglers"],
    ["is:IslandCharacter kind:object in:Island elder", "object BP_Gull_Elder_C_0"],
    ["flag:NetServer in:Lighthouse", "function ServerRow"],
  ] as const;
  for (const [query, best] of cases) {
    await expect((await find(page, query)).first()).toHaveAccessibleName(new RegExp(`^${best} `));
  }

  await goTo(page, "KeeperCharacter.Coins");
  const offset = BigInt(await selectedRow(page).getByRole("gridcell").first().innerText());
  await goTo(page, "BP_Keeper_C_0");
  await goTo(page, `0x${(BigInt(await fact(page, "Address")) + offset + 1n).toString(16)}`);
  await expect(selectedRow(page)).toContainText("Coins142");
  await goTo(page, `BP_Keeper_C+0x${offset.toString(16)}`);
  await expect(heading(page)).toHaveText("BP_Keeper_C");
  await expect(selectedRow(page)).toContainText("Coins");
});

test("a type shows its family, members, bytes, functions, C++, defaults, instances and uses", async ({ page }) => {
  await page.goto(`${SAMPLE}&path=${KEEPER_CLASS}`);
  expect(await fact(page, "Extends")).toBe("IslandCharacter › Character › Pawn › Actor › Object");
  await expect(row(page, "Coins")).toHaveText(/^0x\w{4}Coinsint320x4Edit, BlueprintVisible, Net, SaveGame/);
  await expect(row(page, "bIsRowing")).toHaveText(/^0x\w{4}:1bIsRowing.*1 bit/);
  await page.getByLabel("Filter members").fill("rootcomp");
  await expect(page.getByRole("grid").getByRole("row")).toHaveText([/Offset/, "Inherited from Actor", /RootComponent/]);

  await tab(page, "Layout").click();
  await expect(page.getByTitle(/ bHidden at 0x\w+, bit 4$/)).toBeVisible();
  await expect(page.getByTitle(/^Padding, or not reflected/).first()).toBeVisible();
  await tab(page, "Functions").click();
  await expect(row(page, "AddCoins(int32 Amount, bool bDoubled)")).toHaveText(/^int32.*\+0x\w+.*Native/);
  await tab(page, "C++").click();
  await expect(page.getByRole("tabpanel").getByRole("link", { name: "AIslandCharacter" })).toBeVisible();
  expect(await copyFrom(button(page, "Copy C++"))).toMatch(/AKeeperCharacter.*\n[\s\S]*int32\s+Coins;\s+\/\/ 0x/);
  await tab(page, "Defaults").click();
  await page.getByLabel("Filter members").fill("stam");
  await expect(row(page, "Stamina")).toContainText("80.0");
  await tab(page, "Instances").click();
  await expect(row(page, "object BP_Keeper_C_0")).toBeVisible();
  await tab(page, "Subtypes").click();
  await expect(row(page, "class BP_Keeper_C")).toBeVisible();
  await tab(page, "Uses").click();
  await expect(row(page, "/Script/Lighthouse.Interactable:Interact")).toContainText("Keeper");
});

test("an object's values open lazily, mark changes and follow references", async ({ page }) => {
  await page.goto(`${SAMPLE}&path=${KEEPER}`);
  await page.getByLabel("Only what differs").check();
  await expect(row(page, "Health").getByRole("gridcell")).toHaveText(["Health", "87.5", "100.0", "float"]);
  await expect(row(page, "NetDriverName")).toBeHidden();
  await expect(row(page, "[1]")).toBeHidden();
  await row(page, "Tags").getByText("Tags").click();
  await expect(row(page, "[1]")).toContainText("Islander");
  await row(page, "Owner").getByText("Owner", { exact: true }).click();
  await expect(row(page, "CustomTimeDilation")).toHaveAttribute("aria-level", "2");

  await tab(page, "Referrers").click();
  await expect(row(page, "member AcknowledgedPawn")).toContainText("PlayerController_0");
  await tab(page, "Children").click();
  await row(page, "object Inventory").getByRole("link").click();
  await page.getByRole("link", { name: "BP_Keeper_C_0" }).last().click();
  await expect(heading(page)).toHaveText("BP_Keeper_C_0");

  await page.goto(`${SAMPLE}&path=${KEEPER}&tab=bytes&member=Coins`);
  await expect(page.getByTitle(/^int32 Coins at/)).toHaveText(["8E", "00", "00", "00"]);
});

test("the tree filters types, objects and names", async ({ page }) => {
  await page.goto(SAMPLE);
  const items = page.getByRole("treeitem");
  await page.getByLabel("Filter types").fill("rarity");
  await expect(items).toHaveText([/Lighthouse/, "EItemRarity"]);
  await items.last().click();
  await expect(row(page, "Heirloom")).toHaveText("3Heirloom");
  await page.getByRole("link", { name: "Objects", exact: true }).click();
  await page.getByLabel("Filter objects").fill("gull_c_2147482512");
  await expect(items).toHaveText([/^BP_Gull_C_2147482512/]);
  await page.getByRole("link", { name: "Names", exact: true }).click();
  await page.getByLabel("Filter names").fill("灯台");
  await expect(items).toHaveText([/^灯台の高さ/]);
});

test("a list too long for one element reaches its last row by keys and by scrolling", async ({ page }) => {
  await page.goto("./#v=1&path=/Script/CoreUObject.Object&tab=instances");
  await drop(page, gameDump("--instances", "150000"));
  const list = page.getByRole("grid", { name: "Instances" });
  const count = Number(await list.getAttribute("aria-rowcount"));
  expect(count).toBeGreaterThan(150_000);
  const rowAt = (index: number) => list.locator(`[aria-rowindex="${index}"]`);
  await list.press("End");
  await expect(rowAt(count)).toBeInViewport();
  await list.press("Home");
  await expect(rowAt(2)).toBeInViewport();
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(rowAt(count)).toBeInViewport();
  expect(await list.getByRole("row").count()).toBeLessThan(100);
});

test("the keyboard alone goes from opening a file to a member's link", async ({ page }) => {
  const { keyboard } = page;
  async function tabTo(name: string): Promise<void> {
    const focused = (): Promise<string | undefined> =>
      page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? undefined);
    for (let presses = 0; (await focused()) !== name; presses++) {
      expect(presses, `Tab never reached ${name}`).toBeLessThan(150);
      await keyboard.press("Tab");
    }
  }
  await page.goto("./");
  const chooser = page.waitForEvent("filechooser");
  await tabTo("Open a file");
  await keyboard.press("Enter");
  await (await chooser).setFiles(samplePath("game.uesnap"));
  await expectSnapshot(page);

  await keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Ctrl+K");
  await keyboard.press("Escape");
  await tabTo("Filter types");
  await keyboard.type("itemstack");
  await expect(page.getByRole("treeitem")).toHaveCount(2);
  await tabTo("Types");
  for (const key of ["ArrowDown", "Enter"]) await keyboard.press(key);
  await expect(row(page, "Count")).toBeVisible();
  await tabTo("Members");
  for (const key of ["ArrowDown", "Enter"]) await keyboard.press(key);
  await expect(page).toHaveURL(/path=\/Script\/Lighthouse.ItemStack&.*member=Count/);

  await keyboard.press("/");
  await keyboard.type("actor.rootcomp");
  await keyboard.press("Enter");
  await expect(selectedRow(page)).toContainText("RootComponent");
  await tabTo("Share");
  await keyboard.press("Enter");
  await tabTo("Copy link");
  await keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Copied");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(
    "#v=1&path=/Script/Engine.Actor&member=RootComponent",
  );
});

test("the finder's later results are reached by keys and by scrolling", async ({ page }) => {
  await page.goto(SAMPLE);
  const options = await find(page, "e");
  await expect(options.first()).toBeVisible();
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("PageDown");
  await expect(options.nth(50)).toHaveAttribute("aria-selected", "true");
  await expect(options.nth(50)).toBeInViewport();
  await page.keyboard.type("r");
  await expect(options.first()).toBeInViewport();
  await page.getByRole("listbox").hover();
  await page.mouse.wheel(0, 100);
  await expect(options).toHaveCount(100);
});

test("each member that a link names is scrolled to, within one object too", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 400 });
  for (const member of ["Coins", "Tags", "Coins"]) {
    await page.goto(`${SAMPLE}&path=${KEEPER}&member=${member}`);
    await expect(selectedRow(page)).toContainText(member);
    await expect(selectedRow(page)).toBeInViewport();
  }
});
