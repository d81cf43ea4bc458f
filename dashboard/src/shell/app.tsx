import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ServerFacts } from "../../../src/model/server.js";
import type { Role } from "../../../src/model/team.js";
import { get, lastOutcome, useGet, useLoad } from "../api.js";
import { credential, IS_TEAM } from "../credential.js";
import { loadScopes, NoScopes } from "../pages/scopes.js";
import { Empty, Loaded } from "../parts/states.js";
import { go, linkTo, usePlace } from "../place.js";
import { ScopeRole, Server } from "../server.js";
import { useWatched } from "../watched.js";
import { onShortcut } from "./keys.js";
import { PAGES } from "./pages.js";
import { Reminders } from "./reminders.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";
import { TopBar } from "./top-bar.js";

const HEARTBEAT_MS = 60_000;

/** Its style fades it out. A new key starts that anew. */
function Toast(): VNode {
  const outcome = useWatched(lastOutcome);
  useLayoutEffect(() => () => lastOutcome.set(undefined), []);
  return (
    <div role="status">
      {outcome && (
        <p key={outcome} class="toast">
          {outcome.text}
        </p>
      )}
    </div>
  );
}

function CurrentPage(): VNode {
  const { page, params } = usePlace();
  const { scope, id } = params;
  // An address without a scope gets the most recently active one.
  const fallback = useLoad(async () => (scope ? [] : (await loadScopes({ limit: 1 })).scopes), Boolean(scope));
  const first = fallback.data?.[0]?.scope_id;
  useLayoutEffect(() => {
    if (first) go(linkTo(page, { ...params, scope: first }), { replace: true });
  }, [first]);

  const found = PAGES.find(({ name }) => name === page);
  if (!found) {
    return (
      <Empty icon="alert" title="There is no such page">
        <a href={linkTo("scopes")}>Go to the scopes</a>
      </Empty>
    );
  }
  if (found.item && id) return <found.item key={id} id={id} />;
  if (scope || found.group === "all") return <found.list key={found.group === "all" || scope} scope={scope ?? ""} />;
  return (
    <Loaded from={fallback}>
      {() => (first ? null : found.group === "scope" ? <NoScopes /> : <found.list scope="" />)}
    </Loaded>
  );
}

function Frame(): VNode {
  const { page, params } = usePlace();
  const { scope } = params;
  const role = useLoad(async () => (scope ? get<Role>("role", { scope_id: scope }) : undefined), scope ?? "").data;
  const main = useRef<HTMLElement>(null);
  const [menuOpen, setMenuOpen] = useState(false);
  // Not `useEffect`, which may run after the user's next key or click, and would undo it.
  useLayoutEffect(() => {
    document.title = `${PAGES.find(({ name }) => name === page)?.title ?? "Not found"} · Cortex`;
    setMenuOpen(false);
    scrollTo(0, 0);
    if (!document.activeElement?.matches("input, textarea")) main.current?.focus({ preventScroll: true });
  }, [page, params.id, params.offset]);
  useLayoutEffect(() => {
    addEventListener("keydown", onShortcut);
    // A runtime that started by itself ends when nothing has called it for a while.
    const heartbeat = IS_TEAM ? undefined : setInterval(() => get("dashboard").catch(() => undefined), HEARTBEAT_MS);
    return () => {
      removeEventListener("keydown", onShortcut);
      clearInterval(heartbeat);
    };
  }, []);
  return (
    <div class="frame">
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar menuOpen={menuOpen} onMenu={() => setMenuOpen(!menuOpen)} />
      <Sidebar open={menuOpen} onLeave={() => setMenuOpen(false)} />
      <main ref={main} tabIndex={-1}>
        <Reminders />
        <ScopeRole.Provider value={role}>
          <CurrentPage />
        </ScopeRole.Provider>
      </main>
      <Toast />
    </div>
  );
}

function SignedIn(): VNode {
  const server = useGet<ServerFacts>("dashboard");
  return server.data ? (
    <Server.Provider value={server.data}>
      <Frame />
    </Server.Provider>
  ) : (
    <main class="gate">{server.error && <Loaded from={server}>{() => null}</Loaded>}</main>
  );
}

export function App(): VNode {
  const { key, problem } = useWatched(credential);
  return key ? <SignedIn key={key} /> : <SignIn problem={problem} />;
}
