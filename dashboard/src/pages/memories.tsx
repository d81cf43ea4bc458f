import type { VNode } from "preact";
import type { Observation } from "../../../src/model/wire.js";
import { IS_TEAM } from "../credential.js";
import { excerpt, handle, sentence } from "../format.js";
import { Badge, By, Time } from "../parts/labels.js";
import { Heading, Tabs } from "../parts/layout.js";
import { NothingHere } from "../parts/nothing-here.js";
import { Paged } from "../parts/paged.js";
import { go, linkTo, linkWith, usePlace } from "../place.js";
import { GLOBAL, useServer } from "../server.js";
import { useStats } from "../stats.js";
import { audienceOf, useAudiences } from "./memory-move.js";

function MemoryRow({ memory }: { memory: Observation }): VNode {
  const { id, title, content, type, scope, tags, citations, revision, created_at } = memory;
  return (
    <a class="row" href={linkTo("memories", { id })} data-row>
      <h2 dir="auto">{title}</h2>
      <p class="clamped" dir="auto">
        {excerpt(content)}
      </p>
      <div class="meta">
        <Badge>{type}</Badge>
        {memory.superseded && <Badge>superseded</Badge>}
        {scope === "personal" && <Badge tone="accent">{audienceOf(memory)}</Badge>}
        <span>{handle("#", id)}</span>
        <By name={memory.written_by} />
        <Time at={created_at} />
        {revision > 1 && <span>revision {revision}</span>}
        {citations[0] && <code>{citations[0].path}</code>}
        {tags.length > 0 && <span>{tags.slice(0, 5).join(", ")}</span>}
      </div>
    </a>
  );
}

export function MemoriesPage({ scope }: { scope: string }): VNode {
  const { type = "", state } = usePlace().params;
  const stats = useStats(scope);
  const mayCreate = useAudiences(scope).length > 0;
  const empty =
    type || state ? (
      <NothingHere icon="bookmark" title="No memories like that">
        Try another type or state.
      </NothingHere>
    ) : (
      <NothingHere status={stats?.scope} icon="bookmark" title="No memories yet">
        Ask an agent to remember something, or run <code>cortex save</code>.
      </NothingHere>
    );
  return (
    <>
      <Heading
        title="Memories"
        about={
          scope === GLOBAL ? (
            "What holds in all your projects, newest first."
          ) : (
            <span>
              What someone chose to keep.
              {!IS_TEAM && (
                <>
                  {" "}
                  See also your <a href={linkTo("memories", { scope: GLOBAL })}>global memories</a>.
                </>
              )}
            </span>
          )
        }
      >
        <select aria-label="Type" value={type} onChange={(event) => go(linkWith({ type: event.currentTarget.value }))}>
          <option value="">All types</option>
          {useServer().memory_types.map((name) => (
            <option key={name} value={name}>
              {sentence(name)}
            </option>
          ))}
        </select>
        <Tabs param="state" options={["active", "retired"]} />
        {mayCreate && (
          <a class="button primary" href={linkTo("memories", { id: "new" })} aria-keyshortcuts="n">
            New memory
          </a>
        )}
      </Heading>
      <Paged<Observation>
        path="observations"
        params={{ scope_id: scope, type, state }}
        total={type ? undefined : stats?.[state === "retired" ? "retired" : "memories"]}
        empty={empty}
      >
        {(memories) => (
          <div class="card rows">
            {memories.map((memory) => (
              <MemoryRow key={memory.id} memory={memory} />
            ))}
          </div>
        )}
      </Paged>
    </>
  );
}
