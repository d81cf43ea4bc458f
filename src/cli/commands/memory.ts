import { shareCandidate } from "../../memory/candidates.js";
import { describeMemory, memoryHeadline, showItem, sourceHeadline } from "../../memory/describe.js";
import { describeCandidate } from "../../memory/describe-work.js";
import { parseId, type Target } from "../../memory/ids.js";
import type { Ledger } from "../../memory/ledger.js";
import { linkMemories } from "../../memory/links.js";
import {
  listMemories,
  memoryHistory,
  restoreMemory,
  retireMemory,
  saveMemory,
  updateMemory,
} from "../../memory/memories.js";
import { noteOn } from "../../memory/memory.js";
import { readScopeStatus } from "../../memory/scopes.js";
import { listSources } from "../../memory/sources.js";
import { shareMemory } from "../../memory/stated.js";
import { handleOf } from "../../model/fields.js";
import { LINK_TYPES, type LinkFields } from "../../model/link.js";
import { MEMORY_TYPES, type Memory, type MemoryFields } from "../../model/memory.js";
import { explainEmpty } from "../../model/scope.js";
import type { Source } from "../../model/source.js";
import { rethrowWithObservation, toEdge, toObservation } from "../../model/wire.js";
import { maskedInScope } from "../../pipeline/session/masked.js";
import { citeCode } from "../../recall/citations/cite.js";
import { USER_SCOPE } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { clipBytes } from "../../text/clip.js";
import { redactingWith } from "../../text/redact.js";
import { type Cli, type CliCommand, type CommandGroup, integer, type Output, orStdin, repeated } from "../command.js";

interface FieldOptions {
  type?: string;
  topic?: string;
  personal?: boolean;
  tag?: string[];
  cite?: string[];
  evidence?: string[];
  title?: string;
  content?: string;
}

interface ListOptions {
  global?: boolean;
  type?: string;
  retired?: boolean;
  sources?: boolean;
  limit: number;
  offset?: number;
}

/** Local ids are unique in the database, so only an explicit `--scope` narrows them. */
export const targetOf = (cli: Cli, id: string | number): Target => ({ id: parseId(id), scope_id: cli.options.scope });

function withFieldOptions(command: CliCommand): CliCommand {
  return command
    .option("--type <type>", MEMORY_TYPES.join(", "))
    .option("--topic <key>", "saving under the same key again revises the memory")
    .option("--personal", "never sync it")
    .option("--tag <tag>", "a tag (repeatable)", repeated)
    .option("--cite <path:from-to>", "lines of code that it is about (repeatable)", repeated)
    .option("--evidence <source_id>", "a source that it rests on (repeatable)", repeated);
}

async function toFields(cli: Cli, options: FieldOptions): Promise<Partial<MemoryFields>> {
  const { title, type, topic, personal, tag, cite, evidence } = options;
  const citations = cite && citeCode(cli.project().checkout.root, cite, process.cwd());
  const content = options.content && (await orStdin(options.content));
  return { title, content, type, topic_key: topic, personal, tags: tag, citations, evidence };
}

async function chosenScope(cli: Cli, { global }: { global?: boolean }): Promise<{ ledger: Ledger; scopeId: string }> {
  if (!global) return cli.scoped();
  if (cli.options.scope !== undefined) throw new CortexError("invalid_request", "give --global or --scope, not both");
  return { ledger: (await cli.cortex()).ledger, scopeId: USER_SCOPE };
}

/** `c3` names a candidate. The copy is printed whole, since all of it goes to the team. */
async function share(cli: Cli, id: string): Promise<Output> {
  const { ledger } = await cli.cortex();
  if (!/^c\d+$/.test(id)) {
    const memory = await shareMemory(ledger, targetOf(cli, id));
    return { json: toObservation(memory), text: `Shared ${memoryHeadline(memory)}. It syncs with ${memory.scope_id}.` };
  }
  const copy = await shareCandidate(ledger, targetOf(cli, id.slice(1)));
  return { json: copy, text: `Proposed to the team: ${describeCandidate(copy)}` };
}

function withNote(cli: Cli, note: string | undefined, output: Output): Output {
  if (note && cli.options.json) cli.progress(note);
  return note ? { ...output, text: `${output.text}\n${note}` } : output;
}

async function save(
  cli: Cli,
  title: string,
  content: string,
  options: FieldOptions & { global?: boolean },
): Promise<Output> {
  const { ledger, scopeId } = await chosenScope(cli, options);
  if (scopeId === USER_SCOPE) options = { type: "preference", ...options, personal: true };
  const before = await readScopeStatus(ledger, scopeId);
  const fields = (await toFields(cli, { ...options, title, content })) as MemoryFields;
  const [memory, note] = await redactingWith(
    await maskedInScope(await cli.cortex(), scopeId),
    async () => [await saveMemory(ledger, scopeId, fields), noteOn(fields)] as const,
  );
  if (scopeId !== USER_SCOPE && !before.known && before.similar.length > 0) {
    cli.progress(`note: this is the first write to ${scopeId}. Similar scopes with data: ${before.similar.join(", ")}`);
  }
  const verb = { created: "Saved", updated: "Revised", duplicate: "Already saved as" }[memory.status];
  return withNote(cli, note, {
    json: toObservation(memory),
    text: `${verb} ${handleOf("memory", memory.id)} in ${memory.scope_id}`,
  });
}

