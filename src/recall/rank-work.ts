// Ranking for a scope of coding work. There a task is spread over a request, many steps and a report, so the whole
// session decides which work is meant, and a source's own match mostly decides which part of it is shown.
import { Best } from "./best.js";
import { toolTerm } from "./index/segment.js";
import type { Session, Sessions } from "./index/sessions.js";
import type { IndexView, TermList } from "./index/view.js";
import { addSignal, byScore, Ranking, rarityOf, type Scored, WEIGHTS } from "./rank.js";
import type { Query } from "./text/query.js";

/** What each signal can add. Each is 1 for its best match in the scope. */
export const WORK_WEIGHTS = {
  session: 1.1,
  /** The words, in the session's commands, errors and edited paths. */
  actions: 0.35,
  /** The reports that ended its turns keep coming back to the words. It counts for a prompt that says much. */
  report: 2.2,
  /** It changed a file that the other good matches changed too. */
  files: 1.4,
  /** The words are in the paths and symbols that it changed, as a stack trace has them. It counts as `report` does. */
  edits: 0.6,
  words: 0.4,
  /** For the newest session, when the prompt says little. */
  recent: 1.2,
  /** Taken from a reply that the agent gave on its way. */
  interim: 0.3,
  meaning: 1.5,
  passage: 0.1,
  phrase: 0.05,
  /** A command or an error holds the query word for word. That outweighs everything else. */
  verbatim: 5,
} as const;

/** BM25's saturation and length normalisation. A session repeats what it is about, so it saturates late. */
const K = { query: 3, source: 1.2, session: 2 };
const B = 0.75;
/** What a word counts for in a session when it stands in an interim reply. */
const INTERIM_WORD = 0.4;
/** What a word counts for in an action, beside the same word in a prompt or reply. */
const ACTION_WORD = 0.5;
/** A session with less than this share of the best match gets less of `recent` too. */
const FAIR_MATCH = 1 / 3;
/** The number of later sessions that halves `recent`. */
const RECENT_SESSIONS = 10;
/** A prompt with this many specific words is half vague. The more it says, the less is left to guess from recency. */
const VAGUE_WORDS = 14;
/** What a word that only starts like the query's counts for in English, which has a stemmer. */
const LOOSE = 0.3;
/** Each further hit from a session keeps this share of the score, so that a few hits show several sessions. */
const REPEAT = 0.7;
/** A report's further mentions of a word count for nothing. */
const MAX_MENTIONS = 8;
/** How many of the best sessions vouch for their files, and how fast their say falls with their score. */
const VOUCHING = { sessions: 5, falloff: 3 };
const SESSION_SEEDS = 24;
const SOURCE_SEEDS = 16;

const highest = (values: Float32Array): number => values.reduce((top, value) => Math.max(top, value), 0) || 1;

export class WorkRanking extends Ranking {
  override readonly weights = WORK_WEIGHTS;
  /** By document: BM25, and for an action the weight of the query's terms that it holds. */
  private readonly own: Float32Array;
  private readonly covered: Float32Array;
  /** By session: BM25 of its conversation and of its actions, and the match of its reports and of its edits. */
  private readonly prose: Float32Array;
  private readonly tools: Float32Array;
  private readonly reports: Float32Array;
  private readonly edits: Float32Array;
  private readonly tops: Record<"prose" | "tools" | "reports" | "edits", number>;
  /** From 1 for a prompt that names next to nothing, to 0 for a full description. */
  private readonly vagueness: number;
  /** By term: how many sessions hold it, in whichever field has more. */
  private readonly spread = new Map<number, number>();
  readonly sessions: Sessions;

  constructor(view: IndexView, query: Query, lists: ReadonlyMap<number, TermList>, admits: (doc: number) => boolean) {
    super(view, query, lists, admits);
    this.sessions = view.sessions;
    this.own = new Float32Array(view.size);
    this.covered = new Float32Array(view.size);
    this.prose = new Float32Array(this.sessions.all.length);
    this.tools = new Float32Array(this.sessions.all.length);
    this.reports = new Float32Array(this.sessions.all.length);
    this.edits = new Float32Array(this.sessions.all.length);
    this.vagueness = 1 / (1 + (query.specific / VAGUE_WORDS) ** 2);
    const whole = new Set([...query.words.map(({ term }) => term), ...query.joined]);
    for (const term of query.terms.keys()) {
      const weight = this.stress(term) * (query.english && !whole.has(term) ? LOOSE : 1);
      const holders = this.score(term, weight, false);
      this.spread.set(term, Math.max(holders, this.score(term, weight, true)));
      if (!whole.has(term)) continue;
      const rarity = rarityOf(holders, this.sessions.all.length);
      this.scoreReports(term, rarity ** 1.5);
      this.scoreEdits(term, weight * rarity);
    }
    this.tops = {
      prose: highest(this.prose),
      tools: highest(this.tools),
      reports: highest(this.reports),
      edits: highest(this.edits),
    };
    this.scale = highest(this.own);
  }

