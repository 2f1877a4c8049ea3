import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { findChromium, TARGET } from "./support/paths.ts";

export default defineConfig({
  outputDir: join(TARGET, "browser-results"),
  workers: 2,
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Generous, for a busy machine with an unoptimised build. No test measures time.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: findChromium() },
  },
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "screenshots", testMatch: "screenshots.ts" },
  ],
});
