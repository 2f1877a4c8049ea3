import type { JSX } from "preact";

export function CrashView(): JSX.Element {
  return <div />;
}
