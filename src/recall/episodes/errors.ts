// When two lines of output state the same error.
import { subjectOf } from "./subject.js";

const FILE = String.raw`[\w@./\\~:-]*[\w-]\.[a-z]\w{0,5}`;
/** What a tool puts before the message: a time, a marker, the failing test or the place in the code. */
const PREFIX = new RegExp(
  String.raw`^(?:\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]?\s*|E {2,}|(?:FAILED|ERROR) \S+ - |${FILE}(?:(?::\d+)+|\(\d+,\d+\))(?::| -)?\s+)+`,
);
const PATH =
  /(?<![\w@:/\\.-])(?:(?:[A-Z]:|~)?[\\/](?:[\w@.-]+[\\/])+(?=[\w@.-])|(?:[\w@.-]+[\\/])+(?=[\w@.-]+\.[a-z]\w{0,5}\b))/g;
const VARYING =
  /(?<=\.[a-z]\w{0,5})(?:(?::\d+)+|\(\d+,\d+\))|(?<=\b(?:line|column|col|position|pid|process)[ :=]+)\d+|\b0x[\da-f]+\b|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d{4}-\d\d-\d\dT[\d:.]+Z?|\b\d\d:\d\d:\d\d[\d.]*|\b\d[\d.]* ?(?:m?s|sec(?:ond)?s?|min(?:ute)?s?)\b/gi;

/** Errors that any program can have for any reason. What helped with one says nothing about the next. */
const COMMONPLACE = [
  /cannot read propert|'NoneType' object|NullPointer|nil pointer|index out of (?:range|bounds)|segmentation fault|maximum (?:call stack|recursion)/i,
  // A command that was run in the wrong folder.
  /^(?:\(eval\):|bash: (?:line #: )?)?(?:cd|ls|cat|find|grep|rm|cp|mv):|can't open file|cannot change to|no matches found|file or directory not found|not a git repository/,
  // Lines that only say what failed, or that a tool cut short, or that are no errors.
  /^\W*(?:FAIL(?:ED)?|ERROR)\b:? \S+(?: +[>([].*)?$|^[✕✗✖×●] |^not ok |\*\*\* \[|ELIFECYCLE|previous errors?\b|\w\.\.\.$|^(?:WARNING|DEPRECATION|INFO)\b/,
  /^npm (?:ERR!|error) (?:code|path|command|workspace|location|Lifecycle)/,
];
const ERROR_WORDS = `abort aborted failing passing total actual assert assertion assertionerror command compilation could deeply defined denied directory
  equal err errno exception exit exited false fatal finished invalid killed module nan non none npm null object occurred
  operation panic permission process raised received recent return returned runtime script skipped stack strictly string subprocess syntax
  terminated thrown timed timeout token traceback type undefined unexpected unknown value zero`;

/** An error line without what differs from run to run: folders, line numbers, times and addresses. */
export const errorKey = (line: string): string =>
  line.trim().replace(PREFIX, "").replace(PATH, "").replace(VARYING, "#").replace(/\s+/g, " ");

/** Whether the error names anything, such as a module, a setting or a symbol, by which it can be told from others. */
export function isSpecific(key: string): boolean {
  if (COMMONPLACE.some((kind) => kind.test(key))) return false;
  const generic = subjectOf(ERROR_WORDS);
  const message = key.replace(/\b\w*(?:Error|Exception)\b|(?<![\w:])\d+\b/g, "");
  return [...subjectOf(message)].some((term) => !generic.has(term));
}

/** The longest part of an error that every line with the same key holds literally. */
export const literalPart = (line: string): string =>
  line
    .trim()
    .replace(PREFIX, "")
    .replace(PATH, "\n")
    .replace(VARYING, "\n")
    .split(/\n|\s{2,}|\t|[\w@.-]+\.[a-z]\w{0,5}\b/)
    .reduce((longest, part) => (part.trim().length > longest.length ? part.trim() : longest), "");
