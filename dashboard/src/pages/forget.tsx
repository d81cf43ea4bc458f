import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Copy } from "../../../src/model/forget.js";
import { call, useAction, useGet, useLoad } from "../api.js";
import { count } from "../format.js";
import { Confirm } from "../parts/dialog.js";
import { Badge, Time } from "../parts/labels.js";
import { Heading, Section } from "../parts/layout.js";
import { Loaded, Problem } from "../parts/states.js";
import { go, linkTo } from "../place.js";

type Copies = { items: Copy[] };

/** The words to start from. They may be a secret, so they stay out of the address and the browser's history. */
let handedOver = "";

export function startForgetting(text: string): void {
  handedOver = text;
  go(linkTo("forget"));
}

function CopyRow({
  copy: { kind, handle, time, text, hidden_at, locked },
  children,
}: {
  copy: Copy;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="entry">
      <div class="stack tight">
        <p dir="auto">{text}</p>
        <p class="meta">
          <Badge>{kind}</Badge>
          {hidden_at && <Badge tone="warn">hidden</Badge>}
          <span>{handle}</span>
          <Time at={time} />
          {kind === "rule" && <span>A rule stays until you retire it.</span>}
          {locked && kind !== "rule" && <span>Your role may not erase it.</span>}
        </p>
      </div>
      {children}
    </div>
  );
}

function Matches({ scope, text }: { scope: string; text: string }): VNode {
  const asked = { scope_id: scope, text };
  const found = useLoad(() => call<Copies>("POST", "forget/copies", asked), asked);
  const { busy, error, run } = useAction();
  async function hide(): Promise<string> {
    const { items } = await call<Copies>("POST", "forget", asked);
    return items.length > 0
      ? `Hid ${count(items.length, "item")} from agents on this machine.`
      : "Nothing more was hidden.";
  }
  async function erase(handles: string[]): Promise<string> {
    const { items } = await call<Copies>("POST", "forget/erase", { ...asked, handles });
    const spared = items.filter((each) => each.spared).length;
    const left = spared > 0 ? ` Your role may not erase ${count(spared, "item")} of your teammates.` : "";
    return `Erased ${items.length > spared ? count(items.length - spared, "item") : "nothing"}.${left}`;
  }
  return (
    <Section title="Where it is said">
      <Loaded from={found}>
        {({ items }) => {
          const hideable = items.filter(({ kind }) => kind !== "rule");
          const handles = hideable.flatMap(({ locked, handle }) => (locked ? [] : handle));
          return (
            <>
              {items.length === 0 && <p class="muted">Nothing has all of those words in one sentence.</p>}
              {items.map((copy) => (
                <CopyRow key={copy.handle} copy={copy} />
              ))}
              <Problem error={error} />
              {hideable.length > 0 && (
                <div class="controls end">
                  {handles.length > 0 && (
                    <Confirm
                      verb="Erase"
                      question={`Erase ${count(handles.length, "item")}?`}
                      danger
                      act={() => erase(handles)}
                    >
                      <p class="muted">Each is erased whole, wherever it was synced. This cannot be undone.</p>
                    </Confirm>
                  )}
                  <button type="button" class="button primary" disabled={busy} onClick={() => run(hide)}>
                    Hide from agents
                  </button>
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

function Hidden({ scope }: { scope: string }): VNode {
  const hidden = useGet<Copies>("forget/hidden", { scope_id: scope });
  const { busy, error, run } = useAction();
  async function undo(handle: string): Promise<string> {
    const { items } = await call<Copies>("POST", "forget/undo", { scope_id: scope, handle });
    return `Brought back ${count(items.length, "item")}.`;
  }
  return (
    <Section title="Hidden" aside={<span class="muted small">What was hidden together comes back together.</span>}>
      <Problem error={error} />
      <Loaded from={hidden}>
        {({ items }) =>
          items.length === 0 ? (
            <p class="muted">Nothing is hidden.</p>
          ) : (
            items.map((copy, index) => (
              <CopyRow key={copy.handle} copy={copy}>
                {copy.hidden_at !== items[index - 1]?.hidden_at && (
                  <button type="button" class="button" disabled={busy} onClick={() => run(() => undo(copy.handle))}>
                    Bring back
                  </button>
                )}
              </CopyRow>
            ))
          )
        }
      </Loaded>
    </Section>
  );
}

export function ForgetPage({ scope }: { scope: string }): VNode {
  const [text, setText] = useState(handedOver);
  handedOver = "";
  return (
    <>
      <Heading
        title="Forget"
        about="Find everything that says it, here and in your global memories. Then hide it or erase it."
      />
      <form
        class="card inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          setText(String(new FormData(event.currentTarget).get("text")).trim());
        }}
      >
        <label class="field">
          What to forget
          <input type="text" name="text" defaultValue={text} placeholder="the Acme login" autocomplete="off" required />
        </label>
        <button type="submit" class="button">
          Find
        </button>
      </form>
      {text && <Matches scope={scope} text={text} />}
      <Hidden scope={scope} />
    </>
  );
}
