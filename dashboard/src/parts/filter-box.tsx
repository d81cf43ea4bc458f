import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./icon.js";

const PAUSE_MS = 150;

/** Reports what was typed once the typing pauses. */
export function FilterBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(text: string): void;
}): VNode {
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      onChange(typed);
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div class="with-icon">
      <Icon name="search" />
      <input
        type="text"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </div>
  );
}
