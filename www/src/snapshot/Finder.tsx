import type { JSX } from "preact";

export function Finder(_: { onClose(): void }): JSX.Element {
  return <div />;
}
