// The crash reports that the worker holds, and the page's questions about them.
import * as core from "../../generated/core.js";
import { type Crashes, CrashFiles, type Input } from "../../generated/core.js";
import { plural } from "../ui/format.ts";
import type {
  Analysis,
  Census,
  Group,
  GroupFilter,
  LogMatches,
  LogOutline,
  LogQuery,
  LogRow,
  Scrubbed,
  Summary,
} from "./types.ts";

let crashes: Crashes | undefined;
let lastDrop: { inputs: Input[]; files: CrashFiles } | undefined;

/** One drop is asked about several times, and sorting it may read from thousands of files. */
function sorted(inputs: Input[]): CrashFiles {
  if (lastDrop?.inputs !== inputs) {
    const files = new CrashFiles(inputs);
    lastDrop?.files.free();
    lastDrop = { inputs, files };
  }
  return lastDrop.files;
}

function current(): Crashes {
  if (!crashes) throw new Error("No crash report is open.");
  return crashes;
}

function close(): void {
  crashes?.free();
  crashes = undefined;
}

function open(inputs: Input[]): string {
  const opened = core.openCrashes(sorted(inputs));
  // This can fail, and then what was open stays open.
  if (sorted(inputs).hasSymbols) core.addSymbols(opened, sorted(inputs));
  close();
  crashes = opened;
  const { count, first } = opened.overview();
  return count > 1 ? plural(count, "crash report") : first.slice(first.lastIndexOf("/") + 1);
}

function attach(inputs: Input[]): boolean {
  const isSymbols = sorted(inputs).hasSymbols && !sorted(inputs).hasReports;
  if (isSymbols && !crashes) throw new Error("Open a crash report first, and then add its symbols.");
  if (isSymbols) core.addSymbols(current(), sorted(inputs));
  return isSymbols;
}

function report(source: string): Analysis | null {
  const answer = core.report(current(), source);
  return answer && { report: answer[0], ...answer[1] };
}

function scrub(source: string, keepBinary: boolean): Scrubbed {
  const [bundle, changes, problems] = core.scrub(current(), source, keepBinary);
  return { bundle, changes, problems };
}

export const crashCalls = {
  recognises: (inputs: Input[]): boolean => sorted(inputs).hasReports,
  open,
  attach,
  close,
  overview: (): ReturnType<Crashes["overview"]> | undefined => crashes?.overview(),

  census: (filter: GroupFilter, signature?: string): Census => core.census(current(), filter, signature),
  groupRows: (filter: GroupFilter, start: number, count: number): Group[] =>
    core.groupRows(current(), filter, start, count),
  reportRows: (filter: GroupFilter, signature: string, start: number, count: number): Summary[] =>
    core.reportRows(current(), filter, signature, start, count),
  exportGroups: (filter: GroupFilter, csv: boolean): Blob => core.exportGroups(current(), filter, csv),

  report,
  preview: (source: string, member: number): string | undefined => core.previewMember(current(), source, member),
  file: (source: string, member: number): Blob => core.memberFile(current(), source, member),
  bundle: (source: string): Blob => core.wholeBundle(current(), source),
  summary: (source: string): Blob => core.summaryBundle(current(), source),
  scrub,

  logOutline: (query: LogQuery): LogOutline => core.logOutline(current(), ...query),
  searchLog: (query: LogQuery, line?: number): LogMatches => core.searchLog(current(), ...query, line),
  logRows: (query: LogQuery, start: number, count: number): LogRow[] => core.logRows(current(), ...query, start, count),
};
