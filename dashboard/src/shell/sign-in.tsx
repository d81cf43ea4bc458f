import type { VNode } from "preact";
import { type ApiError, call, useAction } from "../api.js";
import {
  browserName,
  credential,
  dropCredential,
  dropEveryCredential,
  IS_TEAM,
  keepCredential,
} from "../credential.js";
import { drafts, dropDraft } from "../drafts.js";
import { chooseFolder } from "../folder.js";
import { count } from "../format.js";
import logo from "../logo.svg";
import { CopyButton } from "../parts/copy.js";
import { Notice } from "../parts/states.js";
import { go, linkTo } from "../place.js";

type Opening = { session: string; scope_id?: string; directory?: string };

export async function followSignInLink(): Promise<void> {
  const code = /^#sign-in=([\w-]*)/.exec(location.hash)?.[1];
  if (code === undefined || IS_TEAM) return;
  go("#/scopes", { replace: true });
  try {
    const path = `dashboard/session?browser=${browserName()}`;
    const { session, scope_id, directory } = await call<Opening>("POST", path, {}, code);
    if (scope_id && directory) chooseFolder(scope_id, directory);
    go(linkTo("scopes", { scope: scope_id }), { replace: true });
    keepCredential(session, { beyondTab: true });
  } catch (thrown) {
    const error = thrown as ApiError;
    const problem = error.code === "unauthorized" ? "That link was already used, or has expired." : error.message;
    if (!credential.value.key) dropCredential(problem);
  }
}

export async function signOut(): Promise<void> {
  // The next person at this browser could read them.
  const unsaved = Object.keys(drafts.value);
  if (unsaved.length > 0 && !confirm(`Signing out discards ${count(unsaved.length, "unsaved draft")}.`)) return;
  for (const name of unsaved) dropDraft(name);
  // A runtime that does not answer has no sessions left to end.
  if (!IS_TEAM) await call("DELETE", "dashboard/session").catch(() => undefined);
  dropEveryCredential();
}

function TokenForm({ problem }: { problem?: string }): VNode {
  const { busy, error, run } = useAction();
  const submit = (form: FormData): Promise<void> =>
    run(async () => {
      const token = String(form.get("token")).trim();
      if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. One starts with cxt_ and has no spaces.");
      await call("GET", "dashboard", undefined, token);
      keepCredential(token, { beyondTab: form.has("keep") });
      return "Signed in.";
    });
  const shown =
    error?.code === "unauthorized" ? "That token is not valid on this server." : (error?.message ?? problem);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(new FormData(event.currentTarget));
      }}
    >
      <p class="muted">Your token decides which scopes you see and what you may change.</p>
      {shown && <Notice tone="bad">{shown}</Notice>}
      <label class="field">
        Team token
        <input name="token" type="password" placeholder="cxt_…" autocomplete="current-password" required />
      </label>
      <label class="choice">
        <input name="keep" type="checkbox" /> Stay signed in on this browser
      </label>
      <button type="submit" class="button primary" disabled={busy}>
        Sign in
      </button>
    </form>
  );
}

export function SignIn({ problem }: { problem?: string }): VNode {
  return (
    <main class="gate">
      <div class="card stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Cortex</h1>
        {IS_TEAM ? (
          <TokenForm problem={problem} />
        ) : (
          <>
            {problem && <Notice tone="warn">{problem}</Notice>}
            <p class="muted">Run this in your own terminal, and open the link that it prints.</p>
            <div class="command">
              <code>cortex dashboard</code>
              <CopyButton text="cortex dashboard" label="Copy the command" />
            </div>
          </>
        )}
      </div>
    </main>
  );
}
