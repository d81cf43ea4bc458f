import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useLoad } from "../api.js";
import { Icon } from "../parts/icon.js";
import { linkTo, usePlace } from "../place.js";
import { useServer } from "../server.js";
import { PAGES } from "./pages.js";
import { signOut } from "./sign-in.js";

const GROUPS = { all: "", scope: "This scope", machine: "This machine", admin: "Admin" };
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

/** How many items of a list wait for a person. */
function Waiting({ list }: { list(scope: string): Promise<unknown[]> }): VNode | null {
  const { page, params } = usePlace();
  const [shown, setShown] = useState(0);
  const load = async (): Promise<unknown[]> => (params.scope ? list(params.scope) : []);
  const { data } = useLoad(load, [params.scope, page]);
  useLayoutEffect(() => data && setShown(data.length), [data]);
  return shown > 0 ? <span class="waiting">{shown > 99 ? "99+" : shown}</span> : null;
}

export function Sidebar({ open, onLeave }: { open: boolean; onLeave(): void }): VNode {
  const { page } = usePlace();
  const { version, tenant, role } = useServer();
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
                  {waiting && <Waiting list={waiting} />}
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
