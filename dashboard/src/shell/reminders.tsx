// What the user must not miss, above whichever page they are on.
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { setback } from "../api.js";
import { type Draft, drafts, dropDraft, openForms } from "../drafts.js";
import { excerpt, sentence } from "../format.js";
import { Confirm } from "../parts/dialog.js";
import { Facts } from "../parts/labels.js";
import { Notice } from "../parts/states.js";
import { usePlace } from "../place.js";
import { useWatched } from "../watched.js";

/** Its text can be read here too, since its item may be gone. */
function Unsaved({ name, draft: { label, link, changes } }: { name: string; draft: Draft }): VNode {
  const typed = Object.entries(changes).map(([field, text]) => [
    sentence(field),
    <p key={field} class="text">
      {text}
    </p>,
  ]);
  async function discard(): Promise<string> {
    dropDraft(name);
    return "The draft was discarded.";
  }
  return (
    <Notice tone="warn">
      <div class="spread">
        <p>
          Unsaved draft: <a href={link}>{excerpt(label, 80)}</a>
        </p>
        <Confirm verb="Discard" question="Discard this draft?" danger act={discard}>
          <Facts of={Object.fromEntries(typed)} />
        </Confirm>
      </div>
    </Notice>
  );
}

export function Reminders(): VNode {
  const { page, params } = usePlace();
  const shown = useWatched(openForms);
  const refused = useWatched(setback);
  useLayoutEffect(() => setback.set(undefined), [page, params.id, params.scope]);
  return (
    <>
      {refused && (
        <div class="setback">
          <Notice tone="bad">
            <div class="spread">
              <p>{refused}</p>
              <button type="button" class="button" onClick={() => setback.set(undefined)}>
                OK
              </button>
            </div>
          </Notice>
        </div>
      )}
      {Object.entries(useWatched(drafts)).map(
        ([name, draft]) => !shown.includes(name) && <Unsaved key={name} name={name} draft={draft} />,
      )}
    </>
  );
}
