import type { VNode } from "preact";
import type { PurgedWithCopies } from "../../../src/model/forget.js";
import { call } from "../api.js";
import { dropDraft } from "../drafts.js";
import { go, linkTo } from "../place.js";
import { Confirm } from "./dialog.js";

type Reply = Partial<PurgedWithCopies> & { status?: string };

interface PurgeProps {
  what: string;
  /** The item in the API. */
  path: string;
  /** The page to go on to. */
  next?: string;
  /** The name of its draft, which goes with it. */
  draft?: string;
  children: string;
}

export function Purge({ what, path, next, draft, children }: PurgeProps): VNode {
  async function purge(): Promise<string> {
    const { status, retired, kept, also_in } = await call<Reply>("POST", `${path}/purge`, {});
    if (kept) return `A teammate wrote this ${what}, so your role may not erase it.`;
    if (retired || status === "retired") return `A teammate wrote some of this ${what}, so it was retired, not erased.`;
    if (draft) dropDraft(draft);
    if (next) go(linkTo(next), { replace: true });
    return `The ${what} was erased.${also_in ? ` Its text is also in ${also_in.join(", ")}.` : ""}`;
  }
  return (
    <Confirm verb="Purge" question={`Purge this ${what}?`} danger act={purge}>
      <p class="muted">{children} This cannot be undone.</p>
    </Confirm>
  );
}
