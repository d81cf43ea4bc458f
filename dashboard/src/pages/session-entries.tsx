// The things that a conversation is made of.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action } from "../../../src/model/action.js";
import type { GivenText, TurnActivity } from "../../../src/model/activity.js";
import type { Source } from "../../../src/model/source.js";
import { bytes, clock, count, date, excerpt, handle, sentence } from "../format.js";
import { Blocked } from "../parts/blocked.js";
import { Badge } from "../parts/labels.js";
import { Marked } from "../parts/marked.js";
import { Prose } from "../parts/prose.js";
import { linkTo, usePlace } from "../place.js";
import type { Entry } from "../timeline.js";

const SHOWN = { message: 1200, command: 300 };
const GIVEN = { memory: ["memories", "#"], source: ["sources", "s"], handoff: ["handoffs", "h"] } as const;
const EDITS = { write: "wrote", modify: "edited", delete: "deleted" };

interface FoldedProps {
  text: string;
  length: number;
  cited: boolean;
  markdown?: boolean;
}

/** Long text is folded, unless a search led to it. Then it is whole, with an anchor at the passage. */
function Folded({ text, length, cited, markdown }: FoldedProps): ComponentChildren {
  const { q = "", passage } = usePlace().params;
  const [open, setOpen] = useState(false);
  // Search also matches the parts of a name such as `UnicodeError`.
  const words = `${q} ${q.replace(/(\p{Ll})(\p{Lu})|_/gu, "$1 $2")}`.split(/\s+/).filter((word) => word.length > 3);
  function marked(piece: string, start: number): VNode {
    const cut = Math.max(0, (Number(passage) || 0) - start);
    // Every piece from the passage on has an anchor, and the page goes to the first.
    return (
      <>
        <Marked text={piece.slice(0, cut)} words={words} />
        {passage && cut < piece.length && <span data-passage />}
        <Marked text={piece.slice(cut)} words={words} />
      </>
    );
  }
  if (cited) return markdown ? <Prose text={text} show={marked} /> : marked(text, 0);
  const styled = (shown: string): ComponentChildren => (markdown ? <Prose text={shown} /> : shown);
  if (text.length <= 1.2 * length) return styled(text);
  return (
    <>
      {styled(open ? text : excerpt(text, length))}{" "}
      <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? "Show less" : "Show all"}
      </button>
    </>
  );
}

function When({ source: { id, author, occurred_at } }: { source: Source }): VNode {
  return (
    <a
      class="when"
      href={linkTo("sources", { id })}
      title={`${new Date(occurred_at).toLocaleString()}, ${handle("s", id)}`}
    >
      <time dateTime={occurred_at}>
        {author === "user" && `${date(occurred_at)}, `}
        {clock(occurred_at)}
      </time>
    </a>
  );
}

function Done({ action, cited }: { action: Action; cited: boolean }): VNode {
  if (action.kind === "edit") {
    const { op, path, moved_to, symbols } = action;
    return (
      <div class="meta">
        <Badge tone="good">{moved_to ? "moved" : EDITS[op]}</Badge>
        <code class="path">{moved_to ? `${path} → ${moved_to}` : path}</code>
        {symbols.length > 0 && <span>{symbols.join(", ")}</span>}
      </div>
    );
  }
  const { command, exit, failed, errors, commits = [] } = action;
  return (
    <div class="stack tight">
      <pre class="ran">
        <Folded text={command} length={SHOWN.command} cited={cited} />
      </pre>
      {(failed || !!exit || errors.length > 0) && (
        <div class="errors">
          {(failed || !!exit) && <Badge tone="bad">{exit ? `exit ${exit}` : "failed"}</Badge>}
          <pre>{errors.join("\n")}</pre>
        </div>
      )}
      {commits.map(({ id, subject }) => (
        <p key={id} class="meta">
          <Badge tone="good">committed</Badge> <code>{id.slice(0, 7)}</code> {subject}
        </p>
      ))}
    </div>
  );
}

function GivenItem({ item: { kind, id, text } }: { item: GivenText }): VNode {
  const [page, prefix] = GIVEN[kind];
  if (text === null) return <p class="muted">{handle(prefix, id)} has since been erased.</p>;
  return (
    <p dir="auto">
      <a href={linkTo(page, { id })}>{handle(prefix, id)}</a> {excerpt(text, 240)}
    </p>
  );
}

function Gave({ turn: { turn, given, bytes: size } }: { turn: TurnActivity }): VNode {
  return (
    <div class="stack tight">
      <p class="meta">
        <b>Cortex gave the model {given.length > 0 ? count(given.length, "item") : "advice"}</b>
        <span>
          {bytes(size)} {turn > 0 ? "in this turn" : "at the start"}
        </span>
      </p>
      {given.map((item, index) => (
        <GivenItem key={index} item={item} />
      ))}
    </div>
  );
}

export function EntryView({ entry, cited }: { entry: Entry; cited: boolean }): VNode {
  if (!("source" in entry)) {
    return (
      <li class="by-cortex" data-tone={"turn" in entry ? "accent" : "bad"}>
        {"turn" in entry ? <Gave turn={entry.turn} /> : <Blocked block={entry.block} />}
      </li>
    );
  }
  const { source } = entry;
  const { action, author, written_by, content } = source;
  if (action) {
    return (
      <li class="action" aria-current={cited || undefined}>
        <Done action={action} cited={cited} />
        <When source={source} />
      </li>
    );
  }
  return (
    <li class={author === "user" ? "message prompt" : "message"} aria-current={cited || undefined}>
      <div class="spread">
        <b>{(author === "user" && written_by) || sentence(author ?? "source")}</b>
        <When source={source} />
      </div>
      <p class="text" dir="auto">
        <Folded text={content} length={SHOWN.message} cited={cited} markdown={author === "assistant"} />
      </p>
    </li>
  );
}
