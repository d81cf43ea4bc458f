/** Keeps the `size` documents with the highest positive scores out of those offered; of equals, the later. */
export class Best {
  /** An offer below this cannot get in. */
  floor = Number.MIN_VALUE;
  private kept: { doc: number; score: number }[] = [];

  constructor(private readonly size: number) {}

  offer(doc: number, score: number): void {
    if (score < this.floor) return;
    this.kept.push({ doc, score });
    if (this.kept.length < 2 * this.size) return;
    this.trim();
    this.floor = this.kept.at(-1)?.score as number;
  }

  /** Best first. */
  docs(): number[] {
    this.trim();
    return this.kept.map(({ doc }) => doc);
  }

  private trim(): void {
    this.kept = this.kept.sort((a, b) => b.score - a.score || b.doc - a.doc).slice(0, this.size);
  }
}
