import { Option } from "commander";
import { withCopies } from "../../memory/copies.js";
import { handoffHeadline, handoffMarkdown } from "../../memory/describe-work.js";
import { defaultLine, findHandoff, respondToHandoff, saveHandoff } from "../../memory/handoffs.js";
import type { Target } from "../../memory/ids.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import type { Ledger } from "../../memory/ledger.js";
import { purgeRow } from "../../memory/purge.js";
import { listRecords, readRecord } from "../../memory/records.js";
import { readScopeStatus } from "../../memory/scopes.js";
import { OUTCOMES, UNFINISHED } from "../../model/handoff.js";
import { explainEmpty } from "../../model/scope.js";
import { citeCode } from "../../recall/citations/cite.js";
import { gitPosition } from "../../scope/git.js";
import { type Cli, type CommandGroup, integer, type Output, repeated } from "../command.js";

interface CreateOptions {
  line?: string;
  progress?: string[];
  blocker?: string[];
  clearBlockers?: boolean;
  next?: string;
  omission?: string[];
  revision?: number;
}

type ResponseOptions = { note?: string; outcome?: (typeof OUTCOMES)[number]; revision?: number };

const REVISION = ["--revision <n>", "fail unless the line is still at this revision", integer] as const;

async function chosen(cli: Cli, line: string | undefined, own = false): Promise<[Ledger, Target]> {
  const { cortex, project, scopeId } = await cli.scoped();
  const name = line ?? defaultLine((await gitPosition(project.checkout)).branch);
  return [cortex.ledger, await findHandoff(cortex.ledger, scopeId, name, { own })];
}

async function create(cli: Cli, objective: string | undefined, options: CreateOptions): Promise<Output> {
  const { blocker, clearBlockers, next: next_step, omission: omissions, revision, ...same } = options;
  const { cortex, project, scopeId } = await cli.scoped();
  const blockers = blocker?.filter((text) => text.trim() !== "") ?? (clearBlockers ? [] : undefined);
  const fields = { ...same, objective, blockers, next_step, omissions, ...(await gitPosition(project.checkout)) };
  const checkCode = (spec: string): unknown => citeCode(project.checkout.root, [spec]);
  const handoff = await saveHandoff(cortex.ledger, scopeId, fields, { expected: revision, checkCode });
  return { json: handoff, text: handoffHeadline(handoff) };
}

async function list(cli: Cli, { all }: { all?: boolean }): Promise<Output> {
  const { ledger, scopeId } = await cli.scoped();
  const handoffs = await listRecords(HANDOFFS, ledger, scopeId, { statuses: all ? undefined : UNFINISHED });
  const none = async (): Promise<string> =>
    explainEmpty(scopeId, await readScopeStatus(ledger, scopeId), "No unfinished work");
  return { json: handoffs, text: handoffs.map(handoffHeadline).join("\n") || (await none()) };
}

export const handoffCommands: CommandGroup = (program) => {
  const handoff = program
    .command("handoff")
    .description("leave unfinished work for another session, or take it up")
    .examples(
      'cortex handoff create "Move billing to v2" --progress "Schema done @ src/db.ts:10-40" --next "Port the webhooks"',
      "cortex handoff show > HANDOFF.md",
      "cortex handoff close --outcome succeeded",
    );

  handoff
    .command("list", { isDefault: true })
    .description("list unfinished work")
    .option("--all", "also what is closed or declined")
    .run(list);

  handoff
    .command("create [objective]")
    .description(
      "write a handoff; unless the objective is new, what is left out comes from your latest work on the line",
    )
    .option("--line <name>", "the line of work (default: the branch)")
    .option(
      "--progress <claim>",
      'what is done; end it with " @ #12", " @ s12" or " @ PATH:FROM-TO" to verify it (repeatable)',
      repeated,
    )
    .option("--blocker <text>", "what stands in the way (repeatable)", repeated)
    .option("--clear-blockers", "nothing stands in the way any more")
    .option("--next <text>", "the next step")
    .option("--omission <text>", "what was left out or not checked (repeatable)", repeated)
    .option(...REVISION)
    .run(create);

  handoff
    .command("show [line]")
    .description("print a line, or an id such as h12, as Markdown")
    .option("--history", "every revision")
    .run(async (cli, line: string | undefined, { history }: { history?: boolean }) => {
      const found = await readRecord(HANDOFFS, ...(await chosen(cli, line)));
      return { json: found, text: (history ? found.history : [found]).map(handoffMarkdown).join("\n\n") };
    });

  const responses = {
    accept: "take the work over",
    ask: "ask the sender a question",
    decline: "turn it down",
    close: "record the outcome and close the line",
  } as const;
  for (const name of Object.keys(responses) as (keyof typeof responses)[]) {
    const command = handoff
      .command(`${name} [line]`)
      .description(responses[name])
      .option("--note <text>", "the question, reason or result")
      .option(...REVISION);
    if (name === "close") command.addOption(new Option("--outcome <outcome>", "how it ended").choices(OUTCOMES));
    command.run(async (cli, line: string | undefined, { revision, ...fields }: ResponseOptions) => {
      const changed = await respondToHandoff(
        ...(await chosen(cli, line, name === "close")),
        { ...fields, action: name },
        revision,
      );
      return { json: changed, text: handoffHeadline(changed) };
    });
  }

  handoff
    .command("purge <line>")
    .description("erase a handoff with its revisions")
    .option("-y, --yes", "do not ask")
    .run(async (cli, line: string, { yes }: { yes?: boolean }) => {
      const [ledger, target] = await chosen(cli, line, true);
      if (!yes) await cli.confirm(`Erase handoff h${target.id} in ${target.scope_id} for good?`);
      const purged = await purgeRow(HANDOFFS, ledger, target);
      return {
        json: { status: purged.retired ? "retired" : "purged" },
        text: withCopies(purged.retired ? "" : "Erased.", purged),
      };
    });
};
