import { drop, expect, expectAccessible, scratchFile, test } from "./support/test.ts";

test("an empty or unrelated file gets a clear error", async ({ page }) => {
  await page.goto("./");
  await drop(page, scratchFile("empty.uesnap", ""));
  await expect(page.getByRole("alert")).toContainText("empty.uesnap is empty");
  await drop(page, scratchFile("photo.png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex")));
  await expect(page.getByRole("alert")).toContainText("photo.png is not a crash report, a snapshot");
  await expectAccessible(page);
});
