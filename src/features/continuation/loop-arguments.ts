export interface LoopRequest {
  task: string;
  /** What the agent puts between `<promise>` tags when it is done. */
  promise: string;
  max?: number;
  /** Each iteration starts from a summary rather than the whole history. */
  reset: boolean;
}

const QUOTED = `"[^"]*"|'[^']*'|“[^”]*”`;
/** A task in quotes is skipped whole, so that it can mention an option. */
const OPTION = new RegExp(
  `^(?:${QUOTED})|(?<=^|\\s)--(max-iterations|completion-promise|strategy)(?:(?:=|[ \\t]+)(${QUOTED}|\\S*)|(?=\\s|$))`,
  "g",
);
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`);

const unquote = (text: string): string => (WHOLLY_QUOTED.test(text) ? text.slice(1, -1) : text).trim();

/** The arguments of `/ralph-loop` and `/ulw-loop`, or what is wrong with them. Any other `--word` is part of the task. */
export function parseLoop(args: string): LoopRequest | string {
  const options: Record<string, string> = {};
  const rest = args.replace(OPTION, (whole, name?: string, value = "") => {
    if (name === undefined) return whole;
    options[name] = unquote(value);
    return "";
  });
  const { "max-iterations": max, "completion-promise": promise = "DONE", strategy = "continue" } = options;
  const task = unquote(rest.trim());
  if (max !== undefined && !/^[1-9]\d*$/.test(max)) return "--max-iterations must be a whole number from 1";
  if (!/^[^<>]{1,200}$/.test(promise)) return "--completion-promise must be 1 to 200 characters, without < or >";
  if (strategy !== "continue" && strategy !== "reset") return '--strategy must be "continue" or "reset"';
  if (task === "") return "it needs a task";
  return { task, promise, max: max === undefined ? undefined : Number(max), reset: strategy === "reset" };
}
