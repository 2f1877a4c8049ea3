// All view state lives in the fragment, which no server sees.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { formatLink, parseIndex, parseLink, type Source, type View } from "./link-format.ts";

export type { Source, View };

const current = signal(parseLink(location.hash));

function readAddress(): void {
  current.value = parseLink(location.hash);
}
addEventListener("hashchange", readAddress);

const params = new Map<string, ReadonlySignal<string | undefined>>();

/** One view parameter of the link. A component that reads it is drawn again when it changes. */
export function param(key: string): string | undefined {
  const value = params.get(key) ?? computed(() => current.value.view.get(key));
  params.set(key, value);
  return value.value;
}

export function numberParam(key: string): number | undefined {
  return parseIndex(param(key));
}

export function linkVersion(): string {
  return current.value.version;
}

export function linkSources(): Source[] {
  return current.value.sources;
}

/** The sources as one value that stays the same from view to view, so that links are not all drawn again. */
const sourcesText = computed(() => JSON.stringify(current.value.sources));
const steadySources = computed((): Source[] => JSON.parse(sourcesText.value));

export function currentView(): View {
  return Object.fromEntries(current.value.view);
}

/** A link to another view of the open files, or of other sources. */
export function hrefTo(view: View, sources: Source[] = steadySources.value): string {
  return formatLink(view, sources);
}

/** A link to this view with some parameters changed. */
export function hrefWith(changes: View): string {
  return hrefTo({ ...currentView(), ...changes });
}

/** Follows a link. `replace` is for changes that Back should skip, such as each letter of a filter. */
export function go(href: string, { replace = false } = {}): void {
  if (href === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", href);
  readAddress();
}

export function absoluteLink(href: string): string {
  return new URL(href, location.href).href;
}
