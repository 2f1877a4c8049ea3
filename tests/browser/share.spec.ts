import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { button, goTo, heading, KEEPER, KEEPER_CLASS, row, SAMPLE, selectedRow, tab } from "./support/game.ts";
import { serve } from "./support/host.ts";
import { SITE, samplePath } from "./support/paths.ts";
import { copyFrom, drop, expect, expectAccessible, test } from "./support/test.ts";

const COINS = `path=${KEEPER}&member=Coins`;
const expectCoins = (page: Page): Promise<void> => expect(selectedRow(page)).toContainText("Coins142");

test("a link to a view of a local file asks for that file, then restores the view", async ({ page, browser }) => {
  await page.goto("./");
  await drop(page, samplePath("game.uesnap"));
  await goTo(page, "BP_Keeper_C_0");
  await page.getByLabel("Only what differs").check();
  await row(page, "Tags").getByText("Tags").click();
  await button(page, "Share").click();
  const link = await copyFrom(button(page, "Copy link"));

  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.getByRole("main")).toContainText(`This link leads to ${KEEPER}`);
  await drop(other, samplePath("game.uesnap"));
  await expect(row(other, "[1]")).toContainText("Islander");
  await other.close();
});

test("a single type travels in the link itself", async ({ page, browser, site }) => {
  await page.goto(`${SAMPLE}&path=${KEEPER_CLASS}`);
  const link = await copyFrom(button(page, "Copy type as link"));
  expect(link).not.toContain("url=");

  const context = await browser.newContext();
  const other = await context.newPage();
  await other.goto(link);
  await expect(row(other, "Coins")).toContainText("int32");
  await expectAccessible(other);
  await tab(other, "C++").click();
  await expect(other.getByRole("tabpanel")).toContainText("AKeeperCharacter");
  await other.goto(link.slice(0, -100));
  await expect(other.getByRole("alert")).toContainText("The data in this link is damaged");
  await other.goto(`${site.url}#v=2&path=/Script/Engine.Actor`);
  await expect(other.getByRole("alert")).toContainText("newer version");
  await context.close();
});

test("a file on another origin is fetched only after a click, and without cookies", async ({ page, context }) => {
  const host = await serve(SITE, (_, response) => response.setHeader("Access-Control-Allow-Origin", "*"));
  await context.addCookies([{ name: "session", value: "secret", url: host.url }]);
  await page.goto(`./#v=1&url=${host.url}samples/game.uesnap&${COINS}`);
  await expect(heading(page)).toHaveText(`Fetch from ${new URL(host.url).host}?`);
  await expectAccessible(page);
  expect(host.requests).toHaveLength(0);
  await button(page, "Fetch and open").click();
  await expectCoins(page);
  expect(host.requests.flatMap(({ headers }) => headers.cookie ?? headers.referer ?? [])).toEqual([]);
  host.stop();
});

test("a refusal by CORS and a missing file are explained", async ({ page }) => {
  const host = await serve(SITE);
  await page.goto(`./#v=1&url=${host.url}samples/game.uesnap`);
  await button(page, "Fetch and open").click();
  await expect(page.getByRole("alert")).toContainText("Access-Control-Allow-Origin");
  await page.goto("./#v=1&url=missing.uesnap");
  await expect(page.getByRole("alert")).toContainText("answered 404");
  host.stop();
});

test("a redirect cannot take a link to another origin unasked", async ({ page }) => {
  const other = await serve(SITE, (_, response) => response.setHeader("Access-Control-Allow-Origin", "*"));
  const own = await serve(SITE, (request, response) => {
    if (request.url === "/moved") response.writeHead(302, { Location: `${other.url}samples/game.uesnap` }).end();
  });
  await page.goto(`${own.url}#v=1&url=moved`);
  await expect(page.getByRole("alert")).toContainText("Could not fetch");
  expect(other.requests).toHaveLength(0);
  own.stop();
  other.stop();
});

test("the page works offline after one visit, and fetches no symbol code unasked", async ({ page, site }) => {
  await page.goto("./");
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  expect(site.requests.filter(({ url }) => url?.includes("/symbols"))).toEqual([]);
  site.stop();
  await page.goto("about:blank");
  await page.goto(`${SAMPLE}&${COINS}`);
  await expectCoins(page);
  await drop(page, samplePath("crash.uecrash"));
  await expect(page.getByRole("tab", { name: "Log" })).toBeVisible();
});

test("the single file works from disk", async ({ page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => request.url().startsWith("blob:") || fetched.push(request.url()));
  const address = pathToFileURL(join(SITE, "uescope.html")).href;
  await page.goto(address);
  await page.getByRole("link", { name: "Sample snapshot" }).click();
  await goTo(page, "Lamp");
  await expect(row(page, "OilLitres")).toBeVisible();
  await drop(page, samplePath("game-patched.uesnap"));
  await goTo(page, "Foghorn");
  await expect(row(page, "Range")).toBeVisible();
  await drop(page, samplePath("crash.uecrash"));
  await expect(page.getByRole("tab", { name: "Log" })).toBeVisible();
  expect(fetched).toEqual([address]);
});
