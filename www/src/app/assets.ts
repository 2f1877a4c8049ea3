// The page's own files: beside it on a host, or inside it in uescope.html.

const embedded = [...document.querySelectorAll<HTMLElement>("script[data-file]")];

const isSingleFile = embedded.length > 0;

/** The content of one of the page's own files, if this is the single file. */
export function embeddedFile(url: string): Blob | undefined {
  const absolute = (relative: string): string => new URL(relative, document.baseURI).href;
  // The bundle names assets relative to itself, and in the single file it is not in their folder.
  const matches = (file: string): boolean => [file, file.replace("assets/", "")].map(absolute).includes(absolute(url));
  const element = embedded.find((candidate) => matches(candidate.dataset.file ?? ""));
  if (!element) return undefined;
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Blob([bytes], { type: url.endsWith(".js") ? "text/javascript" : "application/wasm" });
}

export function keepForOffline(): void {
  if (isSingleFile) return;
  // Missing on plain http and refused in some private windows, where the page simply needs its host.
  navigator.serviceWorker?.register("service-worker.js").catch(() => undefined);
}
