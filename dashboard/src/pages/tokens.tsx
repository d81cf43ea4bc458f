import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { RIGHTS } from "../../../src/model/rights.js";
import { call, useGet } from "../api.js";
import { date, sentence } from "../format.js";
import { CopyButton } from "../parts/copy.js";
import { Confirm } from "../parts/dialog.js";
import { Badge, Time } from "../parts/labels.js";
import { Heading, Section } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { linkTo, usePlace } from "../place.js";
import { listOf } from "./memory-editor.js";

export interface Token {
  id: string;
  name: string;
  role: string;
  scopes: string[];
  created_at: string;
  expires_at: string | null;
  revoked_at: string | null;
}

export const nameOf = ({ id, name }: Pick<Token, "id" | "name">): string => name || `token ${id.slice(0, 8)}`;

function TokenRow({ token, isOwn }: { token: Token; isOwn: boolean }): VNode {
  const { id, role, scopes, created_at, expires_at, revoked_at } = token;
  const ended = revoked_at ? "revoked" : expires_at && Date.parse(expires_at) <= Date.now() && "expired";
  async function revoke(): Promise<string> {
    await call("DELETE", `tokens/${id}`);
    return `The token of ${nameOf(token)} was revoked.`;
  }
  return (
    <article class="row spread" aria-label={nameOf(token)}>
      <div class="stack tight">
        <h2 dir="auto">{nameOf(token)}</h2>
        <p class="meta">
          <Badge tone="accent">{role}</Badge>
          {ended && <Badge tone="bad">{ended}</Badge>}
          {isOwn && <Badge>you</Badge>}
          {scopes.includes("*") ? <span>all scopes</span> : <code>{scopes.join(", ")}</code>}
          <span>
            made <Time at={created_at} />
          </span>
          {!ended && <span>{expires_at ? `expires ${date(expires_at)}` : "never expires"}</span>}
        </p>
      </div>
      <div class="controls">
        <a class="button" href={linkTo("audit", { token: id })}>
          Its requests
        </a>
        {!ended && (
          <Confirm verb="Revoke" question={`Revoke the token of ${nameOf(token)}?`} danger act={revoke}>
            <p class="muted">
              It stops working, and this cannot be undone. What it wrote stays.
              {isOwn && " You are signed in with it."}
            </p>
          </Confirm>
        )}
      </div>
    </article>
  );
}

export function TokensPage(): VNode {
  const tokens = useGet<Token[]>("tokens");
  const me = useGet<Token>("me").data;
  const { scope } = usePlace().params;
  const [made, setMade] = useState<Token & { token: string }>();
  async function create(form: FormData): Promise<string> {
    const { name, role, scopes, expires } = Object.fromEntries(form) as Record<string, string>;
    setMade(
      await call("POST", "tokens", { name, role, scopes: listOf(scopes), expires: expires?.trim() || undefined }),
    );
    return "The token was made.";
  }
  return (
    <>
      <Heading title="Tokens" about="Who can use this server, and what each may do.">
        {tokens.data && (
          <Confirm verb="Create token" question="A new token" act={create}>
            <label class="field">
              Name
              <input type="text" name="name" placeholder="Shown as the author of what it writes" required />
            </label>
            <label class="field">
              Role
              <select name="role">
                {RIGHTS.map((role) => (
                  <option key={role} value={role} selected={role === "write"}>
                    {sentence(role)}
                  </option>
                ))}
              </select>
            </label>
            <label class="field">
              Scopes
              <input type="text" name="scopes" defaultValue={scope} placeholder="git:github.com/acme/*" required />
            </label>
            <label class="field">
              Expires
              <input type="text" name="expires" placeholder="90d, a date, or empty for never" />
            </label>
          </Confirm>
        )}
      </Heading>
      {made && (
        <Section title={`The token of ${nameOf(made)}`}>
          <p class="muted">Copy it now. It is not shown again.</p>
          <div class="command">
            <code>{made.token}</code>
            <CopyButton text={made.token} label="Copy the token" />
          </div>
        </Section>
      )}
      <Loaded from={tokens}>
        {(all) => (
          <div class="card rows">
            {all.map((token) => (
              <TokenRow key={token.id} token={token} isOwn={token.id === me?.id} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  );
}
