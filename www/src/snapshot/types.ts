// The answers of src/query, which documents their fields.

export type Kind = "class" | "struct" | "enum" | "function" | "member" | "entry" | "package" | "object" | "name";

export type Link = { path: string; index?: number; member?: string; tab?: string };

export interface Page<Row> {
  count: number;
  rows: Row[];
}

export interface Span {
  text: string;
  style?: "keyword" | "type" | "number" | "string" | "comment";
  link?: Link;
}

export interface Entry {
  kind: Kind;
  name: string;
  detail: string;
  place: string;
  link: Link | null;
  depth: number;
}

export interface Found {
  entries: Entry[];
  count: number;
  note: string | null;
}

export type TreeKind = "types" | "objects" | "names";

export interface TreeRow extends Entry {
  children: number;
  open: boolean;
  parent: number | null;
}

export type ListKind = "children" | "instances" | "subtypes" | "uses" | "referrers";

export interface Subject {
  id: number;
  kind: Kind;
  name: string;
  link: Link;
  outers: Span[];
  class: Span | null;
  address: string | null;
  index: number;
  size: number | null;
  flags: string[];
  default_id: number | null;
  class_id: number | null;
  children: number;
  instances: number;
  subtypes: number;
  uses: number;
}

export interface Field {
  name: string;
  category: "number" | "bool" | "text" | "pointer" | "struct" | "container" | "other" | "gap";
  cpp_type: Span[];
  offset: number | null;
  size: number | null;
  bit: number | null;
  flags: string[];
}

export interface FunctionRow {
  name: Span;
  returns: Span[];
  parameters: Span[];
  flags: string[];
  code: string | null;
}

export interface TypeView {
  kind: Kind;
  name: string;
  path: string;
  size: number | null;
  alignment: number | null;
  flags: string[];
  ancestors: Span[];
  interfaces: Span[];
  groups: { owner: Span; fields: Field[] }[];
  functions: FunctionRow[];
  entries: { name: string; value: string }[];
}

export interface ValueRequest {
  open: number[][];
  only_changed: boolean;
  filter: string;
  member: string | undefined;
}

export interface ValueRow {
  key: number[];
  name: string;
  cpp_type: Span[];
  value: Span[];
  default: string | null;
  open: boolean | null;
}

export interface Inference {
  steps: { name: string; passed: boolean; detail: string }[];
  findings: [key: string, value: string, evidence: string][];
  profile: string;
}

export interface Overview {
  program: string;
  origin: string;
  engine: string | null;
  time: number | null;
  counts: Record<"objects" | "classes" | "structs" | "enums" | "functions" | "names", number>;
  without_values: string | null;
  modules: { name: string; base: string; size: number; version: string | null; pdb: string | null }[];
  globals: [name: string, place: string][];
  inference: Inference;
  problems: string[];
}

export type Measure = "objects" | "bytes";

export interface Tile {
  name: string;
  amount: number;
  link: Link | null;
  tiles?: Tile[];
}

export interface Change {
  change: "added" | "removed" | "moved" | "changed";
  what: "class" | "struct" | "enum" | "member" | "function" | "entry" | "default";
  path: string;
  name: string | null;
  old: string | null;
  new: string | null;
}

export interface Growth {
  class: string;
  old: number;
  new: number;
}

export interface DiffSummary {
  changes: number;
  shifted: number;
  instances: number;
  notes: string[];
}

export interface ExportFormat {
  name: string;
  description: string;
  unavailable: string | null;
}

export interface ExportRequest {
  format: string;
  all: boolean;
  packages: string[];
  usmap_version: number;
}
