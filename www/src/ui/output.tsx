// Ways for text and files to leave the page.
import type { JSX } from "preact";
import { showError, showNotice } from "../app/status.ts";
import { Icon } from "./Icon.tsx";

/** Long enough for the browser to start saving. */
const KEEP_DOWNLOAD_MS = 60_000;

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

export async function copy(text: string | Promise<string>): Promise<void> {
  try {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on https or localhost.");
    await navigator.clipboard.writeText(await text);
    showNotice("Copied");
  } catch (error) {
    showError(error);
  }
}

export function CopyButton({ label, text }: { label: string; text(): string | Promise<string> }): JSX.Element {
  return (
    <button type="button" onClick={() => copy(text())}>
      <Icon name="copy" />
      {label}
    </button>
  );
}
