// Playwright drives only its own build of Firefox, so this uses Puppeteer over WebDriver BiDi.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch, type Page } from "puppeteer-core";
import { findProgram, SITE } from "./support/paths.ts";
import { test } from "./support/test.ts";

function waitForText(page: Page, selector: string, text: string): Promise<unknown> {
  const holds = (selector: string, text: string): boolean =>
    document.querySelector(selector)?.textContent.includes(text) ?? false;
  return page.waitForFunction(holds, { polling: 100, timeout: 60_000 }, selector, text);
}

async function dropSample(page: Page, name: string): Promise<void> {
  await page.evaluate(async (name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await (await fetch(`samples/${name}`)).blob()], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, name);
}

async function goTo(page: Page, query: string): Promise<void> {
  await page.locator(".find-button").click();
  await page.waitForSelector("input[role=combobox]:focus");
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
}

test("the main path works in Firefox", async ({ site }) => {
  const browser = await launch({
    browser: "firefox",
    executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
  });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(site.url);
    await waitForText(page, "main", "Drop a file");
    await dropSample(page, "game.uesnap");
    await waitForText(page, "h1", "Lighthouse");
    await goTo(page, "Actor.RootComponent");
    await waitForText(page, "[role=row][aria-selected=true]", "RootComponentUSceneComponent*");
    await goTo(page, "Lamp_Main");
    await waitForText(page, "[role=treegrid]", "GameNetDriver");
    await dropSample(page, "crash.uecrash");
    await waitForText(page, "[role=tablist]", "Log");

    await page.goto(
      `${pathToFileURL(join(SITE, "uescope.html"))}#v=1&url=samples/game.uesnap&path=/Script/Lighthouse.Lamp`,
    );
    await waitForText(page, "[role=grid]", "OilLitres");
  } finally {
    await browser.close();
  }
});
