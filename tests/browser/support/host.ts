import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

/** Not the root, so that every test shows that the page works under a sub-path. */
const PREFIX = "/some/sub-path";

export interface Host {
  /** Ends with a slash. */
  url: string;
  requests: IncomingMessage[];
  stop(): void;
}

/** A static host on loopback with no special headers. `adjust` sees each request first. */
export async function serve(
  folder: string,
  adjust?: (request: IncomingMessage, response: ServerResponse) => void,
): Promise<Host> {
  const files = sirv(folder, { dev: true });
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    request.url = request.url?.startsWith(`${PREFIX}/`) ? request.url.slice(PREFIX.length) : "/outside";
    adjust?.(request, response);
    if (!response.headersSent) files(request, response);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}/`,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
