import { resolve } from "node:path";
import { Argument, Option } from "commander";
import { describeWouldBlock, withWouldBlock } from "../../features/rules/would-block.js";
import { skillFolder } from "../../hosts/folders.js";
import { HOSTS } from "../../hosts/registry.js";
import { approvePersonally, propose, review } from "../../memory/candidates.js";
import { withCopies } from "../../memory/copies.js";
import { candidateHeadline, describeCandidate } from "../../memory/describe-work.js";
import { parseId, type Target } from "../../memory/ids.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import type { Ledger } from "../../memory/ledger.js";
import { purgeRow } from "../../memory/purge.js";
import { listRecords, readRecord } from "../../memory/records.js";
import { roleIn } from "../../memory/team/standing.js";
import {
  CANDIDATE_KINDS,
  CANDIDATE_STATUSES,
  type Candidate,
  type NewCandidate,
  type WouldBlock,
} from "../../model/candidate.js";
import { allows } from "../../model/rights.js";
import { citeCode } from "../../recall/citations/cite.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CliCommand, type CommandGroup, integer, repeated } from "../command.js";

type Shown = Candidate & { would_block?: WouldBlock };

const FIELDS = {
  situation: "experience: what happened",
  error: "experience: text that the failing command prints",
  action: "experience: what was done",
  outcome: "experience: what came of it",
  lesson: "experience: what to do next time",
  name: "skill: lower-case words joined by hyphens",
  description: "skill: when to use it",
  instructions: "skill: its body",
  path: "rule: a glob of files that must not be changed",
  command: "rule: a command that must not be run",
  reason: "rule: why",
  title: "memory: its title",
  content: "memory: what to remember",
};

function withFields(command: CliCommand): CliCommand {
  for (const [name, description] of Object.entries(FIELDS)) command.option(`--${name} <text>`, description);
  return command;
}

async function chosen(cli: Cli, id: string): Promise<[Ledger, Target]> {
  const { cortex, scopeId } = await cli.scoped();
  return [cortex.ledger, { id: parseId(id.replace(/^c(?=\d+$)/, "")), scope_id: scopeId }];
}

/** Shows each candidate and asks, against the revision that was shown. */
async function reviewInTurn(cli: Cli, ledger: Ledger, pending: readonly Shown[]): Promise<void> {
  const { select } = await import("@clack/prompts");
  const options = (["skip", "approve", "reject"] as const).map((value) => ({ value }));
  const { role } = await roleIn(ledger, (await cli.scoped()).scopeId);
  const decidable = pending.filter(({ personal }) => personal || allows(role, "review"));
  if (decidable.length < pending.length)
    cli.progress(`Your role is ${role}, so the team's candidates wait for a reviewer.`);
  for (const candidate of decidable) {
    cli.progress(`\n${describeCandidate(candidate)}${describeWouldBlock(candidate)}`);
    const answer = await select({ message: `What about c${candidate.id}?`, options, output: process.stderr });
    if (typeof answer === "symbol") return;
    if (answer !== "skip") await review(ledger, candidate, { action: answer, expected_revision: candidate.revision });
  }
}

async function listed(cli: Cli, status: string): Promise<{ json: Shown[]; text: string }> {
  const { cortex, scopeId } = await cli.scoped();
  const json = await withWouldBlock(
    cortex.ledger,
    await listRecords(CANDIDATES, cortex.ledger, scopeId, { statuses: [status], limit: 1000 }),
  );
  const lines = json.map((candidate) => candidateHeadline(candidate) + describeWouldBlock(candidate));
  return { json, text: lines.join("\n") || `No ${status} candidates in scope ${scopeId}.` };
}

function decision(name: "approve" | "edit" | "reject" | "retire") {
  return async (
    cli: Cli,
    id: string,
    { revision, note, personal, ...fields }: { revision?: number; note?: string; personal?: boolean },
  ) => {
    const [ledger, target] = await chosen(cli, id);
    const current = await readRecord(CANDIDATES, ledger, target);
    // The user may have read an earlier text, so approving an edited candidate needs the revision that they read.
    if (name === "approve" && revision === undefined && current.status === "pending" && current.revision > 1) {
      throw new CortexError(
        "conflict",
        `it was edited; read it with "cortex review show ${id}", then add --revision ${current.revision}`,
      );
    }
    const input = { expected_revision: revision ?? current.revision, fields, note };
    const candidate = await (personal
      ? approvePersonally(ledger, target, input)
      : review(ledger, target, { ...input, action: name }));
    return { json: candidate, text: describeCandidate(candidate) };
  };
}

