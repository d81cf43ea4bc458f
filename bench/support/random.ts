const MODULUS = 2_147_483_647;

/** The same numbers in every run, by Park and Miller's generator. */
export function seeded(first: number): { fraction(): number; below(limit: number): number } {
  let seed = first;
  const next = (): number => {
    seed = (seed * 48_271) % MODULUS;
    return seed;
  };
  return { fraction: () => next() / MODULUS, below: (limit) => next() % limit };
}
