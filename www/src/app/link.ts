// All view state lives in the fragment, which no server sees.
import { signal } from "@preact/signals";

export const LINK_VERSION = "1";

/** The parameters that say where the open files come from. All others describe the view. */
const SOURCE_KEYS = ["url", "data", "old"] as const;
export type Source = [key: (typeof SOURCE_KEYS)[number], value: string];

/** View parameters. Undefined and empty values are left out of the link. */
export type View = Record<string, string | number | undefined>;

const read = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));
const current = signal(read());
addEventListener("hashchange", () => {
  current.value = read();
});

/** One parameter of the link. A component that reads it is drawn again when the link changes. */
export function param(key: string): string | undefined {
  return current.value.get(key) ?? undefined;
}

export function numberParam(key: string): number | undefined {
  const number = Number(param(key) || Number.NaN);
  return Number.isSafeInteger(number) && number >= 0 && number < 2 ** 32 ? number : undefined;
}

const isSource = (entry: [string, string]): entry is Source => SOURCE_KEYS.some((key) => key === entry[0]);

export function linkSources(): Source[] {
  return [...current.value].filter(isSource);
}

export function currentView(): View {
  return Object.fromEntries([...current.value].filter((entry) => entry[0] !== "v" && !isSource(entry)));
}

/** Leaves the `/` and `:` of paths readable. */
const encode = (text: string): string =>
  new URLSearchParams({ "": text }).toString().slice(1).replaceAll("%2F", "/").replaceAll("%3A", ":");

/** A link to another view of the open files, or of other sources. */
export function hrefTo(view: View, sources: Source[] = linkSources()): string {
  const entries = [["v", LINK_VERSION] as const, ...sources, ...Object.entries(view)];
  const present = entries.filter(([, value]) => value !== undefined && value !== "");
  return `#${present.map(([key, value]) => `${encode(key)}=${encode(String(value))}`).join("&")}`;
}

/** A link to this view with some parameters changed. */
export function hrefWith(changes: View): string {
  return hrefTo({ ...currentView(), ...changes });
}

/** Follows a link. `replace` is for changes that Back should skip, such as each letter of a filter. */
export function go(href: string, { replace = false } = {}): void {
  if (href === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", href);
  current.value = read();
}

export function absoluteLink(href: string): string {
  return new URL(href, location.href).href;
}
