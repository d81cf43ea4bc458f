// PowerShell, rewritten as a Bash script that runs the same commands, so that one parser and one set of rules serve both.
// Conditions and loops are dropped: like `parseShell`, it lists every command, whether or not it would be reached.
import { type Argument, asPosix, resultOf, variable } from "./cmdlets.js";
import type { Word } from "./parse.js";

const MAX_NESTING = 100;
const BLANK = /(?:[^\S\n]+|`\r?\n|<#[\s\S]*?(?:#>|$)|#.*)+/y;
const SEPARATOR = /&&|\|\||[|;\n]/y;
const REDIRECTION = /([*\d]?)(>>?)(&\d)?/y;
const ASSIGNMENT = /(?:\[[\w.[\]]{1,80}\])?(?:\$([\w:]+)|\w+(?= ))[ \t]*\+?=/y;
const CALL = /&(?!&)|\.(?= )/y;
const HERE_STRING = /@(['"])[ \t]*\r?\n([\s\S]*?)(?:\r?\n\1@|$)/y;
const SINGLE_QUOTED = /'((?:[^']+|'')*)'?/y;
const VARIABLE = /\$(?:\{([^}]{1,200})\}|(\w+(?::\w+)?))/y;
const BARE = /[^\s'"`$;|&(){},>]+/y;
const STARTS_VALUE = /^(?:['"$@[(!-]|\d+(?:[\s;)]|$))/;
const KEYWORD = /^(?:if|elseif|else|for|foreach|while|do|until|switch|try|catch|finally|function|filter|param|trap)$/i;

class TooDeep extends Error {}

/** Variables ignore case in PowerShell. Those of the environment are written in capitals, as Bash has them. */
function variableName(written: string): string {
  const name = written.toLowerCase().replace(/^(?:script|global|local):/, "");
  if (name === "env:userprofile") return "HOME";
  return (/^(?:env:|home$|pwd$)/.test(name) ? name.replace("env:", "").toUpperCase() : name).replace(/\W/g, "_");
}

/** Also a plain word, which could be one of Bash's keywords. */
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Cmdlets match wildcards themselves, also in quotes. */
function bashWord({ text, static: isStatic }: Word): string {
  if (text === "" || text.includes("\n")) return quoted(text);
  const pieces = text.replace(/^~(?=\/|$)/, variable("HOME").text).split(/(\$\{\w+\}|[*?])/);
  const isLive = (piece: string): boolean => piece.length === 1 || !isStatic || text.startsWith("~");
  return pieces.map((piece, at) => (at % 2 === 1 && isLive(piece) ? piece : piece && quoted(piece))).join("");
}

interface Command {
  words: Argument[];
  redirections: string[];
  /** It is a value, such as a string, and runs nothing. */
  isValue: boolean;
}

class Translator {
  readonly lines: string[] = [];
  private at = 0;
  private nesting = 0;

  constructor(private readonly source: string) {}

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** Reads statements up to a closing bracket, and returns the value of the last. */
  block(): Argument[] {
    if (++this.nesting > MAX_NESTING) throw new TooDeep();
    let value: Argument[] = [];
    while (this.at < this.source.length) {
      this.take(BLANK);
      if (this.take(/[)}]/y) && this.nesting > 1) break;
      value = this.statement() ?? value;
    }
    this.nesting--;
    return value;
  }

  private statement(): Argument[] | undefined {
    this.take(BLANK);
    this.take(/(?:return|throw)[ \t]/iy);
    const assigned = this.take(ASSIGNMENT)?.[1];
    let line = "";
    let joiner = "";
    let piped: Argument[] = [];
    let value: Argument[] | undefined;
    for (;;) {
      const { words, redirections, isValue } = this.command();
      const separator = this.take(SEPARATOR)?.[0] ?? "";
      // A line may end with its operator.
      if (words.length + redirections.length === 0 && joiner && separator === "\n") continue;
      const continues = /[|&]/.test(separator);
      if (words.length > 0) value = isValue ? words : resultOf(words, piped);
      // Text that is only assigned or passed on stands in the command that uses it.
      const isShown = !isValue || continues || redirections.length > 0;
      const argv = isValue ? [{ text: "echo", static: true }, ...words] : asPosix(words, piped);
      if (isShown && argv.length + redirections.length > 0)
        line += [joiner, ...argv.map(bashWord), ...redirections].join(" ");
      if (!continues) break;
      joiner = line && ` ${separator}`;
      piped = separator === "|" ? (value ?? []) : [];
    }
    if (line) this.lines.push(line.trim());
    for (const word of assigned ? (value ?? []) : [])
      this.lines.push(`${variableName(assigned ?? "")}=${bashWord(word)}`);
    return value;
  }

  private command(): Command {
    this.take(BLANK);
    const isCalled = this.take(CALL) !== null;
    const isValue = !isCalled && STARTS_VALUE.test(this.source.slice(this.at, this.at + 20));
    const [words, redirections]: [Argument[], string[]] = [[], []];
    for (let listed = false; ; ) {
      this.take(BLANK);
      // A single `&` runs the command in the background, or in cmd separates two.
      if (this.at >= this.source.length || /[|;\n)}&]/.test(this.source.charAt(this.at))) break;
      const redirection = this.take(REDIRECTION);
      if (redirection) redirections.push(...this.redirected(redirection));
      else if (this.take(/,\s*/y)) listed = true;
      else if (this.take(/@?\{/y)) {
        this.block();
        if (KEYWORD.test(words[0]?.text ?? "")) break;
      } else {
        for (const word of this.take(/@?\(/y) ? this.block() : [this.word()]) {
          words.push({ ...word, listed: word.listed || listed });
          listed = false;
        }
      }
    }
    const first = words[0]?.text ?? "";
    if (!isCalled && KEYWORD.test(first)) return { words: [], redirections, isValue: false };
    return { words, redirections, isValue: isValue && !/^\[(?:system\.)?io\.\w+\]::/i.test(first) };
  }

  private redirected([, stream, operator, merged]: RegExpExecArray): string[] {
    if (merged) return [];
    this.take(BLANK);
    const [target] = this.take(/\(/y) ? this.block() : [this.word()];
    if (!target?.text) return [];
    const descriptor = stream === "*" || stream === "1" ? "" : stream && "2";
    return [`${descriptor}${operator} ${/^(?:\$\{null\}|nul)$/i.test(target.text) ? "/dev/null" : bashWord(target)}`];
  }

  private word(): Argument {
    const here = this.take(HERE_STRING);
    if (here) return { text: here[2] ?? "", static: true, quoted: true };
    const word = { text: "", static: true, quoted: /['"]/.test(this.source.charAt(this.at)) };
    for (let inQuotes = false; this.at < this.source.length; ) {
      const expansion = this.expansion();
      if (expansion) [word.text, word.static] = [word.text + expansion.text, word.static && expansion.static];
      else if (inQuotes && this.take(/""/y)) word.text += '"';
      else if (this.take(/"/y)) inQuotes = !inQuotes;
      else {
        const escaped = this.take(inQuotes ? /`([\s\S]?)/y : /`(?!\r?\n)([\s\S]?)/y)?.[1];
        const text =
          (escaped === "n" ? "\n" : escaped) ??
          this.take(inQuotes ? /[^"`$]+|\$/y : /\$/y)?.[0] ??
          this.take(SINGLE_QUOTED)?.[1]?.replaceAll("''", "'") ??
          this.take(BARE)?.[0];
        if (text === undefined) break;
        word.text += text;
      }
    }
    // Either slash separates the names of a path.
    return { ...word, text: word.text.replaceAll("\\", "/") };
  }

  private expansion(): Word | undefined {
    if (this.take(/\$\(/y)) return this.block()[0] ?? variable("_");
    const found = this.take(VARIABLE);
    return found ? variable(variableName(found[1] ?? found[2] ?? "")) : undefined;
  }
}

/** `undefined` when the script is nested too deeply to be read. Serves for the simple lines of cmd too. */
export function powershellAsBash(script: string): string | undefined {
  // PowerShell takes typographic quotes and dashes for plain ones.
  const plain = script
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201e]/g, '"')
    .replace(/(?<=\s)[\u2013-\u2015]/g, "-");
  const translator = new Translator(plain);
  try {
    translator.block();
  } catch (error) {
    if (error instanceof TooDeep) return undefined;
    throw error;
  }
  return translator.lines.join("\n");
}
