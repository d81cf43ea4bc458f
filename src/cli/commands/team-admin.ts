// What an admin does about a team's changes. These commands ask the server, with the token in `sync.token`.
import { z } from "zod";
import {
  type HeldDecision,
  heldDecidedSchema,
  heldRemovalSchema,
  sinceSchema,
  type TokenChange,
  tokenChangeSchema,
} from "../../model/team.js";
import { validate } from "../../system/validate.js";
import { type Cli, type CommandGroup, type Output, repeated, table } from "../command.js";

/** A GET, or with a body a POST. */
export async function askTeam<Reply>(cli: Cli, path: string, schema: z.ZodType<Reply>, body?: object): Promise<Reply> {
  const { askServer, configuredServer } = await import("../../replication/sync/remote.js");
  return askServer(configuredServer((await cli.cortex()).config.sync), path, schema, body);
}

interface Choice {
  by?: string;
  row?: string[];
  yes?: boolean;
}

const WHY = { burst: "one of many", restore: "older than the restore" };

async function held(cli: Cli, { by, row }: Choice) {
  const { scopeId } = await cli.scoped();
  const all = await askTeam(cli, `/api/held?${new URLSearchParams({ scope_id: scopeId })}`, z.array(heldRemovalSchema));
  const json = all.filter((each) => (by === undefined || each.written_by === by) && (!row || row.includes(each.uuid)));
  const rows = json.map(({ time, written_by, op, reason, kind, uuid, title }) => [
    time,
    written_by,
    op,
    WHY[reason],
    kind,
    uuid,
    title,
  ]);
  const text =
    rows.length > 0
      ? table([["TIME", "BY", "WANTS", "WHY HELD", "KIND", "ROW", "TITLE"], ...rows])
      : `Nothing is held in ${scopeId}.`;
  return { json, text };
}

const decision =
  (action: HeldDecision["action"]) =>
  async (cli: Cli, choice: Choice): Promise<Output> => {
    const { json, text } = await held(cli, choice);
    if (json.length === 0) return { json: { count: 0 }, text };
    if (action === "release" && !choice.yes) {
      cli.progress(text);
      await cli.confirm(`Carry out these ${json.length} for the whole team? A purge cannot be undone.`);
    }
    const body = { scope_id: json[0]?.scope_id, action, uuids: json.map(({ uuid }) => uuid) };
    const decided = await askTeam(cli, "/api/held", heldDecidedSchema, body);
    return { json: decided, text: `${action === "release" ? "Carried out" : "Dropped"}: ${decided.count}.` };
  };

const changeTable = (changes: readonly TokenChange[]): string =>
  table([
    ["TIME", "DID", "UNDO", "KIND", "ROW", "SCOPE", "TITLE"],
    ...changes.map(({ time, did, undo, kind, uuid, scope_id, title }) => [
      time,
      did,
      undo,
      kind,
      uuid,
      scope_id,
      title,
    ]),
  ]);

const pathOf = (token: string): string => `/api/tokens/${encodeURIComponent(token)}`;

async function changes(cli: Cli, token: string, options: { since?: string }) {
  const query = new URLSearchParams(validate(sinceSchema, options));
  const json = await askTeam(cli, `${pathOf(token)}/changes?${query}`, z.array(tokenChangeSchema));
  return { json, text: json.length > 0 ? changeTable(json) : "That token has changed nothing." };
}

async function undo(cli: Cli, token: string, { since, yes }: { since?: string; yes?: boolean }): Promise<Output> {
  if (!yes) {
    cli.progress((await changes(cli, token, since === undefined ? {} : { since })).text);
    await cli.confirm(`Undo what ${token} did, for the whole team?`);
  }
  const json = await askTeam(cli, `${pathOf(token)}/undo`, z.array(tokenChangeSchema), { since });
  const left = json.filter((change) => change.undo === "none");
  const lines = [`Undone: ${json.length - left.length}. The token works until you revoke it.`];
  if (left.length > 0)
    lines.push("Left as they are (sources, purges, and rows that were changed or ended since):", changeTable(left));
  return { json, text: lines.join("\n") };
}

export const teamAdminCommands: CommandGroup = (program) => {
  const team = program
    .command("team")
    .description("for an admin: decide on held removals, and list or undo what a token did")
    .examples("cortex team held", "cortex team discard --by ben", "cortex team undo ben --since 2031-01-31");
  const actions = [
    ["held", "list the scope's purges and retirements that wait for an admin", held],
    ["release", "carry them out", decision("release")],
    ["discard", "drop them, and keep the rows", decision("discard")],
  ] as const;
  for (const [name, description, run] of actions) {
    const command = team
      .command(name)
      .description(description)
      .option("--by <name>", "only this token's")
      .option("--row <uuid>", "only this row (repeatable)", repeated);
    if (name === "release") command.option("-y, --yes", "do not ask");
    command.run(run);
  }
  team
    .command("changes <token>")
    .description("list what a token, given by its name or id, wrote and removed")
    .option("--since <time>", "only from this time on")
    .run(changes);
  team
    .command("undo <token>")
    .description("take that back, wherever the token has the last word")
    .option("--since <time>", "only from this time on")
    .option("-y, --yes", "do not ask")
    .run(undo);
};
