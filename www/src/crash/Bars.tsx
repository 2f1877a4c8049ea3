import type { JSX } from "preact";

export interface Bar {
  /** Drawn in red. */
  grave: number;
  /** Drawn in amber, on top. */
  mild: number;
  title: string;
  href?: string | undefined;
}

interface Props {
  label: string;
  bars: Bar[];
  /** What the left and right ends of the axis stand for. */
  ends: [string, string];
  legend: [grave: string, mild: string];
}

/** A stacked bar chart. Its bars may be links, for the mouse: filters do the same for the keyboard. */
export function Bars({ label, bars, ends, legend }: Props): JSX.Element {
  const tallest = Math.max(1, ...bars.map((bar) => bar.grave + bar.mild));
  const part = (count: number, colour: string): JSX.Element | false =>
    count > 0 && <span class={colour} style={{ height: `${(100 * count) / tallest}%` }} />;
  return (
    <figure class="bars" aria-label={label}>
      <div class="bars-plot">
        {bars.map(({ grave, mild, title, href }, index) => (
          <a key={index} href={href} title={title} tabIndex={href ? -1 : undefined}>
            {part(mild, "mild")}
            {part(grave, "grave")}
          </a>
        ))}
      </div>
      <figcaption>
        <span>{ends[0]}</span>
        <span class="bars-legend">
          <i class="grave" /> {legend[0]} <i class="mild" /> {legend[1]}
        </span>
        <span>{ends[1]}</span>
      </figcaption>
    </figure>
  );
}

export function Sparkline({ counts }: { counts: number[] }): JSX.Element {
  const tallest = Math.max(1, ...counts);
  const strokes = counts.map((count, index) => (count > 0 ? `M${index + 0.5} 14v${-2 - (12 * count) / tallest}` : ""));
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${Math.max(counts.length, 12)} 14`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={strokes.join("")} />
    </svg>
  );
}
