// Stored anchors hold a hash of what `withoutOwnNames` returns, so its result must never change.

const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** A string, a member's name, or a name that stands alone. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|(?<!\.)\.[\p{L}\p{N}_$]+|[\p{L}\p{N}_$]+/gu;
const DECLARATION =
  /(?:^|[(;] ?|\b(?:export|default|async|pub|public|private|protected|static|abstract|local) )(?:function\*?|def|fn|func|fun|class|struct|enum|interface|trait|type|const|let mut|let|var|val) ([\p{L}_$][\p{L}\p{N}_$]*)(?: ?\(([^()]*)\))?/gmu;

/** Blanks every name. Lines that differ only by a rename are equal in this form. */
export const skeletonOf = (line: string): string => line.replace(NAME, "_");

/**
 * The lines with a number in place of each name that they declare themselves, parameters included; `undefined` when
 * they declare none. Every other name stays: calling `max` where `min` was called is a change, not a rename.
 */
export function withoutOwnNames(lines: readonly string[]): string | undefined {
  const text = lines.join("\n");
  const own = new Map<string, string>();
  for (const [, declared, parameters = ""] of text.matchAll(DECLARATION)) {
    for (const name of [declared, ...parameters.split(",").map((parameter) => parameter.match(NAME)?.[0])]) {
      if (name && !own.has(name)) own.set(name, `\0${own.size}`);
    }
  }
  return own.size > 0 ? text.replace(TOKEN, (token) => own.get(token) ?? token) : undefined;
}
