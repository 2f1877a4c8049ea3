import type { JSX } from "preact";

export function SharedType(_: { packed: string }): JSX.Element {
  return <div />;
}
