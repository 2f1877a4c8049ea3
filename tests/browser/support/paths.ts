import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const TARGET = process.env.UESCOPE_TARGET ?? join(ROOT, "target");
export const SITE = join(ROOT, "www/dist");
export const CORPUS = resolve(ROOT, process.env.UESCOPE_CORPUS ?? "../shared/corpus");

export const samplePath = (name: string): string => join(SITE, "samples", name);

/** The program that an environment variable names, or the first of `names` on PATH. */
export function findProgram(variable: string, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = process.env[variable] ?? names.flatMap((name) => folders.map((f) => join(f, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its path.`);
  return found;
}

/** The headless shell comes first: it opens a context several times faster than the whole browser. */
export const findChromium = (): string =>
  findProgram("CHROMIUM", ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]);
