// The snapshot's calls in the worker: the core's functions, with the types of their answers.
import * as core from "../../generated/core.js";
import { plural } from "../ui/format.ts";
import type * as T from "./types.ts";

type Side = "snapshot" | "baseline";

export interface Heading {
  title: string;
  detail: string;
  /** When its memory was read, in seconds. */
  time: number | null;
}

/** Returns the input's heading, or the steps of an inference that failed. */
export function openSnapshot(side: Side, inputs: core.Input[]): Heading | T.Inference {
  const result: T.Overview | T.Inference = core.openSnapshot(inputs, side === "baseline");
  if ("steps" in result) return result;
  const { objects, classes } = result.counts;
  const facts = [
    result.engine && `UE ${result.engine}`,
    plural(objects, "object"),
    plural(classes, "class", "classes"),
  ];
  return {
    title: result.program || (inputs[0]?.name ?? ""),
    detail: facts.filter(Boolean).join(" · "),
    time: result.time,
  };
}

export function closeSnapshot(side: Side): void {
  core.closeSnapshot(side === "baseline");
}

/** What a link leads to, if anything. `type` is the subject itself if it is a type. */
function select(path: string, index: number | undefined): { subject: T.Subject; type: T.TypeView | null } | undefined {
  const id = core.resolve(path, index);
  return id === undefined ? undefined : { subject: core.subject(id), type: core.typeView(id) };
}

type SnapshotCalls = {
  prepare(): void;
  overview(): T.Overview;
  treemap(byClass: boolean, measure: T.Measure): T.Tile[];
  find(query: string): T.Found;
  select: typeof select;
  showTree(kind: T.TreeKind, filter: string, selected: number | undefined): { count: number; selected: number | null };
  treeRows(start: number, count: number): T.TreeRow[];
  toggleTreeRow(row: number): void;
  typeView(id: number): T.TypeView | null;
  cppLines(id: number): T.Span[][];
  list(id: number, kind: T.ListKind, start: number, count: number): T.Page<T.Entry>;
  values(id: number, request: T.ValueRequest, start: number, count: number): [T.Page<T.ValueRow>, number | null] | null;
  bytes(id: number, start: number, end: number): (number | null)[];
  shareType(id: number): string;
  readSharedType(json: Uint8Array): [{ program: string; view: T.TypeView }, T.Span[][]];
  diffSummary(): T.DiffSummary;
  diffChanges(shifted: boolean, filter: string, start: number, count: number): T.Page<T.Change>;
  diffInstances(filter: string, start: number, count: number): T.Page<T.Growth>;
  exportFormats(): T.ExportFormat[];
  exportFile(request: T.ExportRequest, toMerge: core.Input[]): [name: string, content: Blob, warnings: string[]];
};

export const snapshotCalls: SnapshotCalls = { ...core, select };
