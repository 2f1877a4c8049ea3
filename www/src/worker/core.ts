// Loads the wasm core, and its parts as it asks for them.
import { provideParts } from "../../../npm/parts.ts";
import * as core from "../../generated/core.js";
import type { Progress, Reply, WasmFiles } from "./protocol.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const PROGRESS_INTERVAL_MS = 80;

let lastProgress = 0;

export function send(reply: Reply): void {
  postMessage(reply);
}

function reportProgress(progress: Progress): void {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
  lastProgress = performance.now();
  send({ kind: "progress", progress });
}

/** Blocks, since the core is in the middle of a call. */
function download(url: string): ArrayBuffer {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${url} gave ${request.status}`);
  return request.response;
}

export async function loadCore(files: WasmFiles): Promise<void> {
  const source = files.embedded.get(files.core)?.arrayBuffer() ?? fetch(files.core);
  const exports = await core.default({ module_or_path: source }).catch((error: unknown) => {
    throw new Error(`Part of the page could not be loaded. Check the connection and reload. (${error})`);
  });
  const modules = new Map<string, WebAssembly.Module>();
  const compile = (url: string): WebAssembly.Module => {
    const embedded = files.embedded.get(url);
    const read = (): ArrayBuffer => (embedded ? new FileReaderSync().readAsArrayBuffer(embedded) : download(url));
    const module = modules.get(url) ?? new WebAssembly.Module(read());
    modules.set(url, module);
    return module;
  };
  provideParts(exports, (part) => files.parts[part].map(compile));
  core.start((label: string, done: number, total: number) => reportProgress({ label, done, total }));
}
