// Loading, empty and failed, the same on every page.
import type { ComponentChildren, VNode } from "preact";
import { type Loading, refresh } from "../api.js";
import { inSentences } from "../sentences.js";
import { Icon, type IconName } from "./icon.js";
import type { Tone } from "./labels.js";

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <div class="muted stack">{children}</div>
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon name="alert" />
      <div>{children}</div>
    </div>
  );
}

const messageOf = ({ message }: Error): string => inSentences(message);

export const Problem = ({ error }: { error?: Error }): VNode | null =>
  error ? <Notice tone="bad">{messageOf(error)}</Notice> : null;

const FAILURES: Record<string, string> = { not_found: "Not found", invalid_id: "Not found", forbidden: "No access" };

/** Data that is already there stays when a refresh fails, and so does what was being typed into it. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error, busy } = from;
  if (data !== undefined) {
    return (
      <>
        <Problem error={error} />
        {children(data)}
      </>
    );
  }
  if (!error) return <div class="skeleton" role="progressbar" aria-label="Loading" />;
  return (
    <div role="alert">
      <Empty icon="alert" title={FAILURES[error.code ?? ""] ?? "This could not be loaded"}>
        <p>{messageOf(error)}</p>
        <button type="button" class="button" disabled={busy} onClick={refresh}>
          Try again
        </button>
      </Empty>
    </div>
  );
}
