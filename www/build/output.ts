import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

export interface Output {
  /** The built files other than index.html, as relative URLs. */
  files: string[];
  read(file: string): Buffer;
  write(file: string, text: string): void;
}

/** A plug-in that derives more files from the finished build. */
export function afterBuild(name: string, derive: (output: Output) => void | Promise<void>): Plugin {
  return {
    name,
    writeBundle: ({ dir = "" }) =>
      derive({
        files: ["assets", "samples"].flatMap((part) => readdirSync(join(dir, part)).map((file) => `${part}/${file}`)),
        read: (file) => readFileSync(join(dir, file)),
        write: (file, text) => writeFileSync(join(dir, file), text),
      }),
  };
}
