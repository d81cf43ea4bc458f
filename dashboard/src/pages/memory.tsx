import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CheckedCitations } from "../../../src/model/server.js";
import type { Edge, Observation } from "../../../src/model/wire.js";
import { call, get, useAction, useGet, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { handle } from "../format.js";
import { Evidence } from "../parts/evidence.js";
import { Badge, Facts, State, Time } from "../parts/labels.js";
import { Back, Heading, Section } from "../parts/layout.js";
import { Purge } from "../parts/purge.js";
import { Loaded, Notice, Problem } from "../parts/states.js";
import { go, linkTo, linkWith } from "../place.js";
import { useRight } from "../server.js";
import { MemoryEditor } from "./memory-editor.js";
import { Revisions } from "./memory-revisions.js";

/** Each type of link, as read from its start and from its end. */
const RELATIONS: Record<string, [string, string]> = {
  references: ["references", "referenced by"],
  relates_to: ["relates to", "relates to"],
  follows: ["follows", "followed by"],
  supersedes: ["supersedes", "superseded by"],
  contradicts: ["contradicts", "contradicted by"],
};

function Citations({ memory: { id, revision, citations, evidence } }: { memory: Observation }): VNode {
  const check = async (): Promise<CheckedCitations> =>
    IS_TEAM || citations.length === 0 ? { citations: [] } : get(`observations/${id}/freshness`);
  const { data: checked, error } = useLoad(check, [id, revision]);
  return (
    <Section title="Citations">
      {citations.length + evidence.length === 0 && <p class="muted">It cites no code and no source.</p>}
      {citations.map(({ path, from, to }, index) => (
        <p key={`${path}:${from}-${to}`} class="spread">
          <code>{`${path}:${from}-${to}`}</code>
          {checked && <State is={checked.citations[index] ?? "not checked"} />}
        </p>
      ))}
      {evidence.map((sourceId) => (
        <Evidence key={sourceId} entry={`source:${sourceId}`} />
      ))}
      <Problem error={error} />
      {checked && citations.length > 0 && (
        <p class="muted small">
          {checked.directory
            ? `Checked just now against ${checked.directory}.`
            : IS_TEAM
              ? "The team server reads no files, so each laptop checks these."
              : 'To check these, run "cortex dashboard" once in the project\'s folder.'}
        </p>
      )}
    </Section>
  );
}

function Links({ memory }: { memory: Observation }): VNode {
  const graph = useGet<{ memories: Observation[]; links: Edge[] }>(`graph/${memory.id}/subgraph`);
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
  const { id, title, content, type, scope_id, retired_at, tags } = memory;
  const [editing, setEditing] = useState(false);
  const { busy, error, run } = useAction();
  const mayWrite = useRight("write");
  // The citations and links lead on within the memory's own scope, whichever the address named.
  useEffect(() => go(linkWith({ scope: scope_id }), { replace: true }), [scope_id]);
  const toggle = (): Promise<void> =>
    run(async () => {
      await call("POST", `observations/${id}/${retired_at ? "restore" : "archive"}`, {});
      return retired_at ? "Restored. Agents recall it again." : "Retired. Agents no longer recall it.";
    });
  const about = (
    <>
      <Badge>{type}</Badge>
      {memory.scope === "personal" && <Badge tone="accent">personal</Badge>}
      <span>{handle("#", id)}</span>
      <span>revision {memory.revision}</span>
    </>
  );
  return (
    <>
      <Heading title={title} about={about}>
        {mayWrite && !editing && !retired_at && (
          <button type="button" class="button" aria-keyshortcuts="e" onClick={() => setEditing(true)}>
            Edit
          </button>
        )}
        {mayWrite && !editing && (
          <button type="button" class="button" disabled={busy} onClick={toggle}>
            {retired_at ? "Restore" : "Retire"}
          </button>
        )}
        {mayWrite && !editing && (
          <Purge what="memory" path={`observations/${id}`} next="memories">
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
      <div class="columns">
        <div class="stack">
          {editing ? (
            <MemoryEditor memory={memory} onClose={() => setEditing(false)} />
          ) : (
            <p class="card text content" dir="auto">
              {content}
            </p>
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
          <Citations memory={memory} />
          <Links memory={memory} />
        </div>
      </div>
    </>
  );
}

export function MemoryPage({ id }: { id: string }): VNode {
  const found = useGet<Observation>(`observations/${encodeURIComponent(id)}`, { retired: true });
  return (
    <>
      <Back to="memories" />
      <Loaded from={found}>{(memory) => <MemoryView memory={memory} />}</Loaded>
    </>
  );
}
