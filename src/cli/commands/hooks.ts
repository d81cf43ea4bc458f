import { describeGiven } from "../../memory/given.js";
import { listTracedSessions } from "../../memory/hook-data.js";
import type { HookDescription } from "../../pipeline/describe.js";
import { hostNotes } from "../../pipeline/describe.js";
import { readTraces, type Trace } from "../../pipeline/trace.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, integer, table } from "../command.js";

interface Selection {
  session?: string;
  limit: number;
}

function describeEntry(hook: HookDescription): string {
  const head = `${hook.name} (${hook.tier}; ${hook.events.join(", ")})${hook.off ? ` [${hook.off}]` : ""}`;
  return [head, hook.summary, `Runs on: ${hook.hosts.join(", ") || "no host"}`, ...hostNotes(hook)].join("\n  ");
}

function describeTrace({ time, event, steps, applied, given = [] }: Trace, all: boolean): string {
  const subject = "call" in event ? ` ${event.call.name}` : "";
  const agent = event.session.subagent ? ` (${event.session.agent ?? "sub-agent"})` : "";
  const total = steps.reduce((sum, step) => sum + step.ms, 0).toFixed(2);
  const head = `${time.slice(11, 23)} ${event.type}${subject}${agent}: ${steps.length} hooks, ${total} ms → ${applied.join(", ") || "nothing"}`;
  const rows = steps
    .filter((step) => all || step.note || step.effects.length + step.dropped.length > 0)
    .map(({ hook, ms, bytes, effects, dropped, note }) => {
      const did = [...effects, ...dropped.map((type) => `${type} (the host cannot)`)].join(", ");
      return [
        `  ${hook}`,
        `${ms.toFixed(2)} ms`,
        `${bytes} B`,
        [did, note].filter(Boolean).join(": ").replace(/\s+/g, " "),
      ];
    });
  return [
    head,
    ...(rows.length > 0 ? [table(rows)] : []),
    ...given.map((item) => `  gave ${describeGiven(item)}`),
  ].join("\n");
}

/** By default the scope's latest session, or when it has none the latest of all. */
async function recorded(cli: Cli, { session, limit }: Selection): Promise<Trace[]> {
  const { cortex, scopeId } = await cli.scoped();
  const { ledger } = cortex;
  const latest = async (scope?: string): Promise<string | undefined> =>
    (await listTracedSessions(ledger, scope))[0]?.session_id;
  const id = session ?? (await latest(scopeId)) ?? (cli.options.scope ? undefined : await latest());
  const traces = id === undefined ? [] : await readTraces(ledger, id, limit);
  if (session !== undefined && traces.length === 0)
    throw new CortexError("not_found", `session ${session} has no recorded events`);
  return traces;
}

const NOTHING_RECORDED = "No hook events are recorded yet.";
const heading = ([first]: Trace[]): string =>
  first ? `Session ${first.event.session.id} on ${first.event.session.host}, in ${first.scope_id}` : NOTHING_RECORDED;

export const hookCommands: CommandGroup = (program) => {
  const hooks = program
    .command("hooks")
    .description("list the hooks, see what they did, and try a change of settings on recorded events")
    .examples("cortex hooks list", "cortex hooks trace --all", "CORTEX_DISABLED_HOOKS=think-mode cortex hooks replay");

  hooks
    .command("list")
    .description("every hook, where it runs, and why not elsewhere")
    .run(async (cli) => {
      const { listHooks } = await import("../../runtime/hook-tools.js");
      const { described, warnings, lost } = await listHooks(cli.paths, cli.project());
      for (const warning of [...warnings, ...lost]) cli.progress(`warning: ${warning}`);
      return { json: described, text: described.map(describeEntry).join("\n\n") };
    });

  hooks
    .command("trace")
    .description("which hook did what, in how long, for how many bytes")
    .option("--session <id>", "default: the latest one")
    .option("--limit <n>", "how many of its newest events", integer, 50)
    .option("--all", "also hooks that ran and did nothing")
    .run(async (cli, options: Selection & { all?: boolean }) => {
      const traces = await recorded(cli, options);
      return {
        json: traces,
        text: [heading(traces), ...traces.map((trace) => describeTrace(trace, options.all === true))].join("\n"),
      };
    });

  hooks
    .command("replay [file]")
    .description("run a session's recorded events, or a file from `hooks trace --json`, through today's settings")
    .option("--session <id>", "default: the latest one")
    .option("--limit <n>", "how many of its newest events", integer, 5000)
    .run(async (cli, file: string | undefined, options: Selection) => {
      const { readTraceFile, replayTraces } = await import("../../runtime/hook-tools.js");
      const traces = await replayTraces(
        await cli.cortex(),
        file === undefined ? await recorded(cli, options) : readTraceFile(file),
      );
      const lines = traces.map(
        (trace) =>
          describeTrace(trace, false) +
          (trace.changed ? `\n  CHANGED from: ${trace.before.join(", ") || "nothing"}` : ""),
      );
      const summary = `${traces.filter((trace) => trace.changed).length} of ${traces.length} events now end differently.`;
      return {
        json: traces,
        text: traces.length > 0 ? [heading(traces), ...lines, summary].join("\n") : NOTHING_RECORDED,
      };
    });
};
