// The names that lines of code define, found by their shape alone, so that it works on a fragment in any usual language.

const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|sealed|open|data|override|async|unsafe|suspend|inline|extern|virtual|const(?= fn| enum)) +)`;
const NAME = String.raw`([\p{L}_$][\p{L}\p{N}_$]*)`;

const DEFINITIONS = [
  // By a keyword. What follows the name tells it from a sentence that starts with "class" or "type".
  String.raw`\s*${MODIFIERS}*(?:def|defp|defmodule|class|function\*?|fn|fun|func(?: \([^)]*\))?|interface|struct|enum|trait|impl(?:<[^>]*>)?(?: \S+ for)?|type|module|namespace|record|object) +(?:self\.)?${NAME}(?:\s*(?:[(<{:=[]|$)| (?:extends|implements|struct|interface|do)\b)`,
  // A constant of a file, or a function in a variable.
  `(?:export )?(?:const|let|var) +${NAME} *[:=]`,
  String.raw`\s+(?:const|let) +${NAME} *= *(?:async *)?(?:function\b|\([^()]*\)[^=()]*=>)`,
  // A function of C or Java, with its type in front, or a method of JavaScript.
  String.raw`\s*(?!(?:if|else|for|while|switch|catch|return|new|throw|await|do|try|with|using|match|go|defer|func|function|synchronized)\b)(?:[\w:<>,[\]?]+[ *&]+){0,6}(?:\w+::)?${NAME}\([^;"'=()]*\)(?:: [^;={]+| throws [\w., ]+| const)? *\{\s*$`,
].map((source) => new RegExp(`^${source}`, "u"));

const MAX_LINE = 240;
/** Files in which a line that looks like a definition is an example or a sentence. */
const NOT_CODE = /\.(?:md|mdx|rst|txt|adoc|json|jsonl|ya?ml|toml|lock|csv|diff|patch|log)$/i;

export const isCode = (path: string): boolean => !NOT_CODE.test(path);

export function symbolOf(line: string): string | undefined {
  if (line.length > MAX_LINE) return undefined;
  for (const definition of DEFINITIONS) {
    const name = definition.exec(line)?.[1];
    if (name) return name;
  }
  return undefined;
}

/** The definitions that hold the line at `index`, outermost first, as far as indentation shows. */
export function enclosingSymbols(lines: readonly string[], index: number, line = lines[index] ?? ""): string[] {
  const symbols: string[] = [];
  let depth = line.search(/\S/);
  for (let at = index - 1; at >= 0 && depth > 0; at--) {
    const above = lines[at] ?? "";
    const indent = above.search(/\S/);
    // A comment may start anywhere, and a bracket on a line of its own belongs to the signature above it.
    if (indent < 0 || indent >= depth || /^\s*(?:[#){*]|\/[/*])/.test(above)) continue;
    depth = indent;
    const symbol = symbolOf(above);
    if (symbol) symbols.unshift(symbol);
  }
  return symbols;
}
