// The stored form of an inverted index. A block holds terms in rising order, each as:
//   term (int32 LE), number of documents, length in bytes, then for each document:
//   (gap since the previous one) * 2 + (1 if a count follows), and the count when it is above 1.
// Numbers other than the term are varints. A document is a position in its segment.

/** Small enough that two fit a database page, and a look-up reads little that it does not need. */
const BLOCK_BYTES = 1900;

/** Documents in rising order, each followed by the number of times that the term occurs in it. */
export type Postings = number[];

export interface Blocks {
  /** The first term of each block. */
  directory: number[];
  blocks: Buffer[];
}

function putVarint(buffer: Buffer, start: number, value: number): number {
  let at = start;
  let rest = value;
  for (; rest > 127; rest >>>= 7) buffer[at++] = (rest & 127) | 128;
  buffer[at] = rest;
  return at + 1;
}

export class BlockWriter {
  private readonly written: Blocks = { directory: [], blocks: [] };
  private block = Buffer.allocUnsafe(2 * BLOCK_BYTES);
  private list = Buffer.allocUnsafe(BLOCK_BYTES);
  private used = 0;

  /** Terms must arrive in rising order. */
  add(term: number, postings: Postings): void {
    if (this.list.length < postings.length * 5) this.list = Buffer.allocUnsafe(postings.length * 10);
    const { list } = this;
    let length = 0;
    for (let index = 0, previous = 0; index < postings.length; index += 2) {
      const doc = postings[index] as number;
      const count = postings[index + 1] as number;
      length = putVarint(list, length, (doc - previous) * 2 + (count > 1 ? 1 : 0));
      if (count > 1) length = putVarint(list, length, count);
      previous = doc;
    }
    if (this.used + length > BLOCK_BYTES) this.flush();
    if (this.block.length < length + BLOCK_BYTES) this.block = Buffer.allocUnsafe(2 * (length + BLOCK_BYTES));
    const { block } = this;
    if (this.used === 0) this.written.directory.push(term);
    const start = putVarint(block, putVarint(block, block.writeInt32LE(term, this.used), postings.length / 2), length);
    for (let index = 0; index < length; index++) block[start + index] = list[index] as number;
    this.used = start + length;
  }

  finish(): Blocks {
    this.flush();
    return this.written;
  }

  private flush(): void {
    if (this.used > 0) this.written.blocks.push(Buffer.from(this.block.subarray(0, this.used)));
    this.used = 0;
  }
}

/** Walks the terms of consecutive blocks. */
export class TermCursor {
  /** `Infinity` after the last one. */
  term = 0;
  docCount = 0;
  private blockIndex = 0;
  private block: Buffer | undefined;
  private at = 0;
  private end = 0;

  constructor(private readonly blocks: readonly Buffer[]) {
    this.block = blocks[0];
    this.next();
  }

  next(): void {
    this.at = this.end;
    if (this.at === this.block?.length) {
      this.block = this.blocks[++this.blockIndex];
      this.at = 0;
    }
    if (!this.block) {
      this.term = Number.POSITIVE_INFINITY;
      return;
    }
    this.term = this.block.readInt32LE(this.at);
    this.at += 4;
    this.docCount = this.varint();
    const length = this.varint();
    this.end = this.at + length;
  }

  /** Moves on to `term`, and says whether it is there. */
  seek(term: number): boolean {
    while (this.term < term) this.next();
    return this.term === term;
  }

  /** Reads the current term's documents. It can do so only once. */
  read(visit: (doc: number, count: number) => void): void {
    for (let doc = 0; this.at < this.end; ) {
      const code = this.varint();
      doc += code >>> 1;
      visit(doc, code & 1 ? this.varint() : 1);
    }
  }

  private varint(): number {
    const block = this.block as Buffer;
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = block[this.at++] as number;
      value |= (byte & 127) << shift;
      if (!(byte & 128)) return value;
    }
  }
}

/** The last position in the rising `values` that holds `value` or less; -1 when there is none. */
export function floorIndex(values: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((values[middle] as number) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
