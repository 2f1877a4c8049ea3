import type { JSX } from "preact";

export function InferenceFailure(_: { failure: unknown }): JSX.Element {
  return <div />;
}
