/** Turns text into vectors. It never runs on the thread that serves requests. */
export interface Embedder {
  /** Names the vector space. Vectors of different models are never compared. */
  readonly model: string;
  readonly englishOnly: boolean;
  /** The cosine from which two texts are about the same thing. */
  readonly related: number;
  /** How many items to embed at a time. */
  readonly batchSize: number;
  /** An `urgent` call does not wait behind the others. */
  embed(texts: readonly string[], urgent: boolean): Promise<ArrayLike<number>[]>;
  close(): void;
}

/** An item is embedded by its start: small models read no further. */
export const MAX_EMBEDDED_CHARACTERS = 1200;

/** One byte a dimension. Only the direction is kept, which is all that a cosine needs. */
export function quantise(vector: ArrayLike<number>): Int8Array {
  const values = Array.from(vector);
  const scale = 127 / (Math.max(...values.map(Math.abs)) || 1);
  return Int8Array.from(values, (value) => Math.round(value * scale));
}

export const vectorOf = (bytes: Buffer): Int8Array => new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);

export function cosine(a: Int8Array, b: Int8Array): number {
  if (a.length !== b.length) return 0;
  let product = 0;
  let aSquared = 0;
  let bSquared = 0;
  for (let index = 0; index < a.length; index++) {
    const x = a[index] as number;
    const y = b[index] as number;
    product += x * y;
    aSquared += x * x;
    bSquared += y * y;
  }
  return product / (Math.sqrt(aSquared * bSquared) || 1);
}