  /** A term's weight in the query. A long prompt repeats what it is about. */
  stress(term: number): number {
    const times = this.query.repeats.get(term) ?? 1;
    return ((this.query.terms.get(term) ?? 0) * (K.query + 1) * times) / (times + K.query);
  }

  sessionsWith(term: number): number {
    return this.spread.get(term) ?? 0;
  }

  /** The best source of each of the best sessions, and the best sources anywhere. */
  override seeds(count: number): number[] {
    const { own, sessions, view } = this;
    const leads = new Int32Array(sessions.all.length).fill(-1);
    const sources = new Best(Math.max(SOURCE_SEEDS, count - SESSION_SEEDS));
    const worth = (doc: number): number =>
      (own[doc] as number) * (sessions.isInterim(doc) || view.has(doc, "action") ? INTERIM_WORD : 1);
    for (let doc = 0; doc < view.size; doc++) {
      if (own[doc] === 0 || !this.admits(doc)) continue;
      sources.offer(doc, worth(doc));
      const place = sessions.placeOf[doc] as number;
      if ((leads[place] as number) < 0 || worth(doc) >= worth(leads[place] as number)) leads[place] = doc;
    }
    const best = new Best(Math.max(SESSION_SEEDS, count / 2));
    for (const doc of leads) if (doc >= 0) best.offer(doc, this.scored(doc).score);
    return [...best.docs(), ...sources.docs()];
  }

  /** The actions that hold most of the query; of equals, the later. */
  bestActions(count: number): number[] {
    const best = new Best(count);
    this.covered.forEach((weight, doc) => {
      if (weight >= best.floor && this.admits(doc)) best.offer(doc, weight);
    });
    return best.docs();
  }

  /** Scores the seeds, and the request and the report that each belongs to. */
  override rank(seeds: readonly number[]): Scored[] {
    const pool = new Set(seeds);
    for (const seed of seeds) {
      const { first, reply } = this.sessions.exchangeOf(seed);
      for (const doc of [first, reply]) if (doc >= 0 && this.admits(doc)) pool.add(doc);
    }
    return [...pool].map((doc) => this.scored(doc)).sort(byScore);
  }

  override order<Each extends Scored>(ranked: Each[]): Each[] {
    this.addSharedFiles(ranked.sort(byScore));
    const earlier = new Map<number, number>();
    for (const each of ranked.sort(byScore)) {
      const place = this.sessions.placeOf[each.doc] as number;
      const hits = earlier.get(place) ?? 0;
      addSignal(each, "repeat", each.score * (REPEAT ** hits - 1));
      earlier.set(place, hits + 1);
    }
    return ranked.sort(byScore);
  }

  /** Work on one subject meets in the same files, whatever words it uses. A file that many change says little. */
  private addSharedFiles(ranked: readonly Scored[]): void {
    const { all, placeOf, changes } = this.sessions;
    const sessionOf = ({ doc }: Scored): Session => all[placeOf[doc] as number] as Session;
    const says = new Map<Session, number>();
    for (const each of ranked) {
      if (says.has(sessionOf(each))) continue;
      says.set(sessionOf(each), Math.exp(VOUCHING.falloff * (each.score - (ranked[0] as Scored).score)));
    }
    const total = [...says.values()].reduce((sum, say) => sum + say, 0);
    const vouchers = [...says].slice(0, VOUCHING.sessions);
    const rarity = (file: number): number => rarityOf(changes.get(file) ?? 0, all.length) / rarityOf(2, all.length + 2);
    const supportOf = (session: Session): number =>
      vouchers.reduce((sum, [other, say]) => {
        const shared = other === session ? [] : [...(session.files ?? [])].filter((file) => other.files?.has(file));
        return sum + (say / total) * Math.max(0, ...shared.map(rarity));
      }, 0);
    const support = new Map([...says.keys()].map((session) => [session, supportOf(session)]));
    for (const each of ranked) addSignal(each, "files", WORK_WEIGHTS.files * (support.get(sessionOf(each)) as number));
  }

