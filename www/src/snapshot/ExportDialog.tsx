import type { JSX } from "preact";

export function ExportDialog(_: { onClose(): void }): JSX.Element {
  return <div />;
}
