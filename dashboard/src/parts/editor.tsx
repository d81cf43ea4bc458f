import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api.js";
import { sentence } from "../format.js";
import { Notice, Problem } from "./states.js";

export interface Field {
  name: string;
  value: string;
  /** One line of text, unless it has `rows` or `options`. */
  rows?: number;
  options?: readonly string[];
  optional?: boolean;
}

interface EditorProps {
  /** The item as it is now. The form keeps the values that it opened with. */
  revision: number;
  fields: Field[];
  /** Gets only the fields that were changed, and returns the sentence that confirms it. */
  save(changes: Record<string, string>, expectedRevision: number): Promise<string>;
  onClose(): void;
  /** The item's present text, shown when someone else has changed it meanwhile. */
  children: ComponentChildren;
}

/** An edit never overwrites a revision that the user has not seen, and a refused one keeps what was typed. */
export function Editor({ revision, fields, save, onClose, children }: EditorProps): VNode {
  const [opened] = useState({ revision, fields });
  const [changes, setChanges] = useState<Record<string, string>>({});
  const { busy, error, run } = useAction();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("input, textarea")?.focus(), []);
  const id = useId();
  const overtaken = revision !== opened.revision;

  function submit(event: Event): void {
    event.preventDefault();
    if (Object.keys(changes).length === 0) onClose();
    else
      void run(async () => {
        const outcome = await save(changes, revision);
        onClose();
        return outcome;
      });
  }

  function control({ name, value, rows, options, optional }: Field): VNode {
    const shared = {
      id: `${id}-${name}`,
      name,
      value: changes[name] ?? value,
      required: !optional,
      onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
        setChanges((earlier) => ({ ...earlier, [name]: currentTarget.value })),
    };
    if (!options)
      return rows ? <textarea {...shared} rows={rows} dir="auto" /> : <input {...shared} type="text" dir="auto" />;
    return (
      <select {...shared}>
        {options.map((option) => (
          <option key={option} value={option}>
            {sentence(option)}
          </option>
        ))}
      </select>
    );
  }

  return (
    <form
      ref={form}
      class="stack"
      onSubmit={submit}
      onKeyDown={({ key, ctrlKey, metaKey }) => {
        if (key === "Enter" && (ctrlKey || metaKey)) form.current?.requestSubmit();
        if (key === "Escape" && Object.keys(changes).length === 0) onClose();
      }}
    >
      {opened.fields.map((field) => (
        <div key={field.name} class="field">
          <label for={`${id}-${field.name}`}>{sentence(field.name)}</label>
          {control(field)}
        </div>
      ))}
      {overtaken && (
        <Notice tone="bad">
          <div class="stack tight">
            <b>This was changed while you were editing, and your edit is not saved. Revision {revision} says:</b>
            {children}
          </div>
        </Notice>
      )}
      {!error?.current && <Problem error={error} />}
      <div class="controls end">
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
        <button type="submit" class="button primary" disabled={busy}>
          {overtaken ? `Save over revision ${revision}` : "Save"}
        </button>
      </div>
    </form>
  );
}
