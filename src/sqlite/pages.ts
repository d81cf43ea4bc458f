// Reads a SQLite file without SQLite, which gives up at the first bad page. The format is that of
// https://www.sqlite.org/fileformat2.html. Closing a file drops the process's locks on it, so no connection may be open.
import { isUtf8 } from "node:buffer";
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;
const USUAL_PAGE_BYTES = 4096;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const [INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF] = [2, 5, 10, 13];
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8];

export type Value = null | number | string | Buffer;

/** A row of a table, or an entry of an index. `values` is missing if they cannot be read whole. */
export interface Cell {
  id: number;
  values?: Value[];
}

/** The pages of one b-tree that hold its cells. */
export interface Tree {
  pages: number[];
  whole: boolean;
}

function varint(bytes: Buffer, start: number): [value: number, next: number] {
  let value = 0;
  for (let at = start; ; at++) {
    const byte = bytes.readUInt8(at);
    if (at === start + 8) return [value * 256 + byte, at + 1];
    value = value * 128 + (byte & 127);
    if (byte < 128) return [value, at + 1];
  }
}

function valueAt(record: Buffer, type: number, at: number): [value: Value, next: number] {
  if (type === 0) return [null, at];
  if (type === 6) return [Number(record.readBigInt64BE(at)), at + 8];
  if (type < 6) return [record.readIntBE(at, INTEGER_BYTES[type] as number), at + (INTEGER_BYTES[type] as number)];
  if (type === 7) return [record.readDoubleBE(at), at + 8];
  if (type < 10) return [type - 8, at];
  if (type < 12) throw new RangeError("a reserved type");
  const next = at + Math.floor((type - 12) / 2);
  const bytes = record.subarray(at, next);
  if (type % 2 === 0) return [bytes, next];
  if (!isUtf8(bytes)) throw new RangeError("not text");
  return [bytes.toString(), next];
}

function valuesOf(record: Buffer): Value[] {
  const [headerBytes, first] = varint(record, 0);
  const values: Value[] = [];
  let at = headerBytes;
  for (let typeAt = first; typeAt < headerBytes; ) {
    const [type, nextType] = varint(record, typeAt);
    const [value, next] = valueAt(record, type, at);
    values.push(value);
    [typeAt, at] = [nextType, next];
  }
  if (at !== record.length) throw new RangeError("the values do not fill the record");
  return values;
}

/** A database with the commits of its log laid over it. A file that is not there has no pages. */
export class Pages {
  readonly count: number;
  /** `user_version`, if the header can be read. */
  readonly version?: number;
  private readonly size: number = USUAL_PAGE_BYTES;
  private readonly descriptor?: number;
  private readonly logged = new Map<number, Buffer>();

  constructor(file: string) {
    if (existsSync(file)) this.descriptor = openSync(file, "r");
    const start = this.page(1);
    if (start.toString("latin1", 0, MAGIC.length) === MAGIC && start.readUInt16BE(16) >= 512) {
      this.size = start.readUInt16BE(16);
    }
    const inFile = this.descriptor === undefined ? 0 : Math.ceil(fstatSync(this.descriptor).size / this.size);
    this.count = (existsSync(`${file}-wal`) && this.takeLog(readFileSync(`${file}-wal`))) || inFile;
    if (this.page(1).toString("latin1", 0, MAGIC.length) === MAGIC) this.version = this.page(1).readUInt32BE(60);
  }

  /** Returns the number of pages after the last commit, or 0. */
  private takeLog(log: Buffer): number {
    const salt = log.subarray(16, 24);
    const frameBytes = FRAME_HEADER_BYTES + this.size;
    let count = 0;
    let pending: [number, Buffer][] = [];
    for (let at = WAL_HEADER_BYTES; at + frameBytes <= log.length; at += frameBytes) {
      if (!salt.equals(log.subarray(at + 8, at + 16))) break;
      pending.push([log.readUInt32BE(at), log.subarray(at + FRAME_HEADER_BYTES, at + frameBytes)]);
      if (log.readUInt32BE(at + 4) === 0) continue;
      count = log.readUInt32BE(at + 4);
      for (const [number, page] of pending) this.logged.set(number, page);
      pending = [];
    }
    return count;
  }

  /** Pages count from 1. What is missing reads as zeros. */
  page(number: number): Buffer {
    const logged = this.logged.get(number);
    if (logged) return logged;
    const page = Buffer.alloc(this.size);
    if (this.descriptor !== undefined && number > 0)
      readSync(this.descriptor, page, { position: (number - 1) * this.size });
    return page;
  }

