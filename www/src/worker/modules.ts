// Loads the wasm modules. Each has its own memory, so values pass between them only as plain data.
import * as core from "../../generated/core.js";
import * as symbols from "../../generated/symbols.js";
import type { ModuleName, Progress, Reply } from "./protocol.ts";

const PROGRESS_INTERVAL_MS = 80;

let locations: Record<ModuleName, string | Blob>;
let lastProgress = 0;

export function send(reply: Reply): void {
  postMessage(reply);
}

export function reportProgress(progress: Progress): void {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
  lastProgress = performance.now();
  send({ kind: "progress", progress });
}

async function load(name: ModuleName, module: typeof core | typeof symbols): Promise<void> {
  const location = locations[name];
  const source = typeof location === "string" ? fetch(location) : location.arrayBuffer();
  await module.default({ module_or_path: source }).catch((error: unknown) => {
    throw new Error(`Part of the page could not be loaded. Check the connection and reload. (${error})`);
  });
  module.start((label: string, done: number, total: number) => reportProgress({ label, done, total }));
}

export function loadCore(modules: typeof locations): Promise<void> {
  locations = modules;
  return load("core", core);
}

/** The module that has the cargo feature `symbols`. It is fetched on the first call. */
export async function loadSymbols(): Promise<typeof symbols> {
  await load("symbols", symbols);
  return symbols;
}
