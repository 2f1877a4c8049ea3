import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { revision, showError } from "../app/status.ts";

/**
 * The answer of `ask`, which runs again when `inputs` or the open files change. The last answer stays until the next
 * arrives, and only one question is under way at a time, so that typing or scrolling never builds a queue.
 */
export function useQuery<T>(ask: () => Promise<T>, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<{ value: T }>();
  const state = useRef<{ next?: () => Promise<T>; busy: boolean }>({ busy: false }).current;

  async function drain(): Promise<void> {
    state.busy = true;
    for (let question = state.next; question; question = state.next) {
      state.next = undefined;
      await question().then((value) => setAnswer({ value }), showError);
    }
    state.busy = false;
  }

  useLayoutEffect(() => {
    state.next = ask;
    if (!state.busy) void drain();
    return () => {
      state.next = undefined;
    };
  }, [revision.value, ...inputs]);
  return answer?.value;
}
