import type { JSX } from "preact";
import { unpack } from "../../app/link-data.ts";
import { useQuery } from "../../ui/use-query.ts";
import { worker } from "../../worker/client.ts";
import { Heading } from "../widgets.tsx";
import { TypeBody } from "./TypePage.tsx";

/** A type that came inside the link. */
export function SharedType({ packed }: { packed: string }): JSX.Element | null {
  const shared = useQuery(async () => {
    const json = await (await unpack(packed)).arrayBuffer();
    return worker.snapshot.readSharedType(new Uint8Array(json));
  }, [packed]);
  if (!shared) return null;
  const [{ program, view }, lines] = shared;
  return (
    <div class="detail fill">
      <Heading kind={view.kind} name={view.name} above={view.path}>
        <span class="badge">Shared from {program}</span>
      </Heading>
      <TypeBody type={view} cppLines={async () => lines} />
    </div>
  );
}
