import type { JSX } from "preact";

const KEY_STEP = 24;

interface Props {
  label: string;
  /** The width of the pane to its left, which starts at the window's edge. */
  width: number;
  least: number;
  most: number;
  onResize(width: number): void;
}

/** The edge of a pane, moved by dragging or by the arrow keys. */
export function Splitter({ label, width, least, most, onResize }: Props): JSX.Element {
  const resize = (to: number): void => onResize(Math.round(Math.max(least, Math.min(most, to))));
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resize(event.clientX)}
      onKeyDown={(event) => resize(width + ({ ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[event.key] ?? 0))}
    />
  );
}
