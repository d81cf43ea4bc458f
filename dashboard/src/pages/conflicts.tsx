import type { VNode } from "preact";
import type { Conflict, ConflictVersion } from "../../../src/model/conflict.js";
import { call, useAction, useGet } from "../api.js";
import { Difference } from "../parts/difference.js";
import { Badge, State, Time } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded, Notice, Problem } from "../parts/states.js";
import { useRight } from "../server.js";

const SHOWN = 100;

function ConflictCard({ conflict: { id, kind, title, versions } }: { conflict: Conflict }): VNode {
  const { busy, error, run } = useAction();
  const maySettle = useRight(kind === "candidate" ? "review" : "write");
  const current = versions[0] as ConflictVersion;
  const keep = ({ uuid }: ConflictVersion, { detail: clicks }: MouseEvent): void => {
    // The second half of a double click would land on the conflict that has moved up into this one's place.
    if (clicks > 1) return;
    void run(async () => {
      await call("POST", `conflicts/${id}/settle`, { keep: uuid, seen: versions.map((each) => each.uuid) });
      return "Settled. The other versions stay in the history.";
    });
  };
  return (
    <article class="card stack" aria-label={title} tabIndex={-1} data-row>
      <h2 class="headline" dir="auto">
        <Badge tone="accent">{kind}</Badge> {title}
      </h2>
      {versions.map((version) => (
        <section key={version.uuid} class="version stack tight" aria-label={`Version ${version.uuid.slice(0, 8)}`}>
          <header class="spread">
            <p class="meta">
              <b>{version.current ? "In use now" : "Another version"}</b>
              {version.status !== "active" && <State is={version.status} />}
              <span>revision {version.revision}</span>
              <Time at={version.created_at} />
            </p>
            {maySettle && (
              <button type="button" class="button" disabled={busy} onClick={(event) => keep(version, event)}>
                Keep this
              </button>
            )}
          </header>
          <Difference before={current.text} after={version.text} />
        </section>
      ))}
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
    </>
  );
}
