import type { VNode } from "preact";
import { useId } from "preact/hooks";
import type { ScopeFolder } from "../../../src/model/server.js";
import { get, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { chooseFolder, folderOf } from "../folder.js";
import { GLOBAL } from "../server.js";
import { Confirm } from "./dialog.js";

/** Names the checkout that citations are checked against, and lets the user choose another. */
export function Checkout({ scope }: { scope: string }): VNode | null {
  const { data: folder } = useLoad(() => folderOf(scope), scope);
  const list = useId();
  if (IS_TEAM || scope === GLOBAL || !folder) return null;
  async function change(form: FormData): Promise<string> {
    const asked = { scope_id: scope, directory: String(form.get("directory")).trim() };
    const { directory = "" } = await get<ScopeFolder>("scopes/folder", asked);
    chooseFolder(scope, directory);
    return `The checkout is now ${directory}.`;
  }
  return (
    <div class="checkout small">
      <p class="muted">
        {folder.directory ? (
          <>
            Checkout: <code>{folder.directory}</code>
          </>
        ) : (
          "No checkout of this project is known, so citations are not checked."
        )}
      </p>
      <Confirm verb="Change" question="Use another checkout" act={change}>
        <p class="muted">Citations and the preview go by the code and the settings in this folder.</p>
        <label class="field">
          Folder
          <input type="text" name="directory" list={list} placeholder={folder.directory} required />
        </label>
        <datalist id={list}>
          {folder.known?.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
      </Confirm>
    </div>
  );
}
