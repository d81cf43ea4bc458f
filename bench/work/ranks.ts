import { Fts5 } from "../recall/baseline.js";
import type { Source } from "../recall/data.js";
import { mean, type Run } from "../recall/report.js";

export interface Question {
  scope: string;
  query: string;
  /** Session ids. */
  relevant: string[];
}

/** Plain FTS5 with one row for each session's conversation. Its hits are session ids. */
export function sessionBaseline(sources: readonly Source[]): Fts5 {
  const texts = new Map<string, string>();
  for (const { session_id = "", content } of sources)
    texts.set(session_id, `${texts.get(session_id) ?? ""}\n${content}`);
  return new Fts5().add([...texts].map(([source_id, content]) => ({ source_id, content })));
}

/** Collects, for Cortex and for the baseline, where the first relevant session stands among the distinct ones. */
export class Ranks {
  private readonly own: number[] = [];
  private readonly plain: number[] = [];

  constructor(private readonly run: Run) {}

  async ask({ scope, query, relevant }: Question, baseline: Fts5): Promise<void> {
    const placeIn = (sessions: string[]): number =>
      [...new Set(sessions)].findIndex((id) => relevant.includes(id)) + 1 || Number.POSITIVE_INFINITY;
    const { hits } = await this.run.server.search(scope, query, 100);
    this.own.push(placeIn(hits.flatMap((hit) => hit.session_id ?? [])));
    this.plain.push(placeIn(baseline.search(query)));
  }

  report(what: string): void {
    const { report, mode } = this.run;
    for (const [name, most] of Object.entries({ first: 1, "in five": 5 })) {
      const share = (places: number[]): number => mean(places.map((place) => Number(place <= most)));
      const measure = `${what} (${this.own.length}): a related session is ${name}`;
      report.add({ measure, mode, value: share(this.own), baseline: share(this.plain) });
    }
  }
}
