import type { VNode } from "preact";
import type { Audience } from "../../../src/model/curating.js";
import type { Observation } from "../../../src/model/wire.js";
import { call, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { handle, sentence } from "../format.js";
import { Confirm } from "../parts/dialog.js";
import { go, linkTo } from "../place.js";
import { GLOBAL, useRight } from "../server.js";
import { loadScopes } from "./scopes.js";

export const AUDIENCES: Record<Audience, string> = {
  team: "For this project. If it syncs with a team, your teammates get it.",
  personal: "For this project, on this machine only.",
  global: "For all your projects, on this machine only.",
};

export const audienceOf = ({ scope, scope_id }: Observation): Audience =>
  scope_id === GLOBAL ? "global" : scope === "personal" ? "personal" : "team";

/** Whom the user may write a memory for in this scope, the usual choice first. */
export function useAudiences(scope: string): Audience[] {
  const team: Audience[] = useRight("write") ? ["team"] : [];
  return IS_TEAM ? team : scope === GLOBAL ? ["global"] : [...team, "personal", "global"];
}

function ProjectChoice(): VNode {
  const { data } = useLoad(() => loadScopes({ limit: 100 }), "projects");
  return (
    <label class="field">
      Project
      <select name="scope_id" required>
        {data?.scopes.map(({ scope_id }) => scope_id !== GLOBAL && <option key={scope_id}>{scope_id}</option>)}
      </select>
    </label>
  );
}

export function Move({ memory }: { memory: Observation }): VNode {
  const { id, revision, scope_id } = memory;
  const from = audienceOf(memory);
  const allowed = useAudiences(scope_id);
  const choices = from === "global" ? (["personal", "team"] as const) : allowed.filter((each) => each !== from);
  async function move(form: FormData): Promise<string> {
    const body = { ...Object.fromEntries(form), expected_revision: revision };
    const moved = await call<Observation>("POST", `observations/${id}/move`, body);
    go(linkTo("memories", { id: moved.id, scope: moved.scope_id }), { replace: true });
    const to = audienceOf(moved);
    return `It is now a ${to} memory${moved.id === id ? "" : `, ${handle("#", moved.id)}`}.`;
  }
  return (
    <Confirm verb="Move" question={`Move this ${from} memory`} act={move}>
      {choices.map((to, index) => (
        <label key={to} class="choice boxed">
          <input type="radio" name="to" value={to} defaultChecked={index === 0} />
          <span>
            <b>{sentence(to)}</b> <span class="muted">{AUDIENCES[to]}</span>
          </span>
        </label>
      ))}
      {from === "global" && <ProjectChoice />}
      <p class="muted small">
        {from === "team" && "If it was synced, your teammates' copy is retired. "}
        To or from global, it gets a new number. The old one is retired, and keeps its revisions, links and citations.
      </p>
    </Confirm>
  );
}
