import { nameBasedUuid } from "../../memory/ids.js";
import {
  type ImportedMemory,
  type StoredMemory,
  storeImportedLink,
  storeWantedMemories,
  wantedMemories,
} from "../../memory/imported/memories.js";
import { type ImportedSession, type ImportedSource, noteSessions } from "../../memory/imported/sessions.js";
import type { ScopeWrite } from "../../memory/ledger.js";
import { MAX_MEMORY_BYTES } from "../../model/fields.js";
import type { LINK_TYPES } from "../../model/link.js";
import { clipBytes } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import type { ImportJob } from "../importer.js";
import { addSources, BATCH, paced, sourcesOf } from "../writes.js";
import { continuationsOf, type ForeignMemory, stateFrom } from "./memory.js";

interface ForeignSession {
  id: string;
  project?: string;
  directory?: string;
  host?: string;
  started_at?: string;
  ended_at?: string;
  summary?: string;
}

export type ForeignPrompt = Pick<ForeignMemory, "session_id" | "project" | "created_at"> & { content: string };

export interface ForeignLink {
  /** The `key` or `alias` of each memory. */
  from: string;
  to: string;
  type: (typeof LINK_TYPES)[number];
  weight?: number;
  confidence?: number;
  reasoning?: string;
  created_at?: string;
}

/** How many rows of each kind were stored. */
export interface Counts {
  sessions: number;
  observations: number;
  prompts: number;
}

type Stored = StoredMemory & { scopeId: string };
type ResolvedLink = Omit<ForeignLink, "from" | "to"> & { from: Stored; to: Stored };
/** `sources` hold the whole text, when it is too long for a memory. */
type MemoryWithSources = ImportedMemory & { sources: ImportedSource[] };

/** The scope of rows that name no project, nor a session that does. */
const NO_PROJECT = "unassigned";
const MAX_REASONING_BYTES = 4096;

/** Collects rows by scope, and stores them once there are enough for a transaction. */
class Batcher<T> {
  private readonly scopes = new Map<string, T[]>();
  private rows = 0;
  private characters = 0;

  constructor(private readonly store: (scopeId: string, rows: T[]) => Promise<void>) {}

  async add(scopeId: string, row: T, characters = 0): Promise<void> {
    this.scopes.set(scopeId, [...(this.scopes.get(scopeId) ?? []), row]);
    this.characters += characters;
    if (++this.rows >= BATCH.rows || this.characters >= BATCH.characters) await this.flush();
  }

  async flush(): Promise<void> {
    for (const [scopeId, rows] of this.scopes) await this.store(scopeId, rows);
    this.scopes.clear();
    [this.rows, this.characters] = [0, 0];
  }
}

/** Stores the rows of one database or export of another tool. Give it sessions first and links last. */
export class MemoryWriter {
  private readonly counts: Counts = { sessions: 0, observations: 0, prompts: 0 };
  private readonly now = new Date().toISOString();
  private readonly projectOfSession = new Map<string | undefined, string | undefined>();
  private readonly stored = new Map<string, Stored>();

  private readonly sessions = new Batcher<ImportedSession>((scopeId, rows) => this.putSessions(scopeId, rows));
  private readonly memories = new Batcher<MemoryWithSources>((scopeId, rows) => this.putMemories(scopeId, rows));
  private readonly prompts = new Batcher<ImportedSource>(async (scopeId, rows) => {
    this.counts.prompts += await addSources(this.job, scopeId, rows, { asPrompts: true });
  });
  private readonly links = new Batcher<ResolvedLink>((scopeId, rows) =>
    paced(() => this.job.ledger.write(scopeId, (write) => this.putLinks(write, rows))),
  );

  /** `parentOf` is for a tool that gives a worktree a project of its own. */
  constructor(
    private readonly job: ImportJob,
    private readonly parentOf?: (project: string) => string | undefined,
  ) {}

  async session(session: ForeignSession): Promise<void> {
    const { id, project, directory = "", host, started_at = this.now, ended_at, summary } = session;
    this.projectOfSession.set(id, project);
    const scopeId = this.scopeOf({ project, session_id: id });
    if (directory !== "") this.job.report.projects.get(scopeId)?.directories.add(directory);
    const text = summary === undefined ? null : clipBytes(redact(summary), MAX_MEMORY_BYTES);
    const row = { session_id: id, directory, host, started_at, ended_at: ended_at ?? null, summary: text };
    await this.sessions.add(scopeId, row, text?.length);
  }

