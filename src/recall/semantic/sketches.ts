import { type VectorSet, vectorsAfter } from "../../store/search-vectors.js";
import type { Db } from "../../store/store.js";
import { Best } from "../best.js";
import type { IndexView } from "../index/view.js";
import { vectorOf } from "./embedder.js";

const PAGE = 2000;

function writeSigns(vector: Int8Array, into: Int32Array, start: number): void {
  for (let index = 0; index < vector.length; index++) {
    (into[start + (index >>> 5)] as number) |= ((vector[index] as number) >>> 31) << (index & 31);
  }
}

/**
 * The signs of a scope's vectors, one bit a dimension: small enough to keep and quick to scan. They only suggest
 * documents. The caller checks which still exist, and compares the full vectors.
 */
export class Sketches {
  private owner = "";
  private entries: number[] = [];
  private signs = new Int32Array(0);
  private width = 0;

  /** Reads what was embedded since the last call, up to `maxRows`. */
  async catchUp(db: Db, set: VectorSet, view: IndexView, dimensions: number, maxRows: number): Promise<void> {
    const owner = `${set.scopeKey} ${dimensions} ${set.model}`;
    const mostlyRemoved = this.entries.length > 1.5 * view.size + PAGE;
    if (owner !== this.owner || mostlyRemoved) {
      Object.assign(this, { owner, entries: [], signs: new Int32Array(0), width: Math.ceil(dimensions / 32) });
    }
    const { entries, width } = this;
    for (let read = 0; read < maxRows && (entries.at(-1) ?? 0) < (view.entries.at(-1) ?? 0); read += PAGE) {
      const rows = await vectorsAfter(db, set, entries.at(-1) ?? 0, PAGE);
      // While this read was awaited, another search may have reset the sketches or added the same rows.
      if (entries !== this.entries) return;
      if (this.signs.length < (entries.length + rows.length) * width) {
        const grown = new Int32Array(Math.ceil(1.25 * Math.max(view.size, entries.length + rows.length)) * width);
        grown.set(this.signs);
        this.signs = grown;
      }
      for (const { entry_id, vector } of rows) {
        if (entry_id <= (entries.at(-1) ?? 0)) continue;
        writeSigns(vectorOf(vector).subarray(0, dimensions), this.signs, entries.length * width);
        entries.push(entry_id);
      }
      if (rows.length < PAGE) return;
    }
  }

  /** The `count` admitted documents whose signs agree most with those of `vector`. */
  nearest(vector: Int8Array, view: IndexView, admits: (doc: number) => boolean, count: number): number[] {
    const { entries, signs, width } = this;
    const wanted = new Int32Array(width);
    writeSigns(vector, wanted, 0);
    const best = new Best(count);
    for (let row = entries.length - 1; row >= 0; row--) {
      let agreeing = 32 * width;
      for (let word = 0; word < width; word++) {
        let bits = (signs[row * width + word] as number) ^ (wanted[word] as number);
        bits -= (bits >>> 1) & 0x55555555;
        bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
        agreeing -= Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
      }
      if (agreeing < best.floor) continue;
      const doc = view.docOf(entries[row] as number);
      if (doc >= 0 && admits(doc)) best.offer(doc, agreeing);
    }
    return best.docs();
  }
}
