// What the page is busy with, and what it has to tell the user.
import { signal } from "@preact/signals";
import { progress, Stopped } from "../worker/client.ts";
import { messageOf } from "../worker/protocol.ts";

const NOTICE_MS = 2500;

export const task = signal<{ title: string; abort: AbortController } | undefined>(undefined);
export const errorMessage = signal<string | undefined>(undefined);
export const warnings = signal<string[]>([]);
export const notice = signal("");

/** Goes up whenever the worker's content changes, which makes every `useQuery` ask again. */
export const revision = signal(0);

export function refresh(): void {
  revision.value++;
}

export function showError(error: unknown): void {
  if (error instanceof Stopped) return;
  errorMessage.value = messageOf(error);
}

let noticeTimer: number | undefined;

export function showNotice(text: string): void {
  notice.value = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    notice.value = "";
  }, NOTICE_MS);
}

/** Runs slow work with a progress bar and a Cancel button, and shows its error if it fails. */
export async function runTask(title: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const own = { title, abort: new AbortController() };
  task.value = own;
  progress.value = errorMessage.value = undefined;
  try {
    await work(own.abort.signal);
  } catch (error) {
    if (!own.abort.signal.aborted) showError(error);
  } finally {
    if (task.value === own) task.value = undefined;
  }
}
