import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Doubt } from "../../../src/model/attention.js";
import type { Conflict } from "../../../src/model/conflict.js";
import type { Edge, Observation } from "../../../src/model/wire.js";
import { call, type Loading, useAction, useGet } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { handle } from "../format.js";
import { useEditing } from "../parts/editor.js";
import { Badge, By, Facts, Time } from "../parts/labels.js";
import { Back, Heading, Section } from "../parts/layout.js";
import { Purge } from "../parts/purge.js";
import { Loaded, Notice, Problem } from "../parts/states.js";
import { go, linkTo, linkWith } from "../place.js";
import { useRight, useRole } from "../server.js";
import { DOUBTS } from "./attention.js";
import { startForgetting } from "./forget.js";
import { ChangedCode, Citations, useFreshness } from "./memory-citations.js";
import { MemoryEditor, NewMemory } from "./memory-editor.js";
import { audienceOf, Move } from "./memory-move.js";
import { Revisions } from "./memory-revisions.js";

/** Each type of link, as read from its start and from its end. */
const RELATIONS: Record<string, [string, string]> = {
  references: ["references", "referenced by"],
  relates_to: ["relates to", "relates to"],
  follows: ["follows", "followed by"],
  supersedes: ["supersedes", "superseded by"],
  contradicts: ["contradicts", "contradicted by"],
};

type Graph = { memories: Observation[]; links: Edge[] };

/** The graph holds no retired memory, and only an active one supersedes. */
function successorIn({ memories, links }: Graph, id: Observation["id"]): Observation | undefined {
  const link = links.find(({ relation_type, to_obs_id }) => relation_type === "supersedes" && to_obs_id === id);
  return memories.find((each) => each.id === link?.from_obs_id);
}

function Links({ memory, graph }: { memory: Observation; graph: Loading<Graph> }): VNode {
  return (
    <Section title="Links">
      <Loaded from={graph}>
        {({ memories, links }) =>
          links.length === 0 ? (
            <p class="muted">No other memory is linked to it.</p>
          ) : (
            links.map(({ id, from_obs_id, to_obs_id, relation_type, reasoning }) => {
              const outward = from_obs_id === memory.id;
              const other = outward ? to_obs_id : from_obs_id;
              const relation = RELATIONS[relation_type]?.[outward ? 0 : 1] ?? relation_type;
              return (
                <div key={id}>
                  <p class="muted small">
                    {relation}
                    {relation === "superseded by" && ", so not recalled"}
                  </p>
                  <a href={linkTo("memories", { id: other })}>{memories.find((each) => each.id === other)?.title}</a>
                  {reasoning && <p class="muted small text">{reasoning}</p>}
                </div>
              );
            })
          )
        }
      </Loaded>
    </Section>
  );
}

