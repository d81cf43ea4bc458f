import type { Figure } from "./report.js";

const SERIES = [
  { name: "Plain FTS5", colour: "#b4bac2" },
  { name: "Cortex, keyword", colour: "#6aa5dc" },
  { name: "Cortex, hybrid", colour: "#17508c" },
];
const LEFT = 170;
const WIDTH = 500;
const TOP = 70;
const BAR = 14;
const ROW = 60;

const x = (value: number): number => Math.round(LEFT + value * WIDTH);
const text = (left: number, top: number, content: string, more = ""): string =>
  `<text x="${left}" y="${top}" ${more}>${content}</text>`;

/** Bars for the ranking figures, on a scale from 0 to 1. */
export function chartOf(figures: readonly Figure[]): string {
  const measures = [...new Set(figures.map(({ measure }) => measure).filter((measure) => measure.includes("@")))];
  const bottom = TOP + measures.length * ROW - 8;
  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((tick) => [
    `<path d="M${x(tick)} ${TOP - 6}V${bottom}" stroke="#e3e6ea"/>`,
    text(x(tick), bottom + 16, String(tick), 'text-anchor="middle" fill="#59636e"'),
  ]);
  const legend = SERIES.flatMap(({ name, colour }, index) => [
    `<rect x="${LEFT + index * 150}" y="38" width="12" height="12" fill="${colour}"/>`,
    text(LEFT + index * 150 + 18, 48, name),
  ]);
  const bars = measures.flatMap((measure, row) => {
    const of = (mode: string) => figures.find((each) => each.measure === measure && each.mode === mode);
    const values = [(of("keyword") ?? of("hybrid"))?.baseline, of("keyword")?.value, of("hybrid")?.value];
    const drawn = values.flatMap((value, index) => {
      if (value === undefined) return [];
      const top = TOP + row * ROW + index * (BAR + 1);
      return [
        `<rect x="${LEFT}" y="${top}" width="${x(value) - LEFT}" height="${BAR}" fill="${SERIES[index]?.colour}"/>`,
        text(x(value) + 5, top + 11, value.toFixed(3), 'font-size="11"'),
      ];
    });
    return [text(LEFT - 10, TOP + row * ROW + 27, measure, 'text-anchor="end"'), ...drawn];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 730 ${bottom + 30}" width="730" font-family="sans-serif" font-size="13" fill="#1f2328" role="img">`,
    "<title>Retrieval quality of Cortex and plain FTS5</title>",
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(LEFT, 24, "Retrieval quality (higher is better)", 'font-size="15" font-weight="bold"'),
    ...grid,
    ...legend,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
