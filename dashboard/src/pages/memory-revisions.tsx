import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Revision } from "../../../src/model/memory.js";
import type { Observation } from "../../../src/model/wire.js";
import { useGet } from "../api.js";
import { sentence } from "../format.js";
import { Difference } from "../parts/difference.js";
import { By, Time } from "../parts/labels.js";
import { Section } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";

const FIRST_SHOWN = 10;
/** What the API gives at most. */
const MAX_SHOWN = 1000;

const REASONS: Record<string, string> = {
  create: "Created",
  update: "Edited",
  topic_key_upsert: "Revised through its topic",
  retire: "Retired",
  restore: "Restored",
  settle: "Settled a conflict",
  fold: "Joined with another machine's memory on the same topic",
  undo: "Put back by an admin",
  withdraw: "Retired, because its author made it personal",
};
const LESSER_FIELDS = ["type", "personal", "topic_key", "confidence", "tags", "citations", "evidence"] as const;

function Changes({ before, after }: { before: Revision; after: Revision }): VNode {
  const lesser = LESSER_FIELDS.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  return (
    <>
      {before.title !== after.title && <Difference before={before.title} after={after.title} />}
      {before.content !== after.content && <Difference before={before.content} after={after.content} />}
      {lesser.length > 0 && <p class="muted small">Changed: {lesser.map(sentence).join(", ").toLowerCase()}</p>}
    </>
  );
}

export function Revisions({ memory }: { memory: Observation }): VNode {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  // One more, to compare the oldest with.
  const history = useGet<Revision[]>(`observations/${memory.id}/history`, { limit: limit + 1 });
  return (
    <Section title="Revisions">
      <Loaded from={history}>
        {(revisions) => (
          <>
            <ol class="timeline">
              {revisions.slice(0, limit).map((each) => {
                const parent = revisions.find(({ uuid }) => uuid === each.parent_uuid);
                return (
                  <li key={each.uuid} class="stack tight">
                    <p class="meta">
                      <b>Revision {each.revision}</b>
                      <span>{REASONS[each.reason] ?? sentence(each.reason)}</span>
                      <By name={each.written_by} />
                      <Time at={each.created_at} />
                    </p>
                    {parent ? (
                      <Changes before={parent} after={each} />
                    ) : (
                      revisions.length > 1 && (
                        <p class="text muted" dir="auto">
                          {each.content}
                        </p>
                      )
                    )}
                  </li>
                );
              })}
            </ol>
            {revisions.length > limit && (
              <button type="button" class="button" onClick={() => setLimit(Math.min(limit * 10, MAX_SHOWN))}>
                Show older revisions
              </button>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
