import type { JSX } from "preact";

export function SnapshotView(): JSX.Element {
  return <div />;
}
