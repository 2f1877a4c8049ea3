import type { JSX } from "preact";

const PATHS = {
  logo: "M8 .5v4.5m0 6v4.5M.5 8H5m6 0h4.5M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0",
  close: "m4 4 8 8m0-8-8 8",
  search: "m10.5 10.5 3.5 3.5M12 7A5 5 0 1 1 2 7a5 5 0 0 1 10 0",
  chevron: "m6 4 4 4-4 4",
  copy: "M5.5 5.5h8v8h-8zm-3 5v-8h8",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  link: "m6.5 9.5 3-3M7 4.5l1-1a3.18 3.18 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 0 1 3.5 8l1-1",
  folder: "M1.5 3.5H6l1.5 2h7v7.5h-13z",
  file: "M3.5 1.5H9l3.5 3.5v9.5h-9zM9 1.5V5h3.5",
  menu: "M2 4h12M2 8h12M2 12h12",
  lock: "M3.5 7.5h9V14h-9zm2 0V5a2.5 2.5 0 0 1 5 0v2.5",
  check: "m3 8.5 3.5 3.5L13 4.5",
  warning: "M8 2 1.5 13.5h13zm0 4.5v3m0 2v.01",
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
