import { type ComponentChildren, Fragment, type JSX } from "preact";

export interface Column<Row> {
  title: string;
  cell(row: Row, index: number): ComponentChildren;
  /** Any of `mono`, `number` (right-aligned), `muted`, `wide` (takes the spare width and wraps). */
  class?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowClass?(row: Row): string | undefined;
}

/** For up to a few hundred rows; longer data belongs in a VirtualList. */
export function Table<Row>({ label, columns, rows, rowClass }: Props<Row>): JSX.Element {
  return (
    <table class="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.title} scope="col" class={column.class}>
              {column.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index} class={rowClass?.(row)}>
            {columns.map((column) => (
              <td key={column.title} class={column.class}>
                {column.cell(row, index)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Named values. Those that are undefined, null, false or empty are left out. */
export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