export const reviewCommands: CommandGroup = (program) => {
  withFields(
    program.command("propose").description("put an experience, a skill, a rule or a memory in the inbox for review"),
  )
    .addArgument(new Argument("<kind>").choices(CANDIDATE_KINDS))
    .option("--evidence <text>", "#12, s12, PATH:FROM-TO or a note (repeatable)", repeated)
    .option("--personal", "for you alone: it never syncs, and you approve it whatever your team role")
    .examples(
      'cortex propose rule --command npm --reason "Use pnpm"',
      'cortex propose rule --path "generated/**" --reason "Edit the schema instead"',
    )
    .run(async (cli, kind: string, { personal, ...fields }: { personal?: boolean }) => {
      const { cortex, project, scopeId } = await cli.scoped();
      const checkCode = (spec: string): unknown => citeCode(project.checkout.root, [spec]);
      const candidate = await propose(cortex.ledger, scopeId, { ...fields, kind } as NewCandidate, {
        checkCode,
        personal,
      });
      return { json: candidate, text: candidateHeadline(candidate) };
    });

  const inbox = program
    .command("review")
    .description("go through what agents have proposed; nothing takes effect before you approve it")
    .examples(
      "cortex review",
      "cortex review approve c3",
      "cortex review list --status approved",
      `cortex review export c5 --host ${HOSTS[0].name} --user`,
    )
    .run(async (cli) => {
      const pending = await listed(cli, "pending");
      if (!cli.interactive || cli.options.json || pending.json.length === 0) return pending;
      await reviewInTurn(cli, (await cli.cortex()).ledger, pending.json);
      return listed(cli, "pending");
    });

  inbox
    .command("list")
    .description("list candidates")
    .addOption(new Option("--status <status>").choices(CANDIDATE_STATUSES).default("pending"))
    .run((cli, { status }: { status: string }) => listed(cli, status));

  inbox
    .command("show <id>")
    .description("print a candidate in full")
    .run(async (cli, id: string) => {
      const [ledger, target] = await chosen(cli, id);
      const shown = await withWouldBlock(ledger, [await readRecord(CANDIDATES, ledger, target)]);
      return { json: shown[0], text: shown.map((each) => describeCandidate(each) + describeWouldBlock(each)).join() };
    });

  const decisions = {
    approve: "let it take effect",
    edit: "change a pending candidate",
    reject: "turn it down",
    retire: "end an approved one",
  } as const;
  for (const name of Object.keys(decisions) as (keyof typeof decisions)[]) {
    const command = inbox.command(`${name} <id>`).description(decisions[name]);
    if (name === "edit" || name === "approve") withFields(command);
    if (name === "approve")
      command.option("--personal", "approve a copy that binds only you; the team's stays pending");
    command
      .option("--revision <n>", "the revision that you read", integer)
      .option("--note <text>", "why")
      .run(decision(name));
  }

  inbox
    .command("export <id>")
    .description("write an approved skill as SKILL.md, never over an existing one")
    .addOption(
      new Option("--host <host>", "whose skill folder").choices(HOSTS.map(({ name }) => name)).default(HOSTS[0].name),
    )
    .option("--user", "for all your projects instead of this one")
    .option("--to <folder>", "a skills folder of your own choice")
    .run(async (cli, id: string, { host, user, to }: { host: string; user?: boolean; to?: string }) => {
      const { exportSkill } = await import("../../skills/export.js");
      const candidate = await readRecord(CANDIDATES, ...(await chosen(cli, id)));
      const owner = HOSTS.find(({ name }) => name === host) ?? HOSTS[0];
      const folder = to ? resolve(to) : skillFolder(owner, user ? undefined : cli.project().checkout.root, cli);
      const file = exportSkill(candidate, folder);
      return { json: { file }, text: `Wrote ${file}` };
    });

  inbox
    .command("purge <id>")
    .description("erase a candidate with its revisions")
    .option("-y, --yes", "do not ask")
    .run(async (cli, id: string, { yes }: { yes?: boolean }) => {
      const [ledger, target] = await chosen(cli, id);
      if (!yes) await cli.confirm(`Erase candidate c${target.id} in ${target.scope_id} for good?`);
      const purged = await purgeRow(CANDIDATES, ledger, target);
      return { json: { status: "purged" }, text: withCopies("Erased.", purged) };
    });

  program
    .command("extract")
    .description("let the configured model turn new sources into memories and candidates")
    .option("--retry", "also try the sources that were set aside")
    .run(async (cli, { retry }: { retry?: boolean }) => {
      const { describeExtraction, extract } = await import("../../memory/extraction/extract.js");
      const { cortex, scopeId } = await cli.scoped();
      const report = await extract(cortex.ledger, scopeId, cortex.config.extraction, cortex.log, { retry });
      return { json: report, text: describeExtraction(report), failed: report.stopped === "error" };
    });
};
