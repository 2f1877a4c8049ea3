import type { JSX } from "preact";
import { go, hrefWith, param } from "../app/link.ts";

/** A search box whose text is one parameter of the link. */
export function Filter({ label, name }: { label: string; name: string }): JSX.Element {
  return (
    <input
      type="search"
      class="filter"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={param(name) ?? ""}
      onInput={(event) => go(hrefWith({ [name]: event.currentTarget.value }), { replace: true })}
    />
  );
}
