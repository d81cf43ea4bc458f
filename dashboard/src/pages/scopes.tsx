import type { VNode } from "preact";
import { allows } from "../../../src/model/rights.js";
import type { ActivityDay, ScopeOverview } from "../../../src/model/scope.js";
import { call, get, useAction, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { count, date, number } from "../format.js";
import { CopyButton } from "../parts/copy.js";
import { Confirm } from "../parts/dialog.js";
import { FilterBox } from "../parts/filter-box.js";
import { Icon } from "../parts/icon.js";
import { Badge, Time } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { PAGE_SIZE, Pager, useOffset } from "../parts/paged.js";
import { Empty, Loaded, Notice, Problem } from "../parts/states.js";
import { go, linkTo, linkWith, type Params, usePlace } from "../place.js";
import { useServer } from "../server.js";

export const loadScopes = (params: Params): Promise<{ total: number; scopes: ScopeOverview[] }> =>
  get("scopes/overview", { ...params, utc_offset: -new Date().getTimezoneOffset() });

export function NoScopes(): VNode {
  return (
    <Empty icon="layers" title="Nothing is stored yet">
      {IS_TEAM ? (
        <p>A scope appears here once someone syncs or writes to one that your token covers.</p>
      ) : (
        <>
          <p>A project appears here by itself, with the first prompt of a connected agent. To connect one:</p>
          <code>cortex setup claude-code</code>
        </>
      )}
    </Empty>
  );
}

function ActivityChart({ days }: { days: ActivityDay[] }): VNode {
  const totals = days.map(({ memories, sources }) => memories + sources);
  const peak = Math.max(1, ...totals);
  const height = (value: number): string => (value > 0 ? `${Math.max(7, (100 * value) / peak)}%` : "0");
  const added = totals.reduce((sum, total) => sum + total, 0);
  return (
    <div
      class="chart"
      role="img"
      aria-label={`Activity chart: ${count(added, "item")} in the last ${days.length} days`}
    >
      {days.map(({ day, memories, sources }) => (
        <span
          key={day}
          title={`${date(`${day}T00:00`)}: ${count(memories, "memory", "memories")}, ${count(sources, "source")}`}
        >
          <i class="memories" style={{ height: height(memories) }} />
          <i class="sources" style={{ height: height(sources) }} />
        </span>
      ))}
    </div>
  );
}

/** `ids` has the newer first. */
function Merge({ ids }: { ids: [string, string] }): VNode {
  const { scope } = usePlace().params;
  // An id that comes from a remote is the one that every clone resolves to, and after a rename that is the newer.
  const suggested = ids.find((id) => id.startsWith("git:")) ?? ids[0];
  async function merge(form: FormData): Promise<string> {
    const [into, from] = form.get("keep") === "0" ? ids : ids.toReversed();
    const moved = await call<{ memories: number; sources: number }>("POST", "scopes/merge", { from, into });
    if (scope === from) go(linkWith({ scope: into }), { replace: true });
    return `Moved ${count(moved.memories, "memory", "memories")} and ${count(moved.sources, "source")} into ${into}.`;
  }
  return (
    <Confirm verb="Merge" question="Merge these scopes?" act={merge}>
      <p class="muted">
        Choose the id to keep. Everything in the other scope moves there, and its id stays as an alias. This cannot be
        undone.
      </p>
      {ids.map((id, index) => (
        <label key={id} class="choice boxed">
          <input type="radio" name="keep" value={index} defaultChecked={id === suggested} />
          <span class="scope-id">{id}</span>
        </label>
      ))}
    </Confirm>
  );
}

function Dismiss({ scope, other }: { scope: string; other: string }): VNode {
  const { busy, error, run } = useAction();
  async function dismiss(): Promise<string> {
    await call("POST", "scopes/distinct", { scope_id: scope, other });
    return "They stay apart, and Cortex no longer warns of it.";
  }
  return (
    <>
      <Problem error={error} />
      <button
        type="button"
        class="button"
        title="They are different projects"
        disabled={busy}
        onClick={() => run(dismiss)}
      >
        Dismiss
      </button>
    </>
  );
}

function ScopeCard({ scope, current }: { scope: ScopeOverview; current: boolean }): VNode {
  const { scope_id, memories, sources, sessions, pending, similar, newer, aliases } = scope;
  const mayMerge = useServer().role === "admin";
  const mayDismiss = allows(useServer().role, "review");
  const within = { scope: scope_id };
  return (
    <article class="card scope" aria-label={scope_id}>
      <div class="stack tight">
        <h2>
          <a class="scope-id" href={linkTo("memories", within)} data-row>
            {scope.folder ? `${scope.folder} (${scope_id})` : scope_id}
          </a>
          <CopyButton text={scope_id} label="Copy the id" />
          {current && <Badge tone="accent">current</Badge>}
        </h2>
        <div class="counts">
          <a href={linkTo("memories", within)}>
            <b>{number(memories)}</b> {memories === 1 ? "memory" : "memories"}
          </a>
          <a href={linkTo("sources", within)}>
            <b>{number(sources)}</b> {sources === 1 ? "source" : "sources"}
          </a>
          {sessions > 0 && (
            <a href={linkTo("sessions", within)}>
              <b>{number(sessions)}</b> {sessions === 1 ? "session" : "sessions"}
            </a>
          )}
          {pending > 0 && (
            <a href={linkTo("review", within)}>
              <b>{number(pending)}</b> to review
            </a>
          )}
        </div>
        {aliases.length > 0 && (
          <p class="muted small">
            Also known as <span class="scope-id">{aliases.join(", ")}</span>
          </p>
        )}
      </div>
      <div class="stack tight">
        <ActivityChart days={scope.activity} />
        <p class="spread muted small">
          <span>30 days</span>
          <span>
            Active <Time at={scope.last_active} />
          </span>
        </p>
      </div>
      {similar.map((other) => (
        <Notice key={other} tone="warn">
          <div class="spread">
            <p>
              Looks like <span class="scope-id">{other}</span>. Agents in one do not see the other.
            </p>
            <div class="controls">
              {mayDismiss && <Dismiss scope={scope_id} other={other} />}
              {mayMerge && <Merge ids={newer.includes(other) ? [other, scope_id] : [scope_id, other]} />}
            </div>
          </div>
        </Notice>
      ))}
    </article>
  );
}

export function ScopesPage({ scope }: { scope: string }): VNode {
  const { filter = "" } = usePlace().params;
  const offset = useOffset();
  const found = useLoad(() => loadScopes({ filter, offset, limit: PAGE_SIZE }), [filter, offset]);
  const { engine, location } = useServer().database;
  const database = (
    <span class="database" title="The database in use">
      <Icon name="database" /> {engine} {location && <code>{location}</code>}
    </span>
  );
  return (
    <>
      <Heading title="Scopes" about={database}>
        <FilterBox
          label="Filter by id"
          value={filter}
          onChange={(text) => go(linkWith({ filter: text }), { replace: true })}
        />
      </Heading>
      <Loaded from={found}>
        {({ scopes, total }) => {
          if (total === 0) return filter ? <Empty icon="search" title="No scope has that in its id" /> : <NoScopes />;
          return (
            <>
              <p class="spread muted small">
                <span>{count(total, "scope")}, the most recently active first</span>
                <span class="legend">
                  <i class="memories" /> Memories <i class="sources" /> Sources
                </span>
              </p>
              {scopes.map((each) => (
                <ScopeCard key={each.scope_id} scope={each} current={each.scope_id === scope} />
              ))}
              <Pager shown={scopes.length} more={offset + scopes.length < total} total={total} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
