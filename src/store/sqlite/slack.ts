// `secure_delete` zeroes a row where it is deleted. But when SQLite moves rows between pages, it can leave old copies
// in the unused middle of a page, and no statement short of VACUUM clears those. So they are zeroed in the file itself.
// The format is that of https://www.sqlite.org/fileformat2.html#b_tree_pages.
import { fdatasyncSync, openSync, readSync, statSync, writeSync } from "node:fs";

const PAGES_PER_READ = 64;
/** This page holds nothing, and where locks are mandatory it cannot be read. */
const LOCK_PAGE_AT = 2 ** 30;
const FILE_HEADER_BYTES = 100;
/** The length of a b-tree page's header, by its first byte. */
const HEADER_BYTES: Record<number, number | undefined> = { 2: 12, 5: 12, 10: 8, 13: 8 };
/** Any other page begins with a page number or with zeros, and below this number its first byte is 0 or 1. */
export const MAX_PAGES = 2 ** 25 - 1;

/** Never closed, since closing a file drops every lock that this process's connections hold on it. */
const descriptors = new Map<string, number>();

function descriptorOf(file: string): number {
  const { dev, ino } = statSync(file);
  const descriptor = descriptors.get(`${dev} ${ino}`) ?? openSync(file, "r+");
  descriptors.set(`${dev} ${ino}`, descriptor);
  return descriptor;
}

/**
 * Zeroes the space between each page's list of cells and its cells, which SQLite never reads. The caller holds the
 * write lock, the log is empty, and the file has no `auto_vacuum` and at most `MAX_PAGES`.
 */
export function zeroSlack(file: string, pageBytes: number): void {
  const descriptor = descriptorOf(file);
  const chunk = Buffer.allocUnsafe(PAGES_PER_READ * pageBytes);
  const zeros = Buffer.alloc(pageBytes);
  for (let position = 0, length = chunk.length; length === chunk.length; position += length) {
    if (position === LOCK_PAGE_AT) position += pageBytes;
    length = readSync(descriptor, chunk, 0, chunk.length, position);
    for (let page = 0; page + pageBytes <= length; page += pageBytes) {
      const header = position + page === 0 ? FILE_HEADER_BYTES : page;
      const headerBytes = HEADER_BYTES[chunk[header] as number];
      if (headerBytes === undefined) continue;
      const from = header + headerBytes + 2 * chunk.readUInt16BE(header + 3);
      const to = page + (chunk.readUInt16BE(header + 5) || 65536);
      if (from >= to || to > page + pageBytes || chunk.compare(zeros, 0, to - from, from, to) === 0) continue;
      // In a damaged page the header may be wrong, and a repair can still read the cells.
      let firstCell = pageBytes;
      for (let at = header + headerBytes; at < from; at += 2) firstCell = Math.min(firstCell, chunk.readUInt16BE(at));
      if (page + firstCell >= to) writeSync(descriptor, zeros, 0, to - from, position + from);
    }
  }
  fdatasyncSync(descriptor);
}
