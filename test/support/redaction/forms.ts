// Forms in which people type secrets, and harmless look-alikes. The values are made up at run time, so that no scanner
// takes these files for a leak.
import { readFileSync } from "node:fs";

export function readForms(name: string): { secrets: string[]; harmless: string[] } {
  return JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), "utf8"));
}

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const ALPHANUMERIC = `${LOWER}${LOWER.toUpperCase()}0123456789`;
const WORDS = "maple orbit velvet canyon pickle harbor tundra walnut ember quartz".split(" ");

/** The form with a made-up value for each placeholder, and those values. One seed gives one result. */
export function fill(form: string, seed: number): { text: string; values: string[] } {
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const run = (from: string, length: number): string => Array.from({ length }, () => from[below(from.length)]).join("");
  const word = (): string => WORDS[below(WORDS.length)] as string;
  const makers: Record<string, () => string> = {
    PASSWORD: () => `${run(ALPHANUMERIC, 4)}-${run(ALPHANUMERIC, 3)}${below(10)}-${run(ALPHANUMERIC, 2)}`,
    HUMAN: () => `${word().replace(/^./, (first) => first.toUpperCase())}${1990 + below(40)}${run("!#", 1)}`,
    SHORT: () => run(ALPHANUMERIC, 16),
    LONG: () => run(ALPHANUMERIC, 40),
    HEX: () => run("0123456789abcdef", 32),
    LETTERS: () => run(LOWER, 15),
    WORDS: () => [word(), word(), word(), word()].join(" "),
  };
  const values: string[] = [];
  const text = form.replace(/\{([A-Z]+)\}/g, (whole, name: string) => {
    const value = makers[name]?.();
    if (value) values.push(value);
    return value ?? whole;
  });
  return { text, values };
}

/** Whether any six characters in a row of one of the values are still there. */
export const leaks = (redacted: string, values: readonly string[]): boolean =>
  values.some((value) => [...value.slice(5)].some((_, at) => redacted.includes(value.slice(at, at + 6))));
