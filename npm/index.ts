import * as core from "./core.js";
import partFiles from "./part-files.js";
import { provideParts } from "./parts.js";

/** One file, which is recognised by its content. It may be gzipped or zipped. */
export type Input = { name: string } & (
  | { bytes: Uint8Array }
  /** Read by slices, so only in a browser's worker. */
  | { blob: Blob }
  /** For a file too large to hold. `read` may return fewer bytes than `length`, but not none. */
  | { size: number; read(offset: number, length: number): Uint8Array }
);

export interface Info {
  program: string;
  /** Such as `5.3.2`, or `4.25 to 4.27 (inferred)`. */
  engine: string | null;
  counts: Record<"objects" | "classes" | "structs" | "enums" | "functions" | "names", number>;
  /** What could not be read, or is in doubt. */
  problems: string[];
}

export interface Match {
  kind: "class" | "struct" | "enum" | "function" | "member" | "entry" | "package" | "object" | "name";
  name: string;
  /** Its own path, or for a member or an entry that of what holds it. Null for a bare name. */
  path: string | null;
}

export type Format = "cpp" | "usmap" | "jmap" | "dumpspace" | "objects" | "names" | "c-header" | "symbols";

/** The options of `snapshot-tool export`. */
export interface ExportOptions {
  all?: boolean;
  packages?: string[];
  usmapVersion?: number;
}

export interface Exported {
  name: string;
  /** A zip if the format has several files. */
  content: Blob;
  warnings: string[];
}

export interface Change {
  change: "added" | "removed" | "moved" | "changed";
  what: "class" | "struct" | "enum" | "member" | "function" | "entry" | "default";
  path: string;
  name: string | null;
  old: string | null;
  new: string | null;
}

/** What `snapshot-tool diff --json` prints. */
export interface Diff {
  changes: Change[];
  /** Offsets and sizes that changed only because a parent's size did. */
  shifted: Change[];
  instances: { class: string; old: number; new: number }[];
  notes: string[];
}

/** One line of `snapshot-tool crash show --json`, which has more keys than these. */
export interface CrashReport {
  source: string;
  crash_type: string | null;
  engine_version: string | null;
  error_message: string | null;
  signature: string;
  frames: {
    module: string | null;
    offset: number | null;
    function: string | null;
    file: string | null;
    line: number | null;
  }[];
  files: { name: string; size: number }[];
  problems: string[];
  [key: string]: unknown;
}

let loading: Promise<unknown> | undefined;

async function compile(url: string): Promise<WebAssembly.Module> {
  // An import of node:fs would trouble bundlers that build for a browser.
  if (url.startsWith("file:"))
    return WebAssembly.compile(process.getBuiltinModule("node:fs").readFileSync(new URL(url)));
  return WebAssembly.compile(await (await fetch(url)).arrayBuffer());
}

/** The methods are synchronous, so every part that they may call is compiled ahead. */
async function loadAll(): Promise<void> {
  const urls = new Set([...partFiles.crash, ...partFiles.formats].map(({ href }) => href));
  const [exports, parts] = await Promise.all([
    core.default({ module_or_path: compile(new URL("./core_bg.wasm", import.meta.url).href) }),
    Promise.all([...urls].map(async (url) => [url, await compile(url)] as const)),
  ]);
  const modules = new Map(parts);
  provideParts(exports, (part) => partFiles[part].flatMap(({ href }) => modules.get(href) ?? []));
}

function load(): Promise<unknown> {
  loading ??= loadAll().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** The types and objects of one program. */
export class Reflection {
  readonly #core: core.Reflection;

  private constructor(opened: core.Reflection) {
    this.#core = opened;
  }

  /** Opens a snapshot, a full-memory dump, a .jmap, a .usmap or the files of a Dumpspace set, with any profile. */
  static async open(...files: Input[]): Promise<Reflection> {
    await load();
    return new Reflection(new core.Reflection(files));
  }

  info(): Info {
    const { program, engine, counts, problems }: Info = this.#core.overview();
    return { program, engine, counts, problems };
  }

  /** The best matches of a search in the viewer's finder, such as `Actor+0x198` or `is:Pawn kind:class`. */
  find(query: string): Match[] {
    const found: (Match & { link: { path: string; tab?: string } | null })[] = this.#core.find(query);
    // A row with a tab is the viewer's shortcut to that tab.
    return found
      .filter(({ link }) => !link?.tab)
      .map(({ kind, name, link }) => ({ kind, name, path: link?.path ?? null }));
  }

  /** The .jmap record of the type or object at a path, with its values. */
  get(path: string): Record<string, unknown> | undefined {
    const json = this.#core.json(path);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** The C++ definition of the type at a path. */
  cpp(path: string): string | undefined {
    return this.#core.cpp(path);
  }

  export(format: Format, { all = false, packages = [], usmapVersion }: ExportOptions = {}): Exported {
    const [name, content, warnings] = this.#core.export({ format, all, packages, usmap_version: usmapVersion });
    return { name, content, warnings };
  }

  /** What changed since `older`. */
  diff(older: Reflection): Diff {
    return this.#core.diff(older.#core);
  }

  /** Frees its memory now, instead of when it is collected. It cannot be used afterwards. */
  close(): void {
    this.#core.free();
  }
}

/** Reads every report in bundles, zips or the files of crash folders, whose names keep their folders. */
export async function readCrashes(...files: Input[]): Promise<{ reports: CrashReport[]; failures: string[] }> {
  await load();
  const [lines, failures] = core.readCrashes(files);
  if (lines.length + failures.length === 0) failures.push("These files hold no crash report.");
  return { reports: lines.map((line) => JSON.parse(line)), failures };
}
