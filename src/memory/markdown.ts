import { handleOf } from "../model/fields.js";
import { recallableAmong } from "../store/memories.js";
import { idsOf, pagesIn } from "../store/rows.js";
import type { ScopeRow } from "../store/scopes.js";
import { type Db, publicId, type Store } from "../store/store.js";
import { candidateHeadline, describeCandidate, handoffHeadline, handoffMarkdown } from "./describe-work.js";
import { scopesToExport } from "./entries/export.js";
import { CANDIDATES } from "./kinds/candidate.js";
import { HANDOFFS } from "./kinds/handoff.js";
import { MEMORIES } from "./kinds/memory.js";
import { SOURCES } from "./kinds/source.js";
import type { Ledger } from "./ledger.js";
import { stateOf } from "./memory.js";
import { viewsOf } from "./records.js";
import { requireKnownScope } from "./scopes.js";

type Section = (store: Store, db: Db, scope: ScopeRow) => AsyncGenerator<string>;

const inline = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*<[]/g, "\\$&");
const heading = (level: number, text: string): string => `${"#".repeat(level)} ${inline(text)}\n\n`;
const facts = (...parts: (string | false | null)[]): string => `${inline(parts.filter(Boolean).join(" · "))}\n\n`;

/** Stored text, verbatim, in a fence that it cannot close. */
function block(text: string): string {
  const fence = (text.match(/`{3,}/g) ?? []).reduce((longest, run) => (run < longest ? longest : `${run}\``), "```");
  return `${fence}\n${text}\n${fence}\n\n`;
}

const visible = <Row extends { hidden_at: string | null }>(rows: Row[]): Row[] => rows.filter((row) => !row.hidden_at);

const memories: Section = async function* (store, db, scope) {
  for await (const page of pagesIn(db, MEMORIES, scope.id)) {
    const current = new Set(idsOf(await recallableAmong(db, idsOf(page))));
    for (const row of visible(page)) {
      const { title, content, type, personal, topic_key, tags, citations, retired } = stateOf(row);
      yield heading(3, title) +
        facts(
          `${type} ${handleOf("memory", publicId(store, row))}`,
          !current.has(row.id) && (retired ? "retired" : "superseded"),
          personal && "personal",
          row.updated_at,
          topic_key && `topic ${topic_key}`,
          tags.length > 0 && `tags ${tags.join(", ")}`,
          ...citations.map(({ path, from, to }) => `cites ${path}:${from}-${to}`),
        ) +
        block(content);
    }
  }
};

const work: Section = async function* (store, db, scope) {
  const { id, scope_id } = scope;
  for await (const page of pagesIn(db, HANDOFFS, id)) {
    for (const handoff of await viewsOf(HANDOFFS, { store, db, scope }, visible(page))) {
      yield heading(3, handoffHeadline(handoff)) + block(handoffMarkdown(handoff));
    }
  }
  for await (const page of pagesIn(db, CANDIDATES, id)) {
    for (const candidate of visible(page).map((row) => CANDIDATES.view(store, scope_id, row))) {
      yield heading(3, candidateHeadline(candidate)) + block(describeCandidate(candidate));
    }
  }
};

const sources: Section = async function* (store, db, scope) {
  let session: string | null | undefined;
  for await (const page of pagesIn(db, SOURCES, scope.id)) {
    for (const row of visible(page)) {
      if (row.session_id !== session) yield heading(3, row.session_id ? `Session ${row.session_id}` : "No session");
      session = row.session_id;
      yield facts(handleOf("source", publicId(store, row)), row.author, row.occurred_at) + block(row.content);
    }
  }
};

const SECTIONS = { Memories: memories, "Handoffs and candidates": work, Sources: sources };

/** What each scope holds now, for a person to read. It has no history and nothing hidden, and cannot be imported. */
export async function* exportMarkdown(ledger: Ledger, db: Db, scopeId?: string): AsyncGenerator<string> {
  if (scopeId !== undefined) await requireKnownScope(ledger, db, scopeId, "read");
  for (const { row } of await scopesToExport(ledger, db, scopeId)) {
    if (!row) continue;
    yield heading(1, row.scope_id);
    for (const [title, section] of Object.entries(SECTIONS)) {
      let opening = heading(2, title);
      for await (const text of section(ledger.store, db, row)) {
        yield opening + text;
        opening = "";
      }
    }
  }
}
