// The crash reports that the worker holds, and the page's questions about them.
import { Crashes, CrashFiles, type Input } from "../../generated/core.js";
import type { Pdbs } from "../../generated/symbols.js";
import { plural } from "../ui/format.ts";
import { loadSymbols } from "../worker/modules.ts";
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
let pdbs: Pdbs | undefined;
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

async function addSymbols(inputs: Input[]): Promise<void> {
  const lookUp = (name: string, build: string, offsets: Uint32Array): string =>
    pdbs?.lookUp(name, build, offsets) ?? "";
  if (current().addSymbols(sorted(inputs), lookUp)) {
    pdbs ??= new (await loadSymbols()).Pdbs();
    pdbs.add(inputs);
  }
  current().summarise();
}

function close(): void {
  crashes?.free();
  pdbs?.free();
  crashes = pdbs = undefined;
}

async function open(inputs: Input[]): Promise<string> {
  const opened = new Crashes(sorted(inputs));
  close();
  crashes = opened;
  if (sorted(inputs).hasSymbols) await addSymbols(inputs);
  const { count, first } = opened.overview();
  return count > 1 ? plural(count, "crash report") : first.slice(first.lastIndexOf("/") + 1);
}

async function attach(inputs: Input[]): Promise<boolean> {
  const isSymbols = sorted(inputs).hasSymbols && !sorted(inputs).hasReports;
  if (isSymbols && !crashes) throw new Error("Open a crash report first, and then add its symbols.");
  if (isSymbols) await addSymbols(inputs);
  return isSymbols;
}

function report(source: string): Analysis | null {
  const answer = current().report(source);
  return answer && { report: answer[0], ...answer[1] };
}

function scrub(source: string, keepBinary: boolean): Scrubbed {
  const [bundle, changes, problems] = current().scrub(source, keepBinary);
  return { bundle, changes, problems };
}

export const crashCalls = {
  recognises: (inputs: Input[]): boolean => sorted(inputs).hasReports,
  open,
  attach,
  close,
  overview: (): ReturnType<Crashes["overview"]> | undefined => crashes?.overview(),

  census: (filter: GroupFilter, signature?: string): Census => current().census(filter, signature),
  groupRows: (filter: GroupFilter, start: number, count: number): Group[] => current().groupRows(filter, start, count),
  reportRows: (filter: GroupFilter, signature: string, start: number, count: number): Summary[] =>
    current().reportRows(filter, signature, start, count),
  exportGroups: (filter: GroupFilter, csv: boolean): Blob => current().exportGroups(filter, csv),

  report,
  preview: (source: string, member: number): string | undefined => current().preview(source, member),
  file: (source: string, member: number): Blob => current().file(source, member),
  bundle: (source: string): Blob => current().bundle(source),
  summary: (source: string): Blob => current().summary(source),
  scrub,

  logOutline: (query: LogQuery): LogOutline => current().logOutline(...query),
  searchLog: (query: LogQuery, line?: number): LogMatches => current().searchLog(...query, line),
  logRows: (query: LogQuery, start: number, count: number): LogRow[] => current().logRows(...query, start, count),
};
