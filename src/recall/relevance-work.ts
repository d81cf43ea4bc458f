// Whether a piece of earlier work is about what the prompt is about. Ranking only compares sessions with each other;
// this measure is absolute, so that the best of several unrelated sessions still falls short.
import { floorIndex } from "./index/postings.js";
import { toolTerm } from "./index/segment.js";
import type { IndexView, TermList } from "./index/view.js";
import type { WorkRanking } from "./rank-work.js";
import type { Query, QueryWord } from "./text/query.js";
import type { Reading } from "./text/reading.js";

/** The shared weight, over the root of the prompt's whole weight, that is enough without a model. */
const BAR = 0.55;
/** What a word of coding routine counts for. */
const ROUTINE = 0.3;
/** Rarity is reckoned as if the scope had this many more sessions on other subjects, so that it works in a small one. */
const UNSEEN_SESSIONS = 10;
/** What each word of a short prompt counts for at least. A scope may have many sessions on just that subject. */
const LEAST_RARITY = 0.25;
/** In a request and report of this many words, one mention counts half. A word in passing says less than a theme. */
const TYPICAL_WORDS = 300;
/** What a word counts for when the work's actions hold it, however often. */
const IN_ACTIONS = 0.5;
/** With a model: its share of the verdict, the likeness that is just enough, and the step that counts as much as `BAR`. */
const MEANING = { share: 0.5, enough: 1.01, step: 0.4, templated: 1.2 };
/** Words that exceed `BAR` this many times are enough, whatever the model finds. */
const WORDS_ALONE = 1.7;
/** What two words of a short prompt count for where the work has them side by side too, as in "the CSV export". */
const AS_NAME = 1.8;
/** What one sentence of a short prompt counts for alone. */
const ONE_SENTENCE = 0.9;

interface Wanted {
  /** The word's own term, and in a language without a stemmer those of its other inflections. */
  terms: number[];
  weight: number;
  sentence: number;
}

export class WorkRelevance {
  private readonly wanted: Wanted[] = [];
  /** The prompt shares a template with earlier ones, so the model finds them alike whatever they ask. */
  private readonly templated: boolean;

  constructor(
    private readonly view: IndexView,
    private readonly query: Query,
    private readonly lists: ReadonlyMap<number, TermList>,
    ranking: WorkRanking,
    isTemplate: (sentence: string) => boolean,
  ) {
    const templated = query.sentences.map((sentence, _, all) => all.length > 1 && isTemplate(sentence));
    this.templated = templated.includes(true);
    const sessions = view.sessions.all.length + UNSEEN_SESSIONS;
    const seen = new Set<number>();
    const want = (term: number, others: number[], { routine, sentence }: QueryWord): void => {
      if (seen.has(term) || templated[sentence] || !query.terms.has(term)) return;
      seen.add(term);
      const rarity = Math.log(sessions / (ranking.sessionsWith(term) + 0.5)) / Math.log(2 * sessions);
      const weight = ranking.stress(term) * Math.max(rarity, query.long ? 0 : LEAST_RARITY) * (routine ? ROUTINE : 1);
      this.wanted.push({ terms: [term, ...others], weight, sentence });
    };
    for (const word of query.words) {
      want(word.term, query.english ? [] : word.loose.slice(0, 1), word);
      for (const term of word.partOf) want(term, [], word);
    }
  }

  /**
   * For the exchange that holds `doc`. From 1 on it is relevant enough. `likeness` and `readings` are those of its
   * request or report.
   */
  of(doc: number, likeness: number | undefined, readings: readonly Reading[]): number {
    const { view } = this;
    const { first, reply } = view.sessions.exchangeOf(doc);
    const told = [...new Set([first, reply])].filter((each) => each >= 0 && !view.has(each, "action"));
    const words = this.share(told, (term) => (this.inActions(term, doc) ? IN_ACTIONS : 0), this.namedIn(readings));
    const meant = likeness === undefined ? words : 1 + (likeness - MEANING.enough) / MEANING.step;
    const both =
      (1 - MEANING.share) * words + MEANING.share * (this.templated ? Math.min(meant, MEANING.templated) : meant);
    // An error or a command is recognised by its words. What the task was about does not matter then.
    const alone = view.has(doc, "action") && this.query.specific > 1 ? this.share([doc], () => 0) : 0;
    return Math.max(both, Math.max(words, alone) / WORDS_ALONE);
  }

  /** The terms of the prompt's pairs of words that one of these texts repeats. */
  private namedIn(readings: readonly Reading[]): number[] {
    const { words, long } = this.query;
    return (long ? [] : words).flatMap((word, index) => {
      const before = words[index - 1];
      if (!before || before.stop || word.stop || (before.routine && word.routine)) return [];
      return readings.some(({ follows }) => follows[index] === 1) ? [before.term, word.term] : [];
    });
  }

  private share(docs: readonly number[], extra: (term: number) => number, named: readonly number[] = []): number {
    const { view, wanted } = this;
    const length = docs.reduce((sum, doc) => sum + view.fact(doc, "length"), 0);
    const half = 0.25 + (0.75 * length) / TYPICAL_WORDS;
    const timesOf = (term: number): number =>
      docs.reduce((sum, doc) => sum + this.count(view.has(doc, "action") ? toolTerm(term) : term, doc), extra(term));
    const held = wanted.map(({ terms }) => Math.max(...terms.map(timesOf))).map((times) => times / (times + half));
    const over = (isPart: (each: Wanted) => boolean): number => {
      let [shared, whole] = [0, 0];
      wanted.forEach((each, index) => {
        if (!isPart(each)) return;
        shared += each.weight * (held[index] as number) * (named.includes(each.terms[0] as number) ? AS_NAME : 1);
        whole += each.weight;
      });
      return shared / Math.sqrt(Math.max(1, whole)) / BAR;
    };
    const sentences = this.query.long ? [] : [...new Set(wanted.map(({ sentence }) => sentence))];
    return Math.max(
      over(() => true),
      ...sentences.map((sentence) => ONE_SENTENCE * over((each) => each.sentence === sentence)),
    );
  }

  private count(term: number, doc: number): number {
    const list = this.lists.get(term);
    const index = list ? floorIndex(list.docs, doc) : -1;
    return list?.docs[index] === doc ? (list.counts[index] as number) : 0;
  }

  private inActions(term: number, doc: number): boolean {
    const { sessions } = this.view;
    const exchange = sessions.exchangeOf(doc);
    const docs = this.lists.get(toolTerm(term))?.docs ?? new Int32Array();
    const near = docs.subarray(floorIndex(docs, exchange.first - 1) + 1, floorIndex(docs, exchange.last) + 1);
    return near.some((other) => sessions.exchangeOf(other) === exchange);
  }
}
