import type { VNode } from "preact";
import { lastOutcome } from "../api.js";
import { Icon } from "./icon.js";

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    lastOutcome.set({ text: "Copied." });
  } catch {
    lastOutcome.set({ text: "The browser does not allow copying here." });
  }
}

export function CopyButton({ text, label, named }: { text: string; label: string; named?: boolean }): VNode {
  return (
    <button type="button" class={named ? "button" : "button quiet"} title={label} onClick={() => copy(text)}>
      <Icon name="copy" />
      {named && label}
    </button>
  );
}