  async memory(memory: ForeignMemory): Promise<void> {
    const made = stateFrom(memory);
    if (!made) return this.skip();
    const { key, alias, session_id = "", created_at = this.now, updated_at = created_at } = memory;
    const scopeId = this.scopeOf(memory);
    // Without an id and a time, only its text tells a row from those of other files.
    const identity = key && memory.created_at ? [key, created_at.slice(0, 19)] : [made.state.title, made.state.content];
    const whole = { session_id: session_id || NO_PROJECT, author: "assistant", occurred_at: created_at } as const;
    // A personal memory never leaves this machine, and a source may. So its rest goes into further memories.
    const further = made.whole && made.state.personal ? continuationsOf(made.state, made.whole) : [];
    const sources = made.whole && !made.state.personal ? sourcesOf({ ...whole, text: made.whole }) : [];
    const incoming: MemoryWithSources = {
      uuid: nameBasedUuid(scopeId, session_id, ...identity),
      state: { ...made.state, evidence: sources.slice(0, 64).map((source) => source.source_id) },
      ...{ session_id, created_at, updated_at, sources },
      found: ({ id, uuid, scope_key }) => {
        for (const name of [key, alias]) if (name) this.stored.set(name, { id, uuid, scope_key, scopeId });
      },
    };
    await this.memories.add(scopeId, incoming, made.state.content.length);
    for (const [index, state] of further.entries()) {
      const uuid = nameBasedUuid(incoming.uuid, `${index}`);
      await this.memories.add(scopeId, { ...incoming, uuid, state, found() {} }, state.content.length);
    }
  }

  async prompt(prompt: ForeignPrompt): Promise<void> {
    const { session_id = NO_PROJECT, content: text, created_at: occurred_at = this.now } = prompt;
    const sources = sourcesOf({ session_id, author: "user", text, occurred_at });
    if (sources.length === 0) this.skip();
    for (const source of sources) await this.prompts.add(this.scopeOf(prompt), source, source.content.length);
  }

  /** One whose memories were left out, or are in two scopes, is skipped. */
  async link(link: ForeignLink): Promise<void> {
    await this.memories.flush();
    const [from, to] = [this.stored.get(link.from), this.stored.get(link.to)];
    if (!from || from.scope_key !== to?.scope_key || from.id === to.id) return this.skip();
    await this.links.add(from.scopeId, { ...link, from, to });
  }

  /** Counts a row that its tool had deleted, or that says nothing. */
  skip(): void {
    this.job.report.skipped++;
  }

  async finish(): Promise<Counts> {
    for (const batcher of [this.sessions, this.memories, this.prompts, this.links]) await batcher.flush();
    return this.counts;
  }

  private scopeOf({ project, session_id }: Pick<ForeignPrompt, "project" | "session_id">): string {
    const { scope, report } = this.job;
    if (scope !== undefined) return scope;
    const name = project ?? this.projectOfSession.get(session_id) ?? NO_PROJECT;
    const known = report.projects.get(name) ?? {
      directories: new Set(),
      sessions: new Set(),
      parent: this.parentOf?.(name),
    };
    if (session_id) known.sessions.add(session_id);
    report.projects.set(name, known);
    return name;
  }

  private async putSessions(scopeId: string, rows: ImportedSession[]): Promise<void> {
    const { report } = this.job;
    const { added, purged } = await paced(() => noteSessions(this.job, scopeId, rows));
    this.counts.sessions += added;
    report.imported += added;
    report.leftOut(rows.length - added, purged);
  }

  private async putMemories(scopeId: string, rows: MemoryWithSources[]): Promise<void> {
    const { job } = this;
    const { wanted, purged } = await wantedMemories(job, scopeId, rows);
    for (const { sources } of wanted) for (const source of sources) await addSources(job, scopeId, [source]);
    const store = async (write: ScopeWrite): Promise<number> => {
      const stored = await storeWantedMemories(job, write, wanted);
      job.report.added(write.scope.scope_id, stored);
      return stored;
    };
    const added = wanted.length > 0 ? await paced(() => job.ledger.write(scopeId, store)) : 0;
    this.counts.observations += added;
    job.report.leftOut(rows.length - added, purged);
  }

  private async putLinks(write: ScopeWrite, links: readonly ResolvedLink[]): Promise<void> {
    for (const { type, weight, confidence, reasoning, created_at = write.now, from, to } of links) {
      const uuid = nameBasedUuid(from.uuid, to.uuid, type);
      const row = {
        ...{ uuid, from_row: from.id, to_row: to.id, type, created_at, origin: "import" },
        weight: weight || 1,
        confidence: confidence || 1,
        reasoning: reasoning ? clipBytes(redact(reasoning), MAX_REASONING_BYTES) : null,
      };
      if (await storeImportedLink(write, row)) this.job.report.imported++;
      else this.skip();
    }
  }
}
