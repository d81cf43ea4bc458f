import type { VNode } from "preact";
import type { ContextResult, Hit, SearchResult } from "../../../src/model/recall.js";
import { call, useLoad } from "../api.js";
import { folderOf } from "../folder.js";
import { bytes, count, excerpt, handle } from "../format.js";
import { Checkout } from "../parts/checkout.js";
import { Badge, By, State, Time } from "../parts/labels.js";
import { Heading, Section, Tabs } from "../parts/layout.js";
import { Marked } from "../parts/marked.js";
import { NothingHere } from "../parts/nothing-here.js";
import { Empty, Loaded } from "../parts/states.js";
import { linkTo, linkWith, type Params, usePlace } from "../place.js";
import { Author } from "./sources.js";

const FIRST_HITS = 20;
const MAX_HITS = 100;
const KINDS: Record<string, Hit["kind"]> = { memories: "memory", sources: "source" };

interface Found extends SearchResult {
  context: ContextResult;
  budget?: number;
}

/** The preview is the call that the recall hook makes, with the same folder and budget. */
async function search(scope: string, query: string, filter: { kind?: Hit["kind"]; limit: number }): Promise<Found> {
  const { directory, max_bytes } = await folderOf(scope);
  const asked = { scope_id: scope, query, directory };
  const result = await call<SearchResult>("POST", "recall", { ...asked, ...filter, explain: true });
  // Second, because a search waits for the model to load and a prompt does not.
  const context = await call<ContextResult>("POST", "context", { ...asked, max_bytes });
  return { ...result, context, budget: max_bytes };
}

/** Opens a memory, or a session at that turn. The link carries the search, for the way back. */
function linkOf(
  { kind, id, session_id, content, passage }: Pick<Hit, "kind" | "id"> & Partial<Hit>,
  params: Params,
): string {
  const search = { q: params.q, kind: params.kind, more: params.more };
  if (kind === "memory" || !session_id) return linkTo(kind === "memory" ? "memories" : "sources", { id, ...search });
  const start = passage ? (content?.indexOf(passage.replace(/^…|…$/g, "")) ?? -1) : -1;
  return linkTo("sessions", { id: session_id, at: id, passage: start > 0 ? start : undefined, ...search });
}

/** Past work is given as a summary of its task, which has the id of the task's first source. */
function verdictOn(hit: Hit, { items }: ContextResult): string | undefined {
  if (items.some(({ kind, id }) => kind === hit.kind && id === hit.id)) return "in the preview";
  const tasks = items.filter(({ kind, session_id }) => kind === "episode" && session_id === hit.session_id);
  const isPart = ({ id }: Hit): boolean => id === hit.id || hit.explanation?.context === "included";
  return hit.kind === "source" && tasks.some(isPart) ? "its task is in the preview" : undefined;
}

function HitRow({ hit, given }: { hit: Hit; given?: string }): VNode {
  const { kind, id, title, type, author, content, passage = content, time, freshness, explanation } = hit;
  const words = explanation?.matched ?? [];
  const why = given || explanation?.context === "included" ? undefined : explanation?.context;
  return (
    <a class="row" href={linkOf(hit, usePlace().params)} data-row>
      {title && (
        <h2 dir="auto">
          <Marked text={title} words={words} />
        </h2>
      )}
      <p class={title ? "muted" : undefined} dir="auto">
        <Marked text={excerpt(passage)} words={words} />
      </p>
      <div class="meta">
        {kind === "memory" ? <Badge>{type}</Badge> : <Author name={author} />}
        {freshness && <State is={freshness} />}
        <span>{handle(kind === "memory" ? "#" : "s", id)}</span>
        <By name={hit.written_by} />
        <Time at={time} />
        <span class={given ? "verdict given" : "verdict"} title={why}>
          {given ?? "not in the preview"}
        </span>
      </div>
    </a>
  );
}

function Preview({ context, budget }: Found): VNode {
  const size = `${bytes(context.content_bytes)}${budget ? ` of ${bytes(budget)}` : ""}`;
  return (
    <Section title="What an agent would get" aside={<span class="muted small">{size}</span>}>
      {context.status === "empty" ? (
        <p class="muted">Nothing. No stored item is close enough to this prompt to be worth the agent's attention.</p>
      ) : (
        <>
          <pre class="preview">{context.content}</pre>
          <p class="muted small">Added to this prompt word for word, less what the session has already been given.</p>
        </>
      )}
      <Checkout scope={usePlace().params.scope ?? ""} />
    </Section>
  );
}

function Results({ found, limit }: { found: Found; limit: number }): VNode {
  const { hits, mode, scope, context, left_out = [] } = found;
  const { params } = usePlace();
  return (
    <div class="columns even">
      <section class="stack" aria-label="Results">
        {hits.length === 0 ? (
          <NothingHere status={scope} icon="search" title="No match in this scope">
            Try other words, or fewer.
          </NothingHere>
        ) : (
          <>
            <div class="card rows">
              {hits.map((hit) => (
                <HitRow key={`${hit.kind}${hit.id}`} hit={hit} given={verdictOn(hit, context)} />
              ))}
            </div>
            <p class="spread muted small">
              {count(hits.length, "result")}, ranked by {mode === "hybrid" ? "words and meaning" : "words"}
              {hits.length === limit && limit < MAX_HITS && <a href={linkWith({ more: true })}>Show more</a>}
            </p>
          </>
        )}
        {left_out.length > 0 && (
          <details class="muted small">
            <summary>{count(left_out.length, "other match", "other matches")} left out</summary>
            {left_out.map((item) => (
              <p key={`${item.kind}${item.id}`}>
                <a href={linkOf(item, params)}>{item.title ?? handle("s", item.id)}</a>: {item.reason}
              </p>
            ))}
          </details>
        )}
      </section>
      <Preview {...found} />
    </div>
  );
}

export function SearchPage({ scope }: { scope: string }): VNode {
  const { q = "", kind = "", more } = usePlace().params;
  const filter = { kind: KINDS[kind], limit: more ? MAX_HITS : FIRST_HITS };
  const found = useLoad(async () => (q.trim() ? search(scope, q, filter) : null), [q, filter]);
  return (
    <>
      <Heading title="Search" about="What this scope knows, and what an agent would be told.">
        {q && <Tabs param="kind" options={["everything", "memories", "sources"]} />}
      </Heading>
      <Loaded from={found}>
        {(result) =>
          result ? (
            <Results found={result} limit={filter.limit} />
          ) : (
            <Empty icon="search" title="Search, or try a prompt">
              <p>
                Press <kbd>/</kbd> and type a few words, or a prompt as you would give it to an agent.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
