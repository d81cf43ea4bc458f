import Database from "better-sqlite3";
import type { Source } from "./data.js";

/** Plain FTS5 in this process: `porter unicode61`, and the question's words joined by OR. */
export class Fts5 {
  private readonly db = new Database(":memory:").exec(
    "CREATE VIRTUAL TABLE items USING fts5(id UNINDEXED, content, tokenize = 'porter unicode61')",
  );

  add(sources: readonly Source[]): this {
    const insert = this.db.prepare("INSERT INTO items VALUES (?, ?)");
    this.db.transaction(() => {
      for (const { source_id, content } of sources) insert.run(source_id, content);
    })();
    return this;
  }

  search(query: string): string[] {
    const words = (query.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).map((word) => `"${word}"`);
    const ranked = this.db.prepare("SELECT id FROM items WHERE items MATCH ? ORDER BY rank LIMIT 10").pluck();
    return words.length > 0 ? (ranked.all(words.join(" OR ")) as string[]) : [];
  }
}
