// Finds the lines of a command's output that state an error. The exit status is no guide, because a pipe hides it,
// so each pattern is strict enough not to match source code, or the name of a test that passed.
import { stripVTControlCharacters } from "node:util";
import { clipBytes } from "./clip.js";
import { stripInjected } from "./frame.js";
import { redact } from "./redact.js";

/** Of a longer output, this many characters at each end are read. */
const MAX_END = 128 * 1024;
/** A longer line is data, such as minified code. Patterns see only this much of it. */
const MAX_READ = 600;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** Lines that say what went wrong. */
const CAUSE = anyOf(
  // An exception of Python, JavaScript, Java or .NET, after whatever introduces it.
  /^(?:Uncaught |Caused by: |Unhandled exception\. |Exception in thread "[^"]*" |\[cause\]: )?(?:[\w$]+(?:\.|::))*(?:[A-Z][\w$]*)?(?:Error|Exception|Failure|DoesNotExist|NotFound|Denied|Exists|Timeout|Violation)(?: \[\w+\])?: \S/,
  /^(?:Caused by: |Exception in thread "[^"]*" )\S/,
  /^(?:[a-z_]\w*\.)*[A-Z]\w+(?:Error|Exception)$/,
  /^(?:[a-z_]\w*\.)+(?:exceptions?|errors?)\.[A-Z]\w+: /,
  // A compiler, type checker or linter that names a place.
  /^\S+(?::\d+|\(\d+,\d+\)):? (?:- )?(?:fatal |runtime )?(?:error|ERROR)\b/,
  /^(?:vet: )?\S+\.go:\d+:\d+: \S/,
  /^\S+\.pyi?:\d+:\d+: [EF]\d+ /,
  /^\S+\.rb:\d+:in .*\([A-Z][\w:]+\)$/,
  /^\d+:\d+\s+error\s+\S/,
  /^e: (?:file:)?\/\S/,
  // A program that calls it an error, with or without its own name or a time in front.
  /^(?:[\w./+-]+: )?(?:fatal error|error|fatal|panic|ERROR|FATAL|Fatal error|PHP \w+ error)(?:\[\w+\]| [A-Z]+\d+)?: +\S/,
  /^(?:[✘✖×X] )?\[(?:ERROR|FATAL)\] +\S/,
  /^\[?\d[\d\-/:.,TZ+ ]{7,35}\]? +\[?(?:ERROR|FATAL|CRITICAL)\b/,
  /^(?:Error response from daemon|Fatal Python error|curl: \(\d+\)|CMake Error|E: [A-Z]|ERR_PNPM_|ERROR \d+ \()/,
  /^thread '[^']*'(?: \(\d+\))? (?:panicked|has overflowed)/,
  /^(?:CONFLICT \(|! \[(?:remote )?rejected\]|==\d+== ?ERROR: |terminate called )/,
  /^go: .*(?:cannot|not found|no such|missing|invalid|requires|unknown)|: no required module provides /,
  /(?:undefined reference to|multiple definition of) [`'‘]|^Undefined symbols for |ld: (?:cannot find|library not found)/,
  /^\S+: .*Assertion [`'‘].* failed/,
  // The shell, and programs that pass on the system's own message.
  /^[\w./+-]+(?::\d+)?: (?:.*: )?(?:command not found|not found$|No such file or directory|Permission denied|Operation not permitted|Connection refused|Address already in use|No space left on device|(?:Is|Not) a directory|File exists|unbound variable|bad substitution|syntax error|No module named|can't open file|(?:invalid|illegal|unrecognized|unknown) option)/,
  /^(?:zsh|\(eval\))(?::\w+)*: \S/,
  /^(?:\S+: line \d+: +\d+ )?(?:Segmentation fault|Bus error|Aborted \(core|Killed\b)/,
);

/** Lines that only say that something failed, or which test. They get the room that causes leave. */
const VERDICT = anyOf(
  /^(?:--- )?FAIL(?:ED|URE)?\b:?\s+\S/,
  /^ERROR +\S/,
  /^ERROR: \w+ \([\w.]+\)/,
  /^(?:not ok \d+|● .+ › |[✕✗✖×] \S)/,
  /^(?:test \S+ \.\.\.|\S+ > .+|> Task \S+|BUILD|test result:) FAILED/,
  /^(?:=+ |Tests?:? +|Test (?:Files|Suites):? +)?[1-9]\d* (?:failed|failing|errors? in )/,
  /^(?:npm (?:ERR!|error)|error(?= [A-Z])) +(?!A complete log|Log files)\S/,
  /^g?make(?:\[\d+\])?: \*\*\* /,
  /^Command timed out/,
);

/** A line whose explanation follows it, and what that looks like. */
const EXPLAINED: [lead: RegExp, explanation: RegExp][] = [
  [/^Traceback \(most recent call last\)/, /^[A-Za-z_][\w.]*[A-Z]\w*(?:: \S|$)/],
  [/^thread '.* panicked at .*:$|^\* What went wrong:|^Caused by:$/, /\S/],
  [/^--- FAIL: /, /^\s+\S+\.go:\d+: \S/],
  [/^● /, /^\s*(?:expect\(|Cannot find module )/],
];

/** For a command that is known to have failed, and whose output matched nothing stricter. */
const COMPLAINT =
  /\b(?:error|failed|failure|fatal|cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|invalid|unknown|missing|timed out)\b/i;

/** A field of an object or a type, in source code or a dump, as in `error: null,`. */
const FIELD = /^\w+: (?:\S+[,;]|[[{]|null|undefined|false|None)$/;

/** pytest starts each line of an exception with `E`. */
const PYTEST_MARK = /^E {3,}/;
/** What Docker and monorepo runners put before each line of a program that they run. */
const RUNNER_PREFIX = /^(?:#\d+ \d+\.\d+ |[\w.-]+-\d+ +\| |[@\w/-]+:(?:build|test|lint|typecheck): )/;

function find(output: string, failed: boolean): { line: string; isCause: boolean }[] {
  const found = new Map<string, boolean>();
  let complaint: string | undefined;
  let awaited: RegExp | undefined;
  for (const whole of output.split(/[\r\n]+/)) {
    const raw = whole.slice(0, MAX_READ).replace(RUNNER_PREFIX, "");
    const line = raw.trim().replace(PYTEST_MARK, "");
    if (line === "" || FIELD.test(line)) continue;
    const explains = awaited?.test(raw) ?? false;
    if (explains) awaited = undefined;
    const isVerdict = !explains && VERDICT.test(line);
    if (isVerdict || explains || CAUSE.test(line) || /^E {3,}assert /.test(raw)) found.set(line, !isVerdict);
    else if (failed && COMPLAINT.test(line)) complaint = line;
    awaited = EXPLAINED.find(([lead]) => lead.test(line))?.[1] ?? awaited;
  }
  if (found.size === 0 && complaint) found.set(complaint, true);
  return [...found].map(([line, isCause]) => ({ line, isCause }));
}

/** The first and the last of a list: a compiler's first error is the one to fix, and a traceback's last. */
const endsOf = <T>(items: T[], count: number): T[] =>
  items.filter((_, index) => index < Math.ceil(count / 2) || index >= items.length - Math.floor(count / 2));

const plainEnds = (output: string): string =>
  stripVTControlCharacters(
    output.length > 2 * MAX_END ? `${output.slice(0, MAX_END)}\n${output.slice(-MAX_END)}` : output,
  );

/** Most outputs state no error. Asking this first spares them the redaction in `errorLines`. */
export const statesError = (output: string, failed: boolean): boolean => find(plainEnds(output), failed).length > 0;

/**
 * At most `count` different lines of `bytes` each, redacted and in the output's order. `failed` says that the command
 * is known to have failed, so that a looser match will do.
 */
export function errorLines(output: string, { failed = false, count = 8, bytes = 300 } = {}): string[] {
  // Redaction needs the whole text, as a secret may span lines.
  const found = find(redact(stripInjected(plainEnds(output))), failed);
  const causes = endsOf(
    found.filter(({ isCause }) => isCause),
    count,
  );
  const verdicts = endsOf(
    found.filter(({ isCause }) => !isCause),
    count - causes.length,
  );
  return found
    .filter((each) => causes.includes(each) || verdicts.includes(each))
    .map(({ line }) => clipBytes(line, bytes));
}
