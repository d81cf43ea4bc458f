import { diffWordsWithSpace } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Past this many changed words the comparison is slow and says little, so both texts are shown whole. */
const MAX_EDITS = 400;

export function Difference({ before, after }: { before: string; after: string }): VNode {
  const parts = useMemo(
    () =>
      diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS }) ?? [
        { value: `${before}\n`, removed: true, added: false },
        { value: after, removed: false, added: true },
      ],
    [before, after],
  );
  return (
    <p class="text" dir="auto">
      {parts.map(({ value, added, removed }) => (added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value))}
    </p>
  );
}

/** One of two texts that stand side by side, whole, with the words marked that the other lacks. */
export function Side({ text, other = text, mark: Mark }: { text: string; other?: string; mark: "ins" | "del" }): VNode {
  const parts = useMemo(() => diffWordsWithSpace(other, text, { maxEditLength: MAX_EDITS }), [text, other]);
  return <>{parts?.map(({ value, added, removed }) => (added ? <Mark>{value}</Mark> : !removed && value)) ?? text}</>;
}
