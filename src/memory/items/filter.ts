// LangGraph's filter over the fields of a stored value.
import { isDeepStrictEqual } from "node:util";
import { CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { unknownName } from "../../system/validate.js";

type Test = (value: unknown) => boolean;

const MAX_DEPTH = 64;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new CortexError("validation", `a value or filter nests at most ${MAX_DEPTH} levels`);
}

/** Numbers compare with numbers and text with text; anything else is in no order. */
function ordered(holds: (value: number | string, bound: number | string) => boolean): (bound: unknown) => Test {
  return (bound) => {
    if (typeof bound !== "number" && typeof bound !== "string")
      throw new CortexError("validation", "filter: a bound must be a number or text");
    return (value) => typeof value === typeof bound && holds(value as typeof bound, bound);
  };
}

function among(options: unknown): Test {
  if (!Array.isArray(options)) throw new CortexError("validation", "filter: $in and $nin take a list");
  return (value) => options.some((option) => isDeepStrictEqual(value, option));
}

function not(test: Test): Test {
  return (value) => !test(value);
}

const OPERATORS: Record<string, (operand: unknown) => Test> = {
  $eq: (operand) => among([operand]),
  $ne: (operand) => not(among([operand])),
  $in: among,
  $nin: (operand) => not(among(operand)),
  $gt: ordered((value, bound) => value > bound),
  $gte: ordered((value, bound) => value >= bound),
  $lt: ordered((value, bound) => value < bound),
  $lte: ordered((value, bound) => value <= bound),
};

/** An object matches by the fields that it names, at any depth. A field that is absent counts as null. */
export function compileFilter(filter: unknown, depth = 0): Test {
  checkDepth(depth);
  if (!isRecord(filter)) return among([filter]);
  const tests = Object.entries(filter).map(([name, operand]): Test => {
    if (name.startsWith("$")) {
      const operator = OPERATORS[name];
      if (!operator) throw new CortexError("validation", unknownName("filter operator", name, Object.keys(OPERATORS)));
      return operator(operand);
    }
    const test = compileFilter(operand, depth + 1);
    return (value) => isRecord(value) && test(Object.hasOwn(value, name) ? value[name] : null);
  });
  return (value) => tests.every((test) => test(value));
}
