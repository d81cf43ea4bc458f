import type { IndexView } from "./index/view.js";
import type { Kept, Ranking } from "./rank.js";
import type { Query, QueryWord } from "./text/query.js";
import type { Reading } from "./text/reading.js";
import { isEveryday } from "./text/stop-words.js";
import { isIdeographic } from "./text/terms.js";

// Some result always ranks first, even for an unrelated prompt. This file decides whether it is relevant enough to
// inject. It counts shared words and ignores their rarity, because a small scope cannot show which words are rare.

/** What a word counts for, where a word of substance is 1. */
const EVERYDAY = 0.3;
const ROUTINE = 0.5;
const CHARACTER = 0.5;
/** Added when the item has the word after the same word as the prompt has. */
const PHRASE = 0.5;
/** The bar rises with the scope, because more items give more matches by chance. */
const BAR = { alone: 0.42, crowded: 1, crowd: 500 };
/** A longer prompt must share more words, though not in proportion. */
const GROWTH = 0.45;
/** What the first or last sentence counts for alone, as the request around something pasted. */
const ONE_SENTENCE = 0.78;

export interface Match {
  reading: Reading;
  /** The prompt names the item's author. */
  byAuthor: boolean;
  /** From the model, where 1 is "about the same thing". */
  likeness?: number;
}

/** English words are stemmed, so a similar one is seldom the same. Elsewhere it is mostly another inflection. */
function heldAt(strength: number, english: boolean): number {
  if (!english) return Math.sqrt(strength);
  return strength === 1 ? 1 : strength >= 0.6 ? 0.7 * strength : 0;
}

/** What someone meant to last competes only with its like, of which each counts as this many items. */
const KEPT_CROWD = 10;

type Judge = (match: Match) => number;

/** Measures how relevant an item is to the query. From 1 on that is enough. */
export class Evidence {
  private readonly judges = new Map<Kept | undefined, Judge>();

  constructor(
    private readonly query: Query,
    private readonly ranking: Ranking,
    private readonly view: IndexView,
  ) {}

  of(match: Match, kept?: Kept): number {
    const { query, view, judges } = this;
    if (query.specific === 0) return Number(this.answersPractice(match) && (kept !== undefined || !view.isWork));
    // Prompts on a memory's subject must not raise the bar for it. A long prompt, though, shares words with anything.
    const peers = kept === "memory" ? view.tally.memories : view.tally.statements;
    const items = kept && !query.long ? Math.min(view.live, KEPT_CROWD * peers) : view.live;
    const judge = judges.get(kept) ?? judgeOf(query, this.ranking, items, kept);
    judges.set(kept, judge);
    return judge(match);
  }

  /** "How do we run the tests?" names nothing specific, and is still answered by an item that has all its words. */
  private answersPractice({ reading }: Match): boolean {
    const { words, asksPractice } = this.query;
    // In "What do we use for request validation?" the answer need not say "use".
    const strengths = words.flatMap(({ stop, emphasis, term }, index) =>
      stop || emphasis < 1 || (isEveryday(term) && reading.strength[index] !== 1) ? [] : reading.strength[index],
    );
    return asksPractice && strengths.length > 1 && strengths.every((strength) => strength === 1);
  }
}

function judgeOf(query: Query, ranking: Ranking, items: number, kept: Kept | undefined): Judge {
  const bar = BAR.alone + (BAR.crowded - BAR.alone) * Math.min(1, Math.log(items) / Math.log(BAR.crowd)) ** 2;
  const isTerse = query.words.filter(({ stop }) => !stop).length === 1;

  function judgeBy(isPart: (word: QueryWord) => boolean, weight: number): Judge {
    const seen = new Set<number>();
    const words = query.words.flatMap((word, index) => {
      const character = isIdeographic(word.text);
      if (word.stop || !query.terms.has(word.term) || !isPart(word) || (seen.has(word.term) && !character)) return [];
      seen.add(word.term);
      const worth = character ? CHARACTER : isEveryday(word.term) ? EVERYDAY : word.routine ? ROUTINE : 1;
      const distinct = 1 - Math.min(0.6, (3 * ranking.holders(word.term, kept)) / (items + 50));
      return { index, character, worth, distinct, isName: ranking.names.has(word.term) };
    });
    const mass = words.reduce((sum, { worth }) => sum + worth, 0);
    // If the prompt is one word, matching it is enough, however common that word is.
    const needed = bar * (isTerse && mass === 1 ? 0.4 : Math.max(1, mass) ** GROWTH);
    return ({ reading, byAuthor }) => {
      let shared = 0;
      for (const { index, character, worth, distinct, isName } of words) {
        const strength = reading.strength[index] as number;
        const held = heldAt(strength, query.english);
        const follows = reading.follows[index] as number;
        if (isName) shared += Number(byAuthor);
        // In a script without spaces, a matching pair of characters counts as one word.
        else shared += worth * distinct * (character ? 0.4 * held + follows : held + PHRASE * follows);
      }
      return (weight * shared) / needed;
    };
  }

  const judges = [
    judgeBy(() => true, 1),
    judgeBy((word) => word.emphasis === 1, 1),
    judgeBy((word) => word.sentence === 0, ONE_SENTENCE),
    judgeBy((word) => word.sentence === 1, ONE_SENTENCE),
  ];
  return (match) => {
    const words = Math.max(...judges.map((judge) => judge(match)));
    return Math.max(words, 0.3 * words + 1.1 * (match.likeness ?? 0));
  };
}
