import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { droppedFiles } from "./files.ts";
import { openFiles } from "./session.ts";

/** Makes the whole window take files and folders. */
export function DropZone(): JSX.Element | null {
  // Entering a child comes before leaving its parent, so the drag is over the window while this is positive.
  const [depth, setDepth] = useState(0);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const on = (name: "dragenter" | "dragleave" | "dragover" | "drop", act?: (files: DataTransfer) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer);
      };
      addEventListener(name, listener, { signal: listening.signal });
    };
    on("dragenter", () => setDepth((now) => now + 1));
    on("dragleave", () => setDepth((now) => Math.max(0, now - 1)));
    on("dragover");
    on("drop", (files) => {
      setDepth(0);
      void openFiles(droppedFiles(files));
    });
    return () => listening.abort();
  }, []);
  return depth > 0 ? <div class="drop-zone">Drop to open</div> : null;
}
