// The text of a link's fragment. docs/viewer.md lists its parameters.

export const LINK_VERSION = "1";

/** The parameters that say where the open files come from. All others describe the view. */
const SOURCE_KEYS = ["url", "data", "old"] as const;
export type Source = [key: (typeof SOURCE_KEYS)[number], value: string];

/** View parameters. Undefined and empty values are left out of the link. */
export type View = Record<string, string | number | undefined>;

export interface Link {
  version: string;
  sources: Source[];
  view: Map<string, string>;
}

const isSource = (entry: [string, string]): entry is Source => SOURCE_KEYS.some((key) => key === entry[0]);

/** Any text is a link. Of a view parameter that is given twice the last counts, so that one can be appended. */
export function parseLink(fragment: string): Link {
  const entries = [...new URLSearchParams(fragment.replace(/^#/, ""))].filter(([, value]) => value !== "");
  const view = new Map(entries.filter((entry) => !isSource(entry)));
  const version = view.get("v") ?? LINK_VERSION;
  view.delete("v");
  return { version, sources: entries.filter(isSource), view };
}

/** Leaves the `/` and `:` of paths readable. */
const encode = (text: string): string =>
  /^[\w/:.-]*$/.test(text)
    ? text
    : new URLSearchParams({ "": text }).toString().slice(1).replaceAll("%2F", "/").replaceAll("%3A", ":");

function formatEntries(entries: [string, View[string]][]): string {
  const present = entries.filter(([, value]) => value !== undefined && value !== "");
  return present.map(([key, value]) => `&${encode(key)}=${encode(String(value))}`).join("");
}

/** A view has hundreds of links with the same sources, which can be whole files. */
const formattedSources = new WeakMap<Source[], string>();

export function formatLink(view: View, sources: Source[]): string {
  const start = formattedSources.get(sources) ?? `#v=${LINK_VERSION}${formatEntries(sources)}`;
  formattedSources.set(sources, start);
  return start + formatEntries(Object.entries(view));
}

/** A count or an index, which the core takes in 32 bits. */
export function parseIndex(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) && Number(text) < 2 ** 32 ? Number(text) : undefined;
}
