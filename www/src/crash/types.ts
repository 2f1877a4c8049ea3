// What the worker answers with. `Report` is the JSON of `snapshot-tool crash show`.

export interface Frame {
  module: string | null;
  offset: number | null;
  function: string | null;
  file: string | null;
  line: number | null;
  address: string | null;
  origin: "reporting" | "system" | "engine" | "game" | "executable" | "other";
  inlined: boolean;
  scanned: boolean;
  object: string | null;
}

export interface Thread {
  id: number | null;
  name: string | null;
  crashed: boolean;
  frames: Frame[];
  registers: { name: string; value: string }[];
}

export interface Module {
  name: string;
  path: string;
  base: string | null;
  size: number | null;
  version: string | null;
  pdb: { name: string; id: string } | null;
}

export interface Queue {
  name: string;
  breadcrumbs: { name: string; depth: number; state: "finished" | "active" | "not_started" }[];
}

export interface Report {
  source: string;
  title: string;
  signature: string;
  signature_parts: string[];
  fatal: boolean;
  message: string | null;
  file: string | null;
  line: number | null;
  exception: { description: string } | null;
  thread: string | null;
  hints: string[];
  comment: string | null;
  script_stack: string[];
  log_tail: { line: number; text: string }[];
  stack_source: string | null;
  frames: Frame[];
  game_frame: number | null;
  gpu_crash: { reason: string | null; explanation: string | null; queues: Queue[] } | null;
  plugins: { name: string; version: string | null }[];
  threads: Thread[];
  modules: Module[];
  objects: { holder: string; value: string; path: string; class: string | null; offset: number }[];
  symbols: { module: string; pdb: string; id: string | null; state: "loaded" | "unverified" | "missing" | "refused" }[];
  files: { name: string; size: number; content: string }[];
  problems: string[];
}

export interface Field {
  section: string;
  name: string;
  value: string;
}

export interface Analysis {
  report: Report;
  label: string;
  /** The signature of its group, which a snapshot does not change. */
  group: string;
  facts: [label: string, value: string][];
  /** A short name for each of `report.frames`. */
  calls: string[];
  active_pass: string | null;
  markdown: string;
  /** Indices into `report.files`. */
  logs: number[];
  fields: Field[];
}

export interface Scrubbed {
  bundle: Blob;
  changes: { file: string; change: string }[];
  problems: string[];
}

export type Verbosity = "error" | "warning" | "display" | "log" | "verbose";

/** One log of one report, and the lines wanted of it. */
export type LogQuery = [
  source: string,
  member: number,
  filter: { search: string | undefined; level: Verbosity | undefined; category: string | undefined },
];

export interface LogRow {
  number: number;
  time: number | null;
  category: string | null;
  verbosity: Verbosity;
  text: string;
}

export interface LogMatches {
  count: number;
  selected: number | null;
  row: LogRow | null;
}

export interface Span {
  time: number | null;
  lines: number;
  warnings: number;
  errors: number;
  line: number | null;
}

export interface LogOutline {
  categories: [name: string, lines: number][];
  timeline: Span[];
}

export type FilterKey = "kind" | "version" | "build" | "platform" | "gpu";
export type GroupFilter = Partial<Record<FilterKey, string>>;

export interface Group {
  signature: string;
  title: string;
  label: string;
  fatal: boolean;
  count: number;
  first_seen: string | null;
  last_seen: string | null;
  versions: string[];
  builds: string[];
  platforms: string[];
  gpus: string[];
  history: number[] | null;
}

export interface Summary {
  source: string;
  time: string | null;
  version: string | null;
  platform: string | null;
  gpu: string | null;
}

export interface History {
  start: string;
  seconds: number;
  fatal: number[];
  survived: number[];
}

export interface Choice {
  value: string;
  label: string;
  count?: number;
}

export interface Census {
  groups: number;
  reports: number;
  chart: History | null;
  group: Group | null;
  choices: Record<FilterKey, Choice[]>;
}
