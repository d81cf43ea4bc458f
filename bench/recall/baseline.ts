import Database from "better-sqlite3";
import type { Source } from "./data.js";

const segmenter = new Intl.Segmenter("und", { granularity: "word" });

/** Puts spaces between the words of scripts that have none. */
export const segmented = (text: string): string =>
  Array.from(segmenter.segment(text), (each) => each.segment).join(" ");

/** For a system that knows no authors. */
export const withAuthor = ({ author, content }: Source): string => (author ? `${author}: ${content}` : content);

/** Plain FTS5 in this process: `porter unicode61`, and the question's words joined by OR. */
export class Fts5 {
  private readonly db = new Database(":memory:").exec(
    "CREATE VIRTUAL TABLE items USING fts5(id UNINDEXED, content, tokenize = 'porter unicode61')",
  );

  constructor(private readonly divide = (text: string): string => text) {}

  add(sources: readonly Source[]): this {
    const insert = this.db.prepare("INSERT INTO items VALUES (?, ?)");
    this.db.transaction(() => {
      for (const source of sources) insert.run(source.source_id, this.divide(withAuthor(source)));
    })();
    return this;
  }

  search(query: string): string[] {
    const words = (this.divide(query).match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).map((word) => `"${word}"`);
    const ranked = this.db.prepare("SELECT id FROM items WHERE items MATCH ? ORDER BY rank LIMIT 10").pluck();
    return words.length > 0 ? (ranked.all(words.join(" OR ")) as string[]) : [];
  }
}