  private scored(doc: number): Scored {
    const { view, sessions, tops, vagueness } = this;
    const place = sessions.placeOf[doc] as number;
    const scored = { doc, score: 0, signals: {} };
    const words = (this.own[doc] as number) / this.scale;
    const session = (this.prose[place] as number) / tops.prose;
    const actions = (this.tools[place] as number) / tops.tools;
    addSignal(scored, "words", WORK_WEIGHTS.words * words);
    addSignal(scored, "session", WORK_WEIGHTS.session * session);
    addSignal(scored, "actions", WORK_WEIGHTS.actions * actions);
    const report = (this.reports[place] as number) / tops.reports;
    const edits = (this.edits[place] as number) / tops.edits;
    addSignal(scored, "report", WORK_WEIGHTS.report * (1 - vagueness) * report);
    addSignal(scored, "edits", WORK_WEIGHTS.edits * (1 - vagueness) * edits);
    addSignal(scored, "date", this.date(doc));
    // Being recent decides between sessions that match. It does not make a match.
    const matches = Math.min(1, Math.max(session, actions) / FAIR_MATCH);
    const fresh = RECENT_SESSIONS / (RECENT_SESSIONS + (sessions.all[place] as Session).age);
    const recent = WORK_WEIGHTS.recent * vagueness * matches * fresh;
    // A memory does not age, and has no session whose actions could speak for it.
    if (view.has(doc, "memory")) addSignal(scored, "memory", (WEIGHTS.memory + WORK_WEIGHTS.recent) * words);
    else if (view.fact(doc, "session") !== 0) addSignal(scored, "recent", recent);
    if (sessions.isInterim(doc)) addSignal(scored, "interim", -Math.min(WORK_WEIGHTS.interim, scored.score / 2));
    return scored;
  }

  /** A word counts once for a session, and a little less the more files it changed. */
  private scoreEdits(term: number, worth: number): void {
    const { view, sessions } = this;
    const edits = (this.lists.get(toolTerm(term))?.docs ?? new Int32Array()).filter((doc) => view.fact(doc, "label"));
    for (const place of new Set(edits.map((doc) => sessions.placeOf[doc] as number))) {
      (this.edits[place] as number) += worth / (1 + (sessions.all[place]?.files?.size ?? 0)) ** 0.25;
    }
  }

  private scoreReports(term: number, worth: number): void {
    const { view, sessions } = this;
    const { docs, counts } = this.lists.get(term) as TermList;
    const mentions = new Map<number, number>();
    docs.forEach((doc, index) => {
      if (!view.has(doc, "reply") || sessions.isInterim(doc)) return;
      const place = sessions.placeOf[doc] as number;
      mentions.set(place, (mentions.get(place) ?? 0) + (counts[index] as number));
    });
    for (const [place, times] of mentions) {
      const length = (sessions.all[place] as Session).proseLength / sessions.meanProseLength;
      (this.reports[place] as number) += (worth * Math.min(times, MAX_MENTIONS)) / (1 - B + B * length);
    }
  }

  /** Adds one field of a term to the scores, and returns how many sessions hold it there. */
  private score(term: number, weight: number, inTools: boolean): number {
    const { view, sessions } = this;
    const list = this.lists.get(inTools ? toolTerm(term) : term);
    if (!list) return 0;
    const { docs, counts } = list;
    const inSessions = new Map<number, number>();
    docs.forEach((doc, index) => {
      const place = sessions.placeOf[doc] as number;
      const times = (counts[index] as number) * (sessions.isInterim(doc) ? INTERIM_WORD : 1);
      inSessions.set(place, (inSessions.get(place) ?? 0) + times);
    });
    // Rarity counts sessions and not sources, so that the words of a template for prompts weigh nothing.
    const worth = weight * rarityOf(inSessions.size, sessions.all.length);
    const gain = (times: number, k: number, length: number): number =>
      (worth * times) / (times + k * (1 - B + B * length));
    const meanLength = inTools ? view.meanActionLength : view.meanLength;
    docs.forEach((doc, index) => {
      const length = view.fact(doc, "length") / meanLength;
      (this.own[doc] as number) += gain(counts[index] as number, K.source, length) * (inTools ? ACTION_WORD : 1);
      if (inTools) (this.covered[doc] as number) += worth;
    });
    for (const [place, times] of inSessions) {
      const { proseLength, toolLength } = sessions.all[place] as Session;
      const length = inTools ? toolLength / sessions.meanToolLength : proseLength / sessions.meanProseLength;
      ((inTools ? this.tools : this.prose)[place] as number) += gain(times, K.session, length);
    }
    return inSessions.size;
  }
}
