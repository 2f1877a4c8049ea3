// Small files that travel inside a link, deflated and in base64url.
import { absoluteLink, hrefTo, type View } from "./link.ts";

const MAX_INFLATED_BYTES = 16 << 20;

export async function pack(content: Blob): Promise<string> {
  const deflated = await new Response(content.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const binary = Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function unpack(packed: string): Promise<Blob> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_INFLATED_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    return await new Response(inflated).blob();
  } catch {
    if (size > MAX_INFLATED_BYTES)
      throw new Error(`This link unpacks to more than ${MAX_INFLATED_BYTES >> 20} MiB, so it was not opened.`);
    throw new Error("The data in this link is damaged. Chat programs cut long links short: ask for it again.");
  }
}

/** A whole link that carries `content`, which opens as if it had been dropped on the page. */
export async function linkWithFile(content: Blob, view: View = {}): Promise<string> {
  return absoluteLink(hrefTo(view, [["data", await pack(content)]]));
}
