// The README's pictures: `cargo xtask screenshots`.
import { join } from "node:path";
import { KEEPER_CLASS, SAMPLE } from "./support/game.ts";
import { ROOT } from "./support/paths.ts";
import { expect, test } from "./support/test.ts";

test.use({ viewport: { width: 1200, height: 700 }, deviceScaleFactor: 1.5, timezoneId: "UTC" });

const PICTURES = [
  { name: "snapshot", link: `${SAMPLE}&path=${KEEPER_CLASS}&member=Logbook`, text: "KnownBoats" },
  { name: "crash", link: "./#v=1&url=samples/crash.uecrash&view=crash", text: "Stack" },
];

for (const { name, link, text } of PICTURES) {
  test(name, async ({ page }) => {
    await page.goto(link, { waitUntil: "networkidle" });
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.locator('[aria-busy="true"]')).toHaveCount(0);
    await page.screenshot({ path: join(ROOT, `docs/images/${name}.png`) });
  });
}
