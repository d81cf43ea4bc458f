import type { VNode } from "preact";
import type { Source } from "../../../src/model/source.js";
import type { Observation } from "../../../src/model/wire.js";
import { get, useLoad } from "../api.js";
import { excerpt, handle } from "../format.js";
import { linkTo, usePlace } from "../place.js";

const QUOTE_LENGTH = 90;

async function lookUp(kind: string, name: string, scope?: string): Promise<VNode> {
  if (kind === "memory") {
    const { id, title } = await get<Observation>(`observations/${encodeURIComponent(name)}`, { retired: true });
    return <a href={linkTo("memories", { id })}>{`${handle("#", id)} ${title}`}</a>;
  }
  const [source] = await get<Source[]>("sources", { scope_id: scope, source_id: name });
  if (!source) return <span class="muted">Source {name}, which is not in this database</span>;
  const { id, content } = source;
  return <a href={linkTo("sources", { id })}>{`${handle("s", id)} “${excerpt(content, QUOTE_LENGTH)}”`}</a>;
}

function Cited({ kind, name }: { kind: string; name: string }): VNode {
  const { scope } = usePlace().params;
  const { data, error } = useLoad(() => lookUp(kind, name, scope), [kind, name, scope]);
  return data ?? <span class="muted">{error ? `A ${kind} that cannot be read: ${error.message}` : "…"}</span>;
}

/** A stored citation as a link to what it names; anything else is a note. */
export function Evidence({ entry }: { entry: string }): VNode {
  const [, kind, name = ""] = /^(memory|source|code):(.+)$/s.exec(entry) ?? [];
  if (kind === undefined) return <span class="text">{entry}</span>;
  return kind === "code" ? <code>{name}</code> : <Cited kind={kind} name={name} />;
}
