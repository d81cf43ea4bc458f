import type { VNode } from "preact";
import { call } from "../api.js";
import { go, linkTo } from "../place.js";
import { Confirm } from "./dialog.js";

interface PurgeProps {
  what: string;
  /** The item in the API. */
  path: string;
  /** The page to go on to. */
  next?: string;
  children: string;
}

export function Purge({ what, path, next, children }: PurgeProps): VNode {
  async function purge(): Promise<string> {
    await call("POST", `${path}/purge`, {});
    if (next) go(linkTo(next), { replace: true });
    return `The ${what} was erased.`;
  }
  return (
    <Confirm verb="Purge" question={`Purge this ${what}?`} danger act={purge}>
      <p class="muted">{children} This cannot be undone.</p>
    </Confirm>
  );
}