function MemoryView({ memory }: { memory: Observation }): VNode {
  const { id, uuid, title, content, type, scope_id, retired_at, tags, written_by } = memory;
  const [editing, setEditing] = useEditing(uuid);
  const { busy, error, run } = useAction();
  const row = { personal: memory.scope === "personal", written_by };
  const mayWrite = useRight("write", row, "write");
  const mayPurge = useRight("review", row, "write");
  const mayChange = mayWrite && !retired_at;
  const isSynced = useRole()?.team;
  const freshness = useFreshness(memory);
  const graph = useGet<Graph>(`graph/${id}/subgraph`);
  const successor = graph.data && successorIn(graph.data, id);
  const conflicts = useGet<Conflict[]>("conflicts", { scope_id, limit: 1000 }).data;
  const doubts = useGet<Doubt[]>("attention", { scope_id }).data?.filter((each) => each.id === id);
  // The citations and links lead on within the memory's own scope, whichever the address named.
  useLayoutEffect(() => go(linkWith({ scope: scope_id }), { replace: true }), [scope_id]);
  const toggle = (): Promise<void> =>
    run(async () => {
      await call("POST", `observations/${id}/${retired_at ? "restore" : "archive"}`, {});
      if (!retired_at) return "Retired. Agents no longer recall it.";
      return successor ? "Restored, but a newer memory supersedes it, so agents do not recall it." : "Restored.";
    });
  const about = (
    <>
      <Badge>{type}</Badge>
      {(row.personal || isSynced) && <Badge tone="accent">{audienceOf(memory)}</Badge>}
      <span>{handle("#", id)}</span>
      <span>revision {memory.revision}</span>
      <By name={written_by} />
    </>
  );
  return (
    <>
      <Heading title={title} about={about}>
        {mayChange && !editing && (
          <button type="button" class="button" aria-keyshortcuts="e" onClick={() => setEditing(true)}>
            Edit
          </button>
        )}
        {mayChange && !editing && !IS_TEAM && !successor && !memory.topic_key.startsWith("experience/") && (
          <Move memory={memory} />
        )}
        {mayWrite && (!editing || retired_at) && (
          <button type="button" class="button" disabled={busy} onClick={toggle}>
            {retired_at ? "Restore" : "Retire"}
          </button>
        )}
        {!IS_TEAM && !editing && (
          <button type="button" class="button" onClick={() => startForgetting(title)}>
            Forget
          </button>
        )}
        {mayPurge && !editing && (
          <Purge what="memory" path={`observations/${id}`} next="memories" draft={uuid}>
            It is erased with all its revisions and links, wherever it was synced.
          </Purge>
        )}
      </Heading>
      <Problem error={error} />
      {retired_at && (
        <Notice tone="warn">
          Retired <Time at={retired_at} />. Agents no longer recall it.
        </Notice>
      )}
      {successor && !retired_at && (
        <Notice tone="warn">
          Superseded by <a href={linkTo("memories", { id: successor.id })}>{handle("#", successor.id)}</a>, so agents do
          not recall it.
        </Notice>
      )}
      {conflicts?.some((each) => each.id === uuid) && (
        <Notice tone="warn">
          This memory has a conflict: it was edited on two machines at once.{" "}
          <a href={linkTo("conflicts")}>Compare the versions</a>
        </Notice>
      )}
      {doubts?.map(({ why, detail }) => (
        <Notice key={why + detail} tone="warn">
          {DOUBTS[why](detail)}
        </Notice>
      ))}
      <div class="columns">
        <div class="stack">
          {editing ? (
            <MemoryEditor memory={memory} onClose={() => setEditing(false)} />
          ) : (
            <p class="card text content" dir="auto">
              {content}
            </p>
          )}
          {freshness.data?.citations.map(
            (state, position) =>
              state !== "fresh" &&
              memory.citations[position] && (
                <ChangedCode
                  key={position}
                  memory={memory}
                  directory={freshness.data?.directory as string}
                  position={position}
                  mayChange={mayChange}
                />
              ),
          )}
          <Revisions memory={memory} />
        </div>
        <div class="stack">
          <Section title="Details">
            <Facts
              of={{
                Created: <Time at={memory.created_at} />,
                Changed: memory.revision > 1 && <Time at={memory.updated_at} />,
                Origin: memory.source,
                Confidence: memory.confidence < 1 && `${Math.round(memory.confidence * 100)}%`,
                Topic: memory.topic_key && <code>{memory.topic_key}</code>,
                Tags: tags.join(", "),
                Session: memory.session_id && (
                  <a href={linkTo("sessions", { id: memory.session_id })}>{memory.session_id}</a>
                ),
              }}
            />
          </Section>
          <Citations memory={memory} freshness={freshness} mayChange={mayChange} />
          <Links memory={memory} graph={graph} />
        </div>
      </div>
    </>
  );
}

function StoredMemory({ id }: { id: string }): VNode {
  const found = useGet<Observation>(`observations/${encodeURIComponent(id)}`, { retired: true });
  return (
    <>
      <Back to="memories" />
      <Loaded from={found}>{(memory) => <MemoryView memory={memory} />}</Loaded>
    </>
  );
}

export const MemoryPage = ({ id }: { id: string }): VNode => (id === "new" ? <NewMemory /> : <StoredMemory id={id} />);
