import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { refresh, useLoad } from "../api.js";
import { ago, number } from "../format.js";
import logo from "../logo.svg";
import { loadScopes } from "../pages/scopes.js";
import { Dialog } from "../parts/dialog.js";
import { FilterBox } from "../parts/filter-box.js";
import { Icon } from "../parts/icon.js";
import { Loaded } from "../parts/states.js";
import { go, linkTo, usePlace } from "../place.js";
import { stepRows } from "./keys.js";

const PICKER_ROWS = 8;

function ScopePicker({ onClose }: { onClose(): void }): VNode {
  const { page, params } = usePlace();
  const [filter, setFilter] = useState("");
  const found = useLoad(() => loadScopes({ filter, limit: PICKER_ROWS }), filter);
  const linkOf = (scope: string): string => linkTo(page === "scopes" ? "memories" : page, { scope, q: params.q });
  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    const { key, target, currentTarget } = event;
    if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      stepRows(currentTarget as Element, key === "ArrowDown" ? 1 : -1);
    } else if (key === "Enter" && target instanceof HTMLInputElement) {
      // The list may not have caught up with the typing.
      const first = (await loadScopes({ filter: target.value, limit: 1 }).catch(() => undefined))?.scopes[0];
      if (!first) return;
      go(linkOf(first.scope_id));
      onClose();
    }
  }
  return (
    <Dialog title="Switch scope" onClose={onClose} onKeyDown={onKeyDown}>
      <FilterBox label="Find a scope" value={filter} onChange={setFilter} />
      <div class="picker">
        <Loaded from={found}>
          {({ scopes, total }) => (
            <>
              {scopes.map(({ scope_id, folder, last_active }) => (
                <a
                  key={scope_id}
                  class="option"
                  href={linkOf(scope_id)}
                  onClick={onClose}
                  data-row
                  aria-current={scope_id === params.scope}
                >
                  <span class="scope-id">{folder ? `${folder} (${scope_id})` : scope_id}</span>
                  <span class="muted small">{ago(last_active)}</span>
                </a>
              ))}
              {total === 0 && <p class="muted">No scope matches.</p>}
              {total > scopes.length && <p class="muted small">Type to find one of {number(total)}.</p>}
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}

export function TopBar({ menuOpen, onMenu }: { menuOpen: boolean; onMenu(): void }): VNode {
  const { page, params } = usePlace();
  const [picking, setPicking] = useState(false);
  const asked = (page === "search" && params.q) || "";
  // What is typed stands until the address changes.
  const [draft, setDraft] = useState({ asked, text: asked });
  const text = draft.asked === asked ? draft.text : asked;
  return (
    <header class="top-bar">
      <button type="button" class="button quiet menu" aria-label="Menu" aria-expanded={menuOpen} onClick={onMenu}>
        <Icon name="menu" />
      </button>
      <a class="brand" href={linkTo("scopes")} aria-label="Cortex">
        <img src={logo} alt="" width={26} height={26} />
        <span>Cortex</span>
      </a>
      <button
        type="button"
        class="button scope-button"
        title="Switch scope"
        aria-keyshortcuts="s"
        onClick={() => setPicking(true)}
      >
        <Icon name="layers" />
        <span>{params.scope ?? "No scope yet"}</span>
        <Icon name="down" />
      </button>
      <search>
        <form
          class="with-icon"
          onSubmit={(event) => {
            event.preventDefault();
            setDraft({ asked: text, text });
            if (text === asked && page === "search") refresh();
            else go(linkTo("search", { q: text }));
          }}
        >
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search"
            aria-keyshortcuts="/"
            placeholder="Search, or try a prompt"
            value={text}
            onInput={(event) => setDraft({ asked, text: event.currentTarget.value })}
          />
          <kbd>/</kbd>
        </form>
      </search>
      {picking && <ScopePicker onClose={() => setPicking(false)} />}
    </header>
  );
}
