import type { IndexView } from "./view.js";

/** A prompt and all that follows it in its session, up to the next prompt. */
export interface Exchange {
  /** The first and last document. Other sessions' documents may stand between them. */
  first: number;
  last: number;
  /** The agent's last reply, or -1. */
  reply: number;
}

export interface Session {
  /** In words. */
  proseLength: number;
  toolLength: number;
  /** How many sessions were active after it. */
  age: number;
  /** The labels of the files that it changed. */
  files?: Set<number>;
}

/** How a view's documents group into sessions and exchanges. A memory, or a source without a session, stands alone. */
export class Sessions {
  readonly all: Session[] = [];
  /** For each document, its place in `all`. */
  readonly placeOf: Int32Array;
  /** Over the sessions that are conversations. */
  readonly meanProseLength: number;
  readonly meanToolLength: number;
  /** For each file, how many sessions changed it. */
  readonly changes = new Map<number, number>();
  private readonly exchanges: Exchange[] = [];
  private readonly exchangePlaces: Int32Array;

  constructor(private readonly view: IndexView) {
    this.placeOf = new Int32Array(view.size);
    this.exchangePlaces = new Int32Array(view.size);
    const open = new Map<number, { place: number; exchange: number; time: number }>();
    for (let doc = 0; doc < view.size; doc++) {
      if (view.removed[doc]) continue;
      const id = view.has(doc, "memory") ? 0 : view.fact(doc, "session");
      let state = open.get(id);
      if (!state) {
        state = { place: this.all.push({ proseLength: 0, toolLength: 0, age: 0 }) - 1, exchange: -1, time: 0 };
        if (id !== 0) open.set(id, state);
      }
      if (state.exchange < 0 || view.has(doc, "prompt"))
        state.exchange = this.exchanges.push({ first: doc, last: doc, reply: -1 }) - 1;
      state.time = Math.max(state.time, view.fact(doc, "time"));
      this.placeOf[doc] = state.place;
      this.exchangePlaces[doc] = state.exchange;
      const exchange = this.exchangeOf(doc);
      exchange.last = doc;
      if (view.has(doc, "reply")) exchange.reply = doc;
      const session = this.all[state.place] as Session;
      if (view.has(doc, "action")) session.toolLength += view.fact(doc, "length");
      else session.proseLength += view.fact(doc, "length");
      if (view.has(doc, "action")) this.noteFile(session, view.fact(doc, "label"));
    }
    const newestFirst = [...open.values()].sort((a, b) => b.time - a.time || b.place - a.place);
    const conversations = newestFirst.map(({ place }, age) => Object.assign(this.all[place] as Session, { age }));
    const mean = (field: "proseLength" | "toolLength"): number =>
      Math.max(1, conversations.reduce((sum, session) => sum + session[field], 0) / (conversations.length || 1));
    this.meanProseLength = mean("proseLength");
    this.meanToolLength = mean("toolLength");
  }

  exchangeOf(doc: number): Exchange {
    return this.exchanges[this.exchangePlaces[doc] as number] as Exchange;
  }

  /** A reply that the agent gave on its way, and not the one with which it ended its turn. */
  isInterim(doc: number): boolean {
    return this.view.has(doc, "reply") && this.exchangeOf(doc).reply !== doc;
  }

  private noteFile(session: Session, file: number): void {
    if (file === 0 || session.files?.has(file)) return;
    session.files = (session.files ?? new Set()).add(file);
    this.changes.set(file, (this.changes.get(file) ?? 0) + 1);
  }
}
