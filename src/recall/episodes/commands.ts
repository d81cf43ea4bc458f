// What the recorded commands of a session were for. They are only compared and shown, never run or judged for safety,
// so a rough reading of the shell's syntax is enough.

const SETTINGS = /^(?:(?:\w+=\S*|sudo|time|env|timeout \d+\w?)\s+)+/;
const LOOKS_ONLY =
  /^(?:cd|ls|pwd|cat|head|tail|less|grep|rg|find|which|echo|wc|tree|stat|file|diff|sort|sleep|true|sed -n|git (?:-C \S+ )?(?:status|diff|log|show|blame|branch|grep)|pip3? (?:list|show)|npm ls)(?:\s|$)|\s--(?:version|help)$/;
const RUNNER =
  /^(?:\S*\/)?(?:(?:npx|bunx|pnpm exec|uv run|poetry run|bundle exec|python[\d.]* -m) )?(?:pytest|vitest|jest|mocha|rspec|phpunit|ctest|tox|nox|bats|unittest|tsc|mypy|pyright|ruff|eslint|biome|golangci-lint|playwright)(?:\s|$)/;
const TASK =
  /^(?:\S*\/)?(?:npm|pnpm|yarn|bun|deno|node|go|cargo|make|just|mise|mvnw?|gradlew?|dotnet|swift|mix|rake)(?: \S+){0,2}? (?:--)?(?:tests?|spec|check|verify|lint|typecheck|build|vet|clippy)(?::\S+)?(?:\s|$)/;
const SCRIPT =
  /^(?:(?:\S*\/)?(?:python[\d.]*|node|bash|sh|ruby) )?\S*(?:test[\w-]*(?:\.(?:py|sh|[mc]?[jt]s|rb))?|manage\.py test)(?:\s|$)/;

/** The steps of a command line that do something, without the `cd` before them and the `| tail` after. */
export function stepsOf(command: string): string[] {
  const [line = ""] = command.replaceAll("\\\n", " ").split(/<<|-[ce] ["']\s*\n/);
  return line
    .split(/&&|\|\||[;\n]/)
    .map((step) => step.replace(/\s\|\s.*|\s\d?>&\d|\s2> ?\/dev\/null/g, "").trim())
    .filter((step) => step !== "" && !step.startsWith("#") && !LOOKS_ONLY.test(step));
}

/** The step of a command line that tests, lints or builds. */
export const checkIn = (command: string): string | undefined =>
  stepsOf(command).find((step) => {
    const bare = step.replace(SETTINGS, "");
    return !bare.startsWith("test ") && [RUNNER, TASK, SCRIPT].some((kind) => kind.test(bare));
  });

/** What a command line runs, and on what: no options, folders, settings or version of the interpreter. */
function operandsOf(command: string): string[] {
  const step = checkIn(command) ?? stepsOf(command).at(-1) ?? "";
  // A script given inline is all that tells one such command from another.
  const script = /(?:<<|-[ce] ["']\s*\n)([\s\S]*)/.exec(command)?.[1] ?? "";
  return `${step.replace(SETTINGS, "")} ${script}`
    .split(/\s+|::/)
    .filter((word) => !/^(?:-.*|\d*|run|npx)$/.test(word))
    .map((word) => word.replace(/^.*\/(?=.)/, "").replace(/^(python|pip)[\d.]+$/, "$1"));
}

/** Whether `later` tries again what `earlier` tried, perhaps with other options, or on more or fewer tests. */
export function isRerun(earlier: string, later: string): boolean {
  const [few = [], many = []] = [operandsOf(earlier), operandsOf(later)].sort((a, b) => a.length - b.length);
  if (few.length === 0 || !few.every((word) => many.includes(word))) return false;
  return few.length === many.length || (checkIn(earlier) !== undefined && checkIn(later) !== undefined);
}
