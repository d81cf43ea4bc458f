// Users' globs. A match never backtracks: each part of the glob is tried once, from every place in the text that the
// parts before it can reach. So the time is at most the text's length times the glob's.

export type Matcher = (text: string) => boolean;

/** From the places in the text where a part may start, in rising order, to those where it may end. */
type Part = (text: string, starts: number[]) => number[];

const literal =
  (wanted: string): Part =>
  (text, starts) =>
    starts.filter((at) => text.startsWith(wanted, at)).map((at) => at + wanted.length);

const oneOf =
  (fits: (character: string) => boolean): Part =>
  (text, starts) =>
    starts.filter((at) => at < text.length && fits(text.charAt(at))).map((at) => at + 1);

/** Any run of characters that does not hold `barrier`. */
const run =
  (barrier?: string): Part =>
  (text, starts) => {
    const ends: number[] = [];
    for (let at of starts) {
      if (at <= (ends.at(-1) ?? -1)) continue;
      ends.push(at);
      while (at < text.length && text[at] !== barrier) ends.push(++at);
    }
    return ends;
  };

const sequence =
  (parts: readonly Part[]): Part =>
  (text, starts) =>
    parts.reduce((places, part) => (places.length > 0 ? part(text, places) : places), starts);

const either =
  (...options: Part[]): Part =>
  (text, starts) =>
    [...new Set(options.flatMap((option) => option(text, starts)))].sort((a, b) => a - b);

const whole =
  (part: Part): Matcher =>
  (text) =>
    part(text, [0]).at(-1) === text.length;

const NOTHING = sequence([]);
const FOLDERS = either(NOTHING, sequence([run(), literal("/")]));
const BELOW = either(NOTHING, sequence([literal("/"), run()]));

/** `**` as a whole name; a class; a range of numbers; plain text; any other character, which may be escaped. */
const PIECE =
  /(?<=^|[/{,])\*\*\/|\/\*\*(?=$|[},])|\*+|\[[^[\]/]{1,64}\]|\{\d{1,9}\.\.\d{1,9}\}|[^*?[{},/\\]+|\\?[\s\S]/g;
/** What web frameworks name a route's folder or file: `[id]`, `[...slug]`, `[[lang]]`, `[id].tsx`. */
const ROUTE_NAME = /(?<=^|\/)\[{1,2}(?![!^]|\w-\w\])[^[\]/*?]{1,64}\]{1,2}(?=$|[/.])/g;
const MAX_GROUP_DEPTH = 32;
const MAX_RANGE = 100;

export const escapedGlob = (text: string): string => text.replace(/[*?[\]{},\\]/g, "\\$&");

function characterClass(piece: string, barrier?: string): Part {
  const negated = /^\[[!^]/.test(piece);
  const ranges = [...piece.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gs)];
  const listed = (character: string): boolean =>
    ranges.some(([, first = "", last = first]) => first <= character && character <= last);
  return either(
    literal(piece),
    oneOf((character) => character !== barrier && listed(character) !== negated),
  );
}

function numberRange(piece: string): Part {
  const [first = "", last = ""] = piece.slice(1, -1).split("..");
  const length = Math.min(MAX_RANGE, Number(last) - Number(first) + 1);
  return either(...Array.from({ length }, (_, at) => literal(String(Number(first) + at).padStart(first.length, "0"))));
}

function partOf(piece: string, barrier?: string): Part {
  if (piece === "**/") return FOLDERS;
  if (piece === "/**") return BELOW;
  if (piece.startsWith("*")) return run(barrier);
  if (piece === "?") return oneOf((character) => character !== barrier);
  if (piece.length === 1) return literal(piece);
  if (piece.startsWith("[")) return characterClass(piece, barrier);
  if (piece.startsWith("{")) return numberRange(piece);
  return literal(piece.startsWith("\\") ? piece.slice(1) : piece);
}

function compile(glob: string, barrier?: string): Matcher {
  /** The brace lists that are open, each with its options so far. The first entry is the glob itself. */
  const open: Part[][][] = [[[]]];
  const add = (part: Part): unknown => open.at(-1)?.at(-1)?.push(part);
  const closeAsText = (closer: string): void => {
    const options = open.pop() ?? [];
    add(sequence([...options.flatMap((parts, at) => [literal(at === 0 ? "{" : ","), ...parts]), literal(closer)]));
  };
  for (const [piece] of glob.matchAll(PIECE)) {
    if (piece === "{" && open.length < MAX_GROUP_DEPTH) open.push([[]]);
    else if (piece === "," && open.length > 1) open.at(-1)?.push([]);
    else if (piece !== "}" || open.length === 1) add(partOf(piece, barrier));
    else if (open.at(-1)?.length === 1) closeAsText("}");
    else add(either(...(open.pop() ?? []).map(sequence)));
  }
  while (open.length > 1) closeAsText("");
  return whole(sequence(open.flat(2)));
}

/**
 * For paths with forward slashes: `*`, `?`, `[a-z]` and `{a,b}` within a name, and `**` for any folders. Names that
 * start with a dot match like others. Parentheses are text, and so are the brackets of a name such as `[id]`.
 */
export function globMatcher(glob: string): Matcher {
  if (glob === "**") return () => true;
  const escaped = glob.replace(ROUTE_NAME, escapedGlob).replace(/(^|\/)\*\*(?:\/\*\*)+(?=$|\/)/g, "$1**");
  return compile(escaped, "/");
}

/** For a word of a command. As `globMatcher`, but a slash is a character like any other. */
export const wordMatcher = (glob: string): Matcher => compile(glob);

/** Only `*` is special, and stands for any text. */
export const wildcardMatcher = (pattern: string): Matcher =>
  whole(sequence(pattern.split("*").flatMap((text, at) => (at === 0 ? [literal(text)] : [run(), literal(text)]))));
