import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { hex } from "../../ui/format.ts";
import { Grid, type GridColumn } from "../../ui/Grid.tsx";
import { useQuery } from "../../ui/use-query.ts";
import { worker } from "../../worker/client.ts";
import { type Block, blocksOf, describe, Legend, linkedRow, overlapping } from "../type/ByteMap.tsx";
import { isLinkedMember } from "../widgets.tsx";

const BYTES_PER_ROW = 16;

interface Row {
  start: number;
  bytes: (number | null)[];
  blocks: Block[];
}

function bytesCell({ start, bytes, blocks }: Row): JSX.Element[] {
  return bytes.map((byte, position) => {
    const offset = start + position;
    const fields = overlapping(blocks, offset, offset + 1).map((block) => block.field);
    return (
      <span
        key={position}
        class={`byte bytes-${fields[0]?.category ?? "gap"}`}
        title={fields.map(describe).join("\n")}
        data-first={fields[0]?.offset === offset}
        data-linked={fields.some(({ name }) => isLinkedMember(name))}
      >
        {byte === null ? "??" : hex(byte, 2).slice(2)}
      </span>
    );
  });
}

function membersCell({ start, blocks }: Row): JSX.Element {
  const names = blocks.flatMap((block) => (block.start >= start && block.field.name) || []).join(", ");
  return <span title={names}>{names}</span>;
}

const asText = (byte: number | null): string => (byte && byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·");

const COLUMNS: GridColumn<Row>[] = [
  { title: "Offset", width: [64], class: "mono muted", cell: (row) => hex(row.start, 4) },
  { title: "Bytes", width: [398], class: "mono", cell: bytesCell },
  { title: "Text", width: [136], class: "mono muted spaces", cell: (row) => row.bytes.map(asText).join("") },
  { title: "Members", width: [200, 1], cell: membersCell },
];

export function RawBytes({ id, classId }: { id: number; classId: number }): JSX.Element | null {
  const type = useQuery(() => worker.snapshot.typeView(classId), [classId]);
  const blocks = useMemo(() => (type ? blocksOf(type) : []), [type]);
  if (!type) return null;

  async function load(first: number, count: number): Promise<Row[]> {
    const end = Math.min(type?.size ?? 0, (first + count) * BYTES_PER_ROW);
    const bytes = await worker.snapshot.bytes(id, first * BYTES_PER_ROW, end);
    return Array.from({ length: count }, (_, row) => {
      const start = (first + row) * BYTES_PER_ROW;
      const own = bytes.slice(row * BYTES_PER_ROW, (row + 1) * BYTES_PER_ROW);
      return { start, bytes: own, blocks: overlapping(blocks, start, start + BYTES_PER_ROW) };
    });
  }

  const count = Math.ceil((type.size ?? 0) / BYTES_PER_ROW);
  return (
    <>
      <Legend />
      <Grid
        label="Bytes"
        columns={COLUMNS}
        count={count}
        load={load}
        inputs={[blocks]}
        selected={linkedRow(blocks, BYTES_PER_ROW)}
      />
    </>
  );
}
