import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { LRUCache } from "lru-cache";
import type { Matcher } from "./glob.js";

const LIMIT_MS = 250;

/**
 * A user's regular expression, in JavaScript's syntax, for short texts that recur, such as tools' names. It runs on
 * V8's linear-time engine. That engine has no lookahead or back references, so such an expression runs under a time
 * limit instead, and a text on which it runs out does not match. Throws on a syntax error.
 */
export function regexMatcher(source: string): Matcher {
  const regex = new RegExp(source);
  setFlagsFromString("--enable-experimental-regexp-engine");
  try {
    const linear = new RegExp(source, "l");
    return (text) => linear.test(text);
  } catch {
    return timedMatcher(regex);
  }
}

function timedMatcher(regex: RegExp): Matcher {
  const answers = new LRUCache<string, boolean>({
    max: 1000,
    memoMethod(text) {
      try {
        return runInNewContext("regex.test(text)", { regex, text }, { timeout: LIMIT_MS }) === true;
      } catch {
        return false;
      }
    },
  });
  return (text) => answers.memo(text);
}
