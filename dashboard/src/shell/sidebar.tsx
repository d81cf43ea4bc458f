import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useLoad } from "../api.js";
import { loadNeeds, type Need } from "../pages/attention.js";
import { Icon } from "../parts/icon.js";
import { linkTo, usePlace } from "../place.js";
import { useServer } from "../server.js";
import { PAGES } from "./pages.js";
import { signOut } from "./sign-in.js";

const GROUPS = { all: "", scope: "This scope", machine: "This machine", admin: "Admin" };
const RETRY_MS = 3000;
const THEME_KEY = "cortex.theme";
const THEMES = { system: "monitor", light: "sun", dark: "moon" } as const;

const root = document.documentElement.dataset;
root.theme = localStorage.getItem(THEME_KEY) ?? "system";

function ThemeSwitch(): VNode {
  const [theme, setTheme] = useState(root.theme as string);
  useLayoutEffect(() => {
    root.theme = theme;
    localStorage.setItem(THEME_KEY, theme);
  }, [theme]);
  return (
    <div class="tabs">
      {Object.entries(THEMES).map(([name, icon]) => (
        <button
          key={name}
          type="button"
          title={`Use the ${name} theme`}
          aria-pressed={name === theme}
          onClick={() => setTheme(name)}
        >
          <Icon name={icon} />
        </button>
      ))}
    </div>
  );
}

/** What waits for a person. A sync or an agent changes that unseen, so it is loaded at each page and each return to the window. */
function useNeeds(): Need[] {
  const { page, params } = usePlace();
  const { scope } = params;
  const [round, setRound] = useState(0);
  const [shown, setShown] = useState<{ scope?: string; needs: Need[] }>({ needs: [] });
  const { data, error } = useLoad(async () => (scope ? loadNeeds(scope) : []), [scope, page, round]);
  useLayoutEffect(() => data && setShown({ scope, needs: data }), [data]);
  useLayoutEffect(() => {
    const again = (): void => setRound((before) => before + 1);
    // A count has no "Try again" button.
    const retry = error?.code === "unavailable" ? setTimeout(again, RETRY_MS) : undefined;
    addEventListener("focus", again);
    return () => {
      clearTimeout(retry);
      removeEventListener("focus", again);
    };
  }, [error]);
  return shown.scope === scope ? shown.needs : [];
}

const Waiting = ({ count }: { count: number }): VNode | null =>
  count > 0 ? <span class="waiting">{count > 99 ? "99+" : count}</span> : null;

export function Sidebar({ open, onLeave }: { open: boolean; onLeave(): void }): VNode {
  const { page } = usePlace();
  const { version, tenant, role } = useServer();
  const needs = useNeeds();
  return (
    <aside class="sidebar" data-open={open}>
      <nav aria-label="Pages">
        {Object.entries(GROUPS).map(([group, heading]) => {
          const pages = PAGES.filter((each) => each.group === group && (group !== "admin" || role === "admin"));
          return (
            <div key={group}>
              {heading && pages.length > 0 && <p class="nav-heading">{heading}</p>}
              {pages.map(({ name, title, icon, waiting }) => (
                <a key={name} href={linkTo(name)} aria-current={name === page ? "page" : undefined} onClick={onLeave}>
                  <Icon name={icon} />
                  {title}
                  {waiting && <Waiting count={needs.filter(waiting).length} />}
                </a>
              ))}
            </div>
          );
        })}
      </nav>
      <footer>
        <p class="muted small">{tenant ? `${tenant} · ${role} token` : `Local runtime · ${version}`}</p>
        <div class="spread">
          <ThemeSwitch />
          <button type="button" class="button quiet" onClick={signOut}>
            Sign out
          </button>
        </div>
      </footer>
    </aside>
  );
}
