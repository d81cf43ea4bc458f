import type { VNode } from "preact";

const ring = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 16. */
const PATHS = {
  alert: "M8 2.2 14.4 13.4H1.6ZM8 6.6v3M8 11.5v.1",
  back: "M9.5 3.5 5 8l4.5 4.5",
  bars: "M3.5 13.5v-5M8 13.5v-11M12.5 13.5v-7.5",
  bookmark: "M4 2.5h8v11L8 10.7l-4 2.8Z",
  branch: `${ring(4.5, 3.5, 1.5)}${ring(4.5, 12.5, 1.5)}${ring(11.5, 4.5, 1.5)}M4.5 5v6M11.5 6c0 3.5-7 2-7 5`,
  check: "m3 8.5 3.2 3.2L13 4.8",
  clock: `${ring(8, 8, 5.8)}M8 4.8V8l2.2 1.4`,
  close: "m4 4 8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8ZM2.5 10.5v-8h8",
  database: "M3 4c0-2.4 10-2.4 10 0S3 6.4 3 4v8c0 2.4 10 2.4 10 0V4M3 8c0 2.4 10 2.4 10 0",
  dot: ring(8, 8, 3),
  down: "m4.5 6.5 3.5 3.5 3.5-3.5",
  inbox: "M2 9 4 3h8l2 6v4H2ZM2 9h3.5l1 1.6h3l1-1.6H14",
  layers: "M8 2 14 5.2 8 8.4 2 5.2ZM2 8.2l6 3.2 6-3.2M2 11l6 3.2 6-3.2",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  message: "M2.5 3h11v8H7l-2.8 2.5V11H2.5Z",
  monitor: "M2 3h12v8H2ZM5.5 13.5h5",
  moon: "M13.3 9.6A5.6 5.6 0 1 1 6.4 2.7a5 5 0 0 0 6.9 6.9Z",
  pulse: "M1.5 8h3L6.3 3l3.4 10 1.8-5h3",
  search: `${ring(7, 7, 4.5)}M10.4 10.4 14 14`,
  server: "M2.5 2.5h11v4.5h-11ZM2.5 9h11v4.5h-11ZM5 4.75h.1M5 11.25h.1",
  shield: "M8 1.8 13.2 3.6v4c0 3.2-2.2 5.4-5.2 6.6C5 13 2.8 10.8 2.8 7.6v-4ZM5.8 8l1.6 1.6 2.9-3.1",
  sun: `${ring(8, 8, 2.6)}M8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9`,
  swap: "M2.5 5h11L11 2.5M13.5 11h-11L5 13.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