const onTheWire = (item: Memory | Source): object => ("origin" in item ? toObservation(item) : item);

const lineOf = (item: Memory | Source): string =>
  "origin" in item
    ? memoryHeadline(item)
    : `${sourceHeadline(item)} ${clipBytes(item.content.replace(/\s+/g, " "), 100)}`;

async function list(cli: Cli, { type, retired, sources, global, ...page }: ListOptions): Promise<Output> {
  const { ledger, scopeId } = await chosenScope(cli, { global });
  const filter = { ...page, types: type ? [type] : undefined, state: retired ? "retired" : "active" } as const;
  const found = sources
    ? await listSources(ledger, scopeId, { ...page, byTime: true })
    : await listMemories(ledger, scopeId, filter);
  const json = found.map(onTheWire);
  if (found.length > 0) return { json, text: found.map(lineOf).join("\n") };
  const text = explainEmpty(scopeId, await readScopeStatus(ledger, scopeId), "Nothing to list");
  if (cli.options.json) cli.progress(text);
  return { json, text };
}

async function edit(cli: Cli, id: string, options: FieldOptions & { revision?: number }): Promise<Output> {
  const patch = await toFields(cli, options);
  const memory = await updateMemory((await cli.cortex()).ledger, targetOf(cli, id), patch, options.revision).catch(
    rethrowWithObservation,
  );
  return withNote(cli, noteOn(patch), { json: toObservation(memory), text: describeMemory(memory) });
}

async function history(cli: Cli, id: string): Promise<Output> {
  const revisions = await memoryHistory((await cli.cortex()).ledger, targetOf(cli, id), 1000);
  const entries = revisions.map(
    (each) =>
      `Revision ${each.revision} (${each.reason}, ${each.created_at}${each.written_by ? `, by ${each.written_by}` : ""}): ${each.title}\n${each.content}`,
  );
  return { json: revisions, text: entries.join("\n\n") };
}

export const memoryCommands: CommandGroup = (program) => {
  withFieldOptions(
    program.command("save <title> <content>").description("save a memory; content `-` reads standard input"),
  )
    .option("--global", "for all your projects, and never synced; the type defaults to preference")
    .examples(
      'cortex save "Commits" "Write conventional commits" --global',
      'cortex save "Package manager" "We use pnpm, not npm" --type decision --topic tooling/pm',
      'cortex save "Retry rule" "Only GETs are retried" --cite src/http.ts:40-62',
    )
    .run(save);

  program
    .command("list")
    .description("list the scope's memories, newest first")
    .option("--type <type>", "only this type")
    .option("--retired", "retired memories instead")
    .option("--global", "those for all your projects instead")
    .option("--sources", "sources instead")
    .option("--limit <n>", "how many", integer, 20)
    .option("--offset <n>", "how many to skip", integer)
    .examples("cortex list --type decision", "cortex list --sources --limit 5")
    .run(list);

  program
    .command("show <id>")
    .description("print a memory (12) or a source (s12)")
    .run(async (cli, handle: string) => {
      const { item, text } = await showItem((await cli.cortex()).ledger, handle, cli.options.scope);
      return { json: onTheWire(item), text };
    });

  withFieldOptions(program.command("edit <id>").description("change a memory; its earlier revisions stay"))
    .option("--no-personal", "let it sync")
    .option("--title <text>", "the new title")
    .option("--content <text>", "the new content; `-` reads standard input")
    .option("--revision <n>", "fail unless the memory is still at this revision", integer)
    .examples('cortex edit 12 --content "We use bun now" --revision 1')
    .run(edit);

  program
    .command("share <id>")
    .description("let a personal memory (12) sync with its scope, or propose a personal candidate (c3) to the team")
    .run(share);

  program.command("history <id>").description("print a memory's revisions, newest first").run(history);

  for (const [name, change, description, done] of [
    ["retire", retireMemory, "take a memory out of recall and keep its history", "Retired"],
    ["restore", restoreMemory, "bring a retired memory back", "Restored"],
  ] as const) {
    program
      .command(`${name} <id>`)
      .description(description)
      .run(async (cli, id: string) => {
        const memory = await change((await cli.cortex()).ledger, targetOf(cli, id));
        return { json: toObservation(memory), text: `${done} ${memoryHeadline(memory)}` };
      });
  }

  program
    .command("link <from> <type> <to>")
    .description(`link two memories: ${LINK_TYPES.join(", ")}`)
    .examples("cortex link 14 supersedes 12    # recall no longer returns 12")
    .run(async (cli, from: string, type: LinkFields["type"], to: string) => {
      const link = await linkMemories((await cli.cortex()).ledger, targetOf(cli, from), parseId(to), { type });
      return { json: toEdge(link), text: `Linked: #${link.from} ${type} #${link.to}` };
    });
};
