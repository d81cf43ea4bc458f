import type { ComponentChildren, VNode } from "preact";
import { useGet } from "../api.js";
import { number } from "../format.js";
import { linkWith, type Params, usePlace } from "../place.js";
import { Empty, Loaded } from "./states.js";

export const PAGE_SIZE = 25;

export const useOffset = (): number => Math.max(0, Number.parseInt(usePlace().params.offset ?? "", 10) || 0);

interface PagerProps {
  shown: number;
  more: boolean;
  total?: number;
}

export function Pager({ shown, more, total }: PagerProps): VNode | null {
  const offset = useOffset();
  if (shown === 0) {
    return (
      <Empty icon="layers" title="The list ends before this page">
        <a href={linkWith({})}>Go to the first page</a>
      </Empty>
    );
  }
  if (offset === 0 && !more) return null;
  const step = (label: string, to: number | false, key?: string): VNode => (
    <a
      class="button"
      href={to === false ? undefined : linkWith({ offset: to || undefined })}
      aria-disabled={to === false}
      aria-keyshortcuts={key}
    >
      {label}
    </a>
  );
  return (
    <nav class="spread" aria-label="Paging">
      <span class="muted">
        {number(offset + 1)}–{number(offset + shown)}
        {total !== undefined && ` of ${number(total)}`}
      </span>
      <div class="controls">
        {offset > PAGE_SIZE && step("First", 0)}
        {step("Previous", offset > 0 && Math.max(0, offset - PAGE_SIZE), "[")}
        {step("Next", more && offset + PAGE_SIZE, "]")}
        {total !== undefined &&
          total > offset + 2 * PAGE_SIZE &&
          step("Last", Math.floor((total - 1) / PAGE_SIZE) * PAGE_SIZE)}
      </div>
    </nav>
  );
}

interface PagedProps<Item> {
  path: string;
  params: Params;
  total?: number;
  empty: VNode;
  children(items: Item[]): ComponentChildren;
}

/** One page of a list in the API. It asks for one item too many, to know whether there is a next page. */
export function Paged<Item>({ path, params, total, empty, children }: PagedProps<Item>): VNode {
  const offset = useOffset();
  const page = useGet<Item[]>(path, { ...params, offset, limit: PAGE_SIZE + 1 });
  return (
    <Loaded from={page}>
      {(items) =>
        items.length === 0 && offset === 0 ? (
          empty
        ) : (
          <>
            {items.length > 0 && children(items.slice(0, PAGE_SIZE))}
            <Pager shown={Math.min(items.length, PAGE_SIZE)} more={items.length > PAGE_SIZE} total={total} />
          </>
        )
      }
    </Loaded>
  );
}
