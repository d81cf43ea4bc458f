import type { Server } from "./server.js";

export interface Figure {
  measure: string;
  /** `keyword`, `hybrid` or `peer`. */
  mode: string;
  value: number;
  baseline?: number;
  atLeast?: number;
  atMost?: number;
}

export interface Run<System = Server> {
  server: System;
  mode: string;
  /** Holds the public sets. */
  folder: string;
  report: Report;
}

export const mean = (values: readonly number[]): number => values.reduce((sum, each) => sum + each, 0) / values.length;

const shown = (value: number): string => value.toFixed(value < 10 ? 3 : 0);

/** Prints each figure beside its baseline and target, and keeps it for the chart. */
export class Report {
  readonly figures: Figure[] = [];

  add(figure: Figure): void {
    this.figures.push(figure);
    const { measure, mode, value, baseline, atLeast, atMost } = figure;
    const target = mode === "peer" ? undefined : (atLeast ?? atMost);
    const met = value >= (atLeast ?? value) && value <= (atMost ?? value);
    const notes = [
      ...(baseline === undefined ? [] : [`FTS5 ${shown(baseline)}`]),
      ...(target === undefined ? [] : [`target ${shown(target)}: ${met ? "met" : "MISSED"}`]),
    ];
    console.log(`${measure}: ${shown(value)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`);
  }
}
