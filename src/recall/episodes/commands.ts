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

const HERE_DOCUMENT = /<<-? ?(["']?)(\w+)\1(.*)\n[\s\S]*?(?:^\s*\2$|$(?![\s\S]))/gm;
/** Up to the next `&&`, `||`, `;` or line break that is not in quotes. */
const STEP = /(?:"(?:\\.|[^"\\])*"|'[^']*'|[^&|;\n]|(?<!&)&(?!&)|(?<!\|)\|(?!\|))+/g;

/** The steps of a command line that do something, without the `cd` before them and the `| tail` after. */
export function stepsOf(command: string): string[] {
  const steps = command.replace(HERE_DOCUMENT, "<< …$3").replaceAll("\\\n", " ").match(STEP) ?? [];
  return steps
    .map((step) => step.replace(/\s\|\s.*|\s\d?>&\d|\s2> ?\/dev\/null/gs, "").trim())
    .filter((step) => step !== "" && !step.startsWith("#") && !LOOKS_ONLY.test(step));
}

/** A step that runs a script given inline. That is usually an experiment, and its text is not kept whole. */
export const isInlineScript = (step: string): boolean => /…|^\S*(?:python[\d.]*|node|ruby) -[ce]\b/.test(step);

/** The step of a command line that tests, lints or builds. */
export const checkIn = (command: string): string | undefined =>
  stepsOf(command).find((step) => {
    const bare = step.replace(SETTINGS, "");
    return !bare.startsWith("test ") && [RUNNER, TASK, SCRIPT].some((kind) => kind.test(bare));
  });

/** What a command line runs, and on what: no options, folders, settings or version of the interpreter. */
function operandsOf(command: string): string[] {
  const step = checkIn(command) ?? stepsOf(command).at(-1) ?? "";
  if (step.includes("…")) return [];
  return step
    .replace(SETTINGS, "")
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
