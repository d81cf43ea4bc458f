import type { ComponentChildren, VNode } from "preact";
import type { Block } from "../../../src/model/activity.js";
import { Badge } from "./labels.js";

interface BlockedProps {
  block: Pick<Block, "hook" | "tool" | "subject" | "reason">;
  /** More for the first line. */
  children?: ComponentChildren;
}

/** A refused call or prompt, with the whole command and reason. */
export function Blocked({ block: { hook, tool, subject, reason }, children }: BlockedProps): VNode {
  return (
    <div class="stack tight">
      <div class="meta">
        <Badge tone="bad">blocked</Badge>
        <span>
          {tool ?? "The prompt"}, by <code>{hook}</code>
        </span>
        {children}
      </div>
      {subject && <pre class="subject">{subject}</pre>}
      <p class={reason ? "text" : "muted"} dir="auto">
        {reason ?? "The reason is not kept."}
      </p>
    </div>
  );
}