  /** The whole database as one without a log, for SQLite to open in memory. */
  image(): Buffer {
    const image = Buffer.alloc(this.count * this.size);
    for (let number = 1; number <= this.count; number++) this.page(number).copy(image, (number - 1) * this.size);
    return image.length > 0 ? image.fill(1, 18, 20) : image;
  }

  private node(number: number): { page: Buffer; type: number; offsets: number[]; last: number } | undefined {
    const page = this.page(number);
    const start = number === 1 ? HEADER_BYTES : 0;
    const type = page.readUInt8(start);
    if (![INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF].includes(type)) return undefined;
    const list = start + (type < INDEX_LEAF ? 12 : 8);
    const length = page.readUInt16BE(start + 3);
    if (list + 2 * length > this.size) return undefined;
    const offsets = Array.from({ length }, (_, index) => page.readUInt16BE(list + 2 * index));
    return { page, type, offsets, last: page.readUInt32BE(start + 8) };
  }

  /** Follows a b-tree as far as it can be read. Its pages are added to `seen`, and none in there is entered. */
  tree(root: number, kind: "table" | "index", seen: Set<number>): Tree {
    const [branch, leaf] = kind === "table" ? [TABLE_BRANCH, TABLE_LEAF] : [INDEX_BRANCH, INDEX_LEAF];
    const tree: Tree = { pages: [], whole: true };
    for (const due = [root]; due.length > 0; ) {
      const number = due.pop() as number;
      const node = seen.has(number) ? undefined : this.node(number);
      if (!node || (node.type !== branch && node.type !== leaf)) {
        tree.whole = false;
        continue;
      }
      seen.add(number);
      if (node.type !== TABLE_BRANCH) tree.pages.push(number);
      if (node.type === leaf) continue;
      const children = node.offsets.map((at) => (at + 4 <= this.size ? node.page.readUInt32BE(at) : 0));
      due.push(node.last, ...children.reverse());
    }
    return tree;
  }

  /** The pages of rows that no tree leads to any more. Free pages are left out, since their rows were deleted. */
  strays(seen: ReadonlySet<number>): number[] {
    const free = new Set<number>();
    let trunk = this.version === undefined ? 0 : this.page(1).readUInt32BE(32);
    while (trunk > 0 && !free.has(trunk)) {
      const page = this.page(trunk);
      free.add(trunk);
      const length = Math.min(page.readUInt32BE(4), this.size / 4 - 2);
      for (let index = 0; index < length; index++) free.add(page.readUInt32BE(8 + 4 * index));
      trunk = page.readUInt32BE(0);
    }
    const all = Array.from({ length: this.count }, (_, index) => index + 1);
    return all.filter((number) => !seen.has(number) && !free.has(number) && this.node(number)?.type === TABLE_LEAF);
  }

  /** The cells of a page from `tree` or `strays`. An index's entry ends in the id of its row. */
  *cells(number: number): Generator<Cell> {
    const { page, type, offsets } = this.node(number) ?? { offsets: [] };
    for (const offset of offsets) {
      const cell: Cell = { id: 0 };
      try {
        let [bytes, at] = varint(page as Buffer, type === INDEX_BRANCH ? offset + 4 : offset);
        if (type === TABLE_LEAF) [cell.id, at] = varint(page as Buffer, at);
        cell.values = valuesOf(this.record(page as Buffer, at, bytes, type === TABLE_LEAF));
        if (type !== TABLE_LEAF) cell.id = Number(cell.values.at(-1));
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
      }
      yield cell;
    }
  }

  /** A long record starts in its page and goes on in a chain of others. */
  private record(page: Buffer, at: number, bytes: number, isRow: boolean): Buffer {
    const { size } = this;
    const most = isRow ? size - 35 : Math.floor(((size - 12) * 64) / 255) - 23;
    if (bytes <= most) return page.subarray(at, at + bytes);
    if (bytes > this.count * size) throw new RangeError("a record longer than the file");
    const least = Math.floor(((size - 12) * 32) / 255) - 23;
    const filling = least + ((bytes - least) % (size - 4));
    const local = filling <= most ? filling : least;
    const parts = [page.subarray(at, at + local)];
    for (let [left, next] = [bytes - local, page.readUInt32BE(at + local)]; left > 0; left -= size - 4) {
      if (next === 0) throw new RangeError("the chain ends early");
      const part = this.page(next);
      parts.push(part.subarray(4, 4 + left));
      next = part.readUInt32BE(0);
    }
    return Buffer.concat(parts);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }
}
