// The page's side of `cargo xtask bench`: `npm run --silent bench -- COMMAND [PATH…]` prints one JSON object.
// It measures whatever is in www/dist, so run `cargo xtask page --release` first. Memory is read from Linux's /proc.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { SITE } from "../support/paths.ts";
import { explore } from "./explore.ts";
import { percentile, type Tab, withTab } from "./tab.ts";

const OPEN_RUNS = 3;
const TREE = "[role=treeitem]";

/** From the drop until `shown` is drawn, each time in a new browser: the median time, and the highest peak. */
async function opening(paths: string[], shown: string): Promise<object> {
  const runs: { time: number; idle: number; peak: number }[] = [];
  while (runs.length < OPEN_RUNS) {
    const measure = async (tab: Tab) => ({
      idle: await tab.peakMebibytes(),
      time: await tab.open(paths, shown),
      peak: await tab.peakMebibytes(),
    });
    runs.push(await withTab(measure));
  }
  const all = (key: keyof (typeof runs)[number]): number[] => runs.map((run) => run[key]);
  return {
    open_ms: percentile(all("time"), 50),
    peak_mib: Math.max(...all("peak")),
    idle_mib: Math.max(...all("idle")),
  };
}

/** What the empty page fetches, and what its service worker then adds for offline use. */
async function firstLoad({ page, site }: Tab): Promise<object> {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const files = [...new Set(site.requests.map(({ url = "" }) => url.slice(1) || "index.html"))];
  const sizes = files.map((file): [string, number] => [file, gzipSync(readFileSync(join(SITE, file))).length]);
  const total = (isWanted: (file: string) => boolean): number =>
    sizes.reduce((sum, [file, size]) => sum + (isWanted(file) ? size : 0), 0);
  return {
    gzip_bytes: total((file) => !file.startsWith("samples/")),
    with_samples_gzip_bytes: total(() => true),
    fetched_symbols: files.some((file) => file.includes("symbols")),
    files: Object.fromEntries(sizes),
  };
}

const [command = "", ...given] = process.argv.slice(2);
const paths = given.map((path) => resolve(process.env.INIT_CWD ?? "", path));
const COMMANDS: Record<string, () => Promise<object>> = {
  open: () => opening(paths, TREE),
  group: () => opening(paths, ".crash [role=gridcell]"),
  explore: () =>
    withTab(async (tab) => {
      await tab.open(paths, TREE);
      return explore(tab);
    }),
  load: () => withTab(firstLoad),
};

const run = COMMANDS[command];
if (!run || (paths.length === 0) !== (command === "load")) {
  console.error("Usage: bench open FILE | bench explore FILE | bench group FOLDER_OR_ZIP | bench load");
  process.exit(2);
}
console.log(JSON.stringify(await run()));
