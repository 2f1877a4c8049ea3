import { createHash } from "node:crypto";
import type { Plugin } from "vite";
import { afterBuild } from "./output.ts";

const hashSource = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

function replaceOnce(html: string, pattern: RegExp | string, replacement: string): string {
  const replaced = html.replace(pattern, () => replacement);
  if (replaced === html) throw new Error(`index.html has no ${pattern}`);
  return replaced;
}

/** Writes uescope.html: the page with every file inside it. src/app/assets.ts reads them back. */
export function singleFile(): Plugin {
  return afterBuild("single-file", ({ files, read, write }) => {
    const isInline = (file: string): boolean => file.startsWith("assets/index-");
    const inline = (extension: string): string =>
      files
        .filter((file) => isInline(file) && file.endsWith(extension))
        .map(read)
        .join("");
    const script = inline(".js").replace(/<(?=\/script|!--)/gi, "\\x3C");
    const style = inline(".css");
    const embedded = files
      .filter((file) => !isInline(file))
      .map((file) => `<script type="text/plain" data-file="${file}">${read(file).toString("base64")}</script>`);

    const edits: [RegExp | string, string][] = [
      ["script-src 'self'", `script-src ${hashSource(script)}`],
      ["style-src 'self'", `style-src ${hashSource(style)}`],
      ["worker-src 'self'", "worker-src blob:"],
      ["</body>", `${embedded.join("\n")}</body>`],
      [/<link rel="stylesheet"[^>]*>/, `<style>${style}</style>`],
      [/<script type="module"[^>]*><\/script>/, `<script type="module">${script}</script>`],
    ];
    const page = read("index.html").toString();
    write(
      "uescope.html",
      edits.reduce((html, [pattern, text]) => replaceOnce(html, pattern, text), page),
    );
  });
}
