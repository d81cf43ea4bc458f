import type { VNode } from "preact";
import type { Conflict, ConflictVersion } from "../../../src/model/conflict.js";
import { type ApiError, call, lose, useAction, useGet } from "../api.js";
import { dropDraft } from "../drafts.js";
import { sentence } from "../format.js";
import { Side } from "../parts/difference.js";
import { Editor, type Field, useEditing } from "../parts/editor.js";
import { Badge, By, Facts, State, Time } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { RolledBack } from "../parts/rolled-back.js";
import { Empty, Loaded, Notice, Problem } from "../parts/states.js";
import { linkTo } from "../place.js";
import { useRight, useServer } from "../server.js";
import { listOf, memoryFields, type Wording } from "./memory-editor.js";

const SHOWN = 100;
const PAGE_OF: Record<string, string> = { memory: "memories", handoff: "handoffs", candidate: "review" };
/** Shown before the other fields. */
const LEADING = ["title", "content", "objective", "command", "path", "name", "situation"];
/** Bookkeeping, which is shown only where the versions differ in it. */
const LESSER = ["kind", "confidence", "origin", "personal", "automatic", "topic_key"];

const rankOf = (name: string): number => (LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length);

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(value.some((each) => /\s/.test(textOf(each))) ? "\n" : ", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const { anchor, ...shown } = value as Record<string, unknown>;
  return anchor ? `${shown.path}:${shown.from}-${shown.to}` : Object.values(shown).map(textOf).join(" · ");
}

/** Every field of one version, with the words marked that the other lacks. */
function Whole({ version, other }: { version: ConflictVersion; other: ConflictVersion }): VNode {
  // Each machine stores the fields in its own order, and the sides must line up.
  const names = Object.keys({ ...version.state, ...other.state })
    .filter((name) => name !== "retired")
    .sort((a, b) => rankOf(a) - rankOf(b) || a.localeCompare(b));
  const facts = names.flatMap((name) => {
    const [text, theirs] = [textOf(version.state[name]), textOf(other.state[name])];
    if (text === theirs && (text === "" || LESSER.includes(name))) return [];
    const shown = (
      <p class="text" dir="auto">
        {text ? <Side text={text} other={theirs} mark="ins" /> : <span class="muted">none</span>}
      </p>
    );
    return [[sentence(name), shown]];
  });
  return <Facts of={Object.fromEntries(facts)} />;
}

/** The form starts with what every version says, so that nothing is lost unless the user deletes it. */
function combinedFields(kind: string, base: ConflictVersion, versions: ConflictVersion[], types: string[]): Field[] {
  const all = (name: string): string[] => [...new Set(versions.flatMap(({ state }) => (state[name] as string) || []))];
  if (kind === "memory") {
    const wording = { ...(base.state as Wording), content: all("content").join("\n\n"), tags: all("tags") };
    return memoryFields(wording, types);
  }
  return ["objective", "next_step"].flatMap((name) =>
    all(name).length > 0 ? { name, value: all(name).join("\n\n"), rows: 4 } : [],
  );
}

function ConflictCard({ conflict: { id, kind, item_id, title, versions } }: { conflict: Conflict }): VNode {
  const { busy, error, run } = useAction();
  const maySettle = useRight(kind === "candidate" ? "review" : "write");
  const draft = { name: `combine ${id}`, label: `combining “${title}”`, link: linkTo("conflicts") };
  const [combining, setCombining] = useEditing(draft.name);
  const types = useServer().memory_types;
  const [current, rival] = versions as [ConflictVersion, ConflictVersion];
  const base = versions.find(({ status }) => !["retired", "closed"].includes(status)) ?? current;

  async function settle({ uuid }: ConflictVersion, combined?: object): Promise<string> {
    try {
      await call("POST", `conflicts/${id}/settle`, { keep: uuid, seen: versions.map((each) => each.uuid), combined });
    } catch (thrown) {
      if ((thrown as ApiError).code !== "conflict") throw thrown;
      return lose(`Someone settled or changed “${title}” while you were reading, so your choice was not recorded.`);
    }
    dropDraft(draft.name);
    return "Settled. The other versions stay in the history.";
  }
  const keep = (version: ConflictVersion, { detail: clicks }: MouseEvent): void => {
    // The second half of a double click would land on the conflict that has moved up into this one's place.
    if (clicks <= 1) void run(() => settle(version));
  };
  return (
    <article class="card stack" aria-label={title} tabIndex={-1} data-row>
      <header class="spread">
        <h2 class="headline" dir="auto">
          <Badge tone="accent">{kind}</Badge>{" "}
          <a href={linkTo(PAGE_OF[kind] ?? "conflicts", { id: item_id })}>{title}</a>
        </h2>
        {maySettle && kind !== "candidate" && !combining && (
          <button type="button" class="button" onClick={() => setCombining(true)}>
            Combine
          </button>
        )}
      </header>
      <div class="sides">
        {versions.map((version) => (
          <section key={version.uuid} class="version stack" aria-label={`Version ${version.uuid.slice(0, 8)}`}>
            <p class="meta">
              <b>{version.current ? "In use now" : "Another version"}</b>
              {version.status !== "active" && <State is={version.status} />}
              <By name={version.written_by} />
              <Time at={version.created_at} />
            </p>
            <Whole version={version} other={version.current ? (rival ?? current) : current} />
            {maySettle && !combining && (
              <button type="button" class="button" disabled={busy} onClick={(event) => keep(version, event)}>
                Keep this
              </button>
            )}
          </section>
        ))}
      </div>
      {combining && (
        <Editor
          draft={draft}
          fields={combinedFields(kind, base, versions, types)}
          note={() => <p class="muted small">Citations and other lists keep the entries of every version.</p>}
          save={({ tags, ...text }) => settle(base, { ...text, tags: listOf(tags) })}
          onClose={() => setCombining(false)}
        />
      )}
      <Problem error={error} />
    </article>
  );
}

export function ConflictsPage({ scope }: { scope: string }): VNode {
  const conflicts = useGet<Conflict[]>("conflicts", { scope_id: scope, limit: SHOWN });
  return (
    <>
      <Heading title="Conflicts" about="What was edited on two machines at once. Every version is kept." />
      <Loaded from={conflicts}>
        {(all) => (
          <div class="stack">
            {all.length === 0 && <Empty icon="branch" title="No conflicts" />}
            {all.map((conflict) => (
              <ConflictCard key={conflict.id} conflict={conflict} />
            ))}
            {all.length === SHOWN && (
              <Notice tone="plain">These are the first {SHOWN}. Settle some to see more.</Notice>
            )}
          </div>
        )}
      </Loaded>
      <RolledBack scope={scope} />
    </>
  );
}
