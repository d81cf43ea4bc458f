import type { VNode } from "preact";
import { get, useLoad } from "../api.js";
import { count } from "../format.js";
import { Badge } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { go, linkWith, usePlace } from "../place.js";
import { nameOf, type Token } from "./tokens.js";

const PAGE_SIZE = 50;

interface Entry {
  id: string;
  time: string;
  token_id: string | null;
  action: string;
  scope_id: string | null;
  target: string | null;
  targets: string[] | null;
  status: number;
}

function EntryRow({ entry, tokens }: { entry: Entry; tokens: Token[] }): VNode {
  const { time, token_id, action, scope_id, target, targets, status } = entry;
  const who = token_id
    ? nameOf(tokens.find(({ id }) => id === token_id) ?? { id: token_id, name: "" })
    : "the operator";
  return (
    <tr>
      <td class="muted">{new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" })}</td>
      <td>{who}</td>
      <td class="scope-id">{action}</td>
      <td class="scope-id">{scope_id}</td>
      <td class="muted" title={targets?.join("\n") ?? target ?? undefined}>
        {targets ? count(targets.length, "row") : target?.slice(0, 8)}
      </td>
      <td>
        <Badge tone={status < 400 ? "good" : "bad"}>
          {status < 400 ? "done" : status < 500 ? "refused" : "failed"} {status}
        </Badge>
      </td>
    </tr>
  );
}

export function AuditPage({ scope }: { scope: string }): VNode {
  const { token = "", before } = usePlace().params;
  async function load(): Promise<{ entries: Entry[]; tokens?: Token[] }> {
    // An admin of some scopes only may read neither the tokens nor the whole log.
    const tokens = (await get<Token>("me")).scopes.includes("*") ? await get<Token[]>("tokens") : undefined;
    const filter = { scope_id: tokens ? undefined : scope, token_id: token, before, limit: PAGE_SIZE + 1 };
    return { tokens, entries: await get("audit", filter) };
  }
  const log = useLoad(load, [scope, token, before]);
  return (
    <>
      <Heading title="Audit log" about="Who asked the server for what, newest first. It holds no stored text.">
        {log.data?.tokens && (
          <select
            aria-label="Token"
            value={token}
            onChange={(event) => go(linkWith({ token: event.currentTarget.value, before: undefined }))}
          >
            <option value="">Everyone</option>
            {log.data.tokens.map((each) => (
              <option key={each.id} value={each.id}>
                {nameOf(each)}
              </option>
            ))}
          </select>
        )}
      </Heading>
      <Loaded from={log}>
        {({ entries, tokens = [] }) =>
          entries.length === 0 ? (
            <Empty icon="shield" title="No requests" />
          ) : (
            <>
              <div class="card scrolls audit">
                <table>
                  <thead>
                    <tr>
                      {["When", "Who", "Request", "Scope", "Item", "Outcome"].map((name) => (
                        <th key={name}>{name}</th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {entries.slice(0, PAGE_SIZE).map((entry) => (
                      <EntryRow key={entry.id} entry={entry} tokens={tokens} />
                    ))}
                  </tbody>
                </table>
              </div>
              <nav class="controls end" aria-label="Paging">
                {before && (
                  <a class="button" href={linkWith({ before: undefined })}>
                    Newest
                  </a>
                )}
                {entries.length > PAGE_SIZE && (
                  <a class="button" href={linkWith({ before: entries[PAGE_SIZE - 1]?.id })} aria-keyshortcuts="]">
                    Older
                  </a>
                )}
              </nav>
            </>
          )
        }
      </Loaded>
    </>
  );
}
