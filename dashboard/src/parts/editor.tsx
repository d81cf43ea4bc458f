import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api.js";
import { drafts, dropDraft, keepDraft, openForms } from "../drafts.js";
import { sentence } from "../format.js";
import { useWatched } from "../watched.js";
import { Facts } from "./labels.js";
import { Notice, Problem } from "./states.js";

export interface Field {
  name: string;
  value: string;
  /** One line of text, unless it has `rows` or `options`. */
  rows?: number;
  options?: readonly string[];
  optional?: boolean;
  hint?: string;
}

type Values = Record<string, string>;

interface EditorProps {
  /** The name under which what is typed is kept, what to call it, and the address of this form. */
  draft: { name: string; label: string; link: string };
  /** The item as it is now. One that does not exist yet has no revision. */
  revision?: number;
  fields: Field[];
  /** Gets only the changed fields of an item that exists, and returns the sentence that confirms it. */
  save(values: Values, expectedRevision?: number): Promise<string>;
  onClose(): void;
  /** Shown above the buttons, for the values as they stand. */
  note?(values: Values): ComponentChildren;
}

/** Whether an item's form is open. It is from the start when there is a draft. */
export function useEditing(draftName: string): [boolean, (open: boolean) => void] {
  return useState(draftName in drafts.value);
}

function Overtaken({ revision, fields, opened }: { revision?: number; fields: Field[]; opened: Values }): VNode {
  const changed = fields.filter(({ name, value }) => value !== opened[name]);
  const shown = changed.map(({ name, value, rows }) => [
    sentence(name),
    <p key={name} class="text" dir="auto">
      {value || "(none)"}
      {!rows && <span class="muted"> (was: {opened[name] || "none"})</span>}
    </p>,
  ]);
  return (
    <Notice tone="bad">
      <div class="stack tight">
        <b>
          This was changed while you were editing, and your edit is not saved.{" "}
          {changed.length > 0
            ? `${revision ? `Revision ${revision}` : "It now"} has:`
            : "None of these fields was touched."}
        </b>
        <Facts of={Object.fromEntries(shown)} />
        <p class="muted small">Saving replaces only the fields that you changed.</p>
      </div>
    </Notice>
  );
}

/** An edit never overwrites a revision that the user has not seen, and what was typed is kept until it is saved. */
export function Editor({
  draft: { name: draftName, ...place },
  revision,
  fields,
  save,
  onClose,
  note,
}: EditorProps): VNode {
  const present: Values = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const [blank] = useState({ ...place, revision: revision ?? 0, opened: present, changes: {} as Values });
  const draft = useWatched(drafts)[draftName] ?? blank;
  const { changes } = draft;
  const { busy, error, run } = useAction();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("input, textarea")?.focus(), []);
  useLayoutEffect(() => {
    openForms.set([...openForms.value, draftName]);
    return () => openForms.set(openForms.value.filter((name) => name !== draftName));
  }, [draftName]);
  const id = useId();
  // A combined version has no revision. Its fields begin as the text of all versions, and so change with any of them.
  const overtaken = revision
    ? revision !== draft.revision
    : Object.keys(changes).some((name) => present[name] !== draft.opened[name]);
  const untouched = Object.keys(changes).length === 0;

  function close(): void {
    dropDraft(draftName);
    onClose();
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (untouched && revision) close();
    else
      void run(async () => {
        const outcome = await save(revision ? changes : { ...present, ...changes }, revision);
        close();
        return outcome;
      });
  }

  function type(name: string, value: string): void {
    const latest = drafts.value[draftName] ?? blank;
    const typed = Object.entries({ ...latest.changes, [name]: value }).filter(([key, text]) => text !== present[key]);
    if (typed.length > 0) keepDraft(draftName, { ...latest, changes: Object.fromEntries(typed) });
    else dropDraft(draftName);
  }

  function control({ name, value, rows, options, optional, hint }: Field): VNode {
    const shared = {
      id: `${id}-${name}`,
      name,
      value: changes[name] ?? value,
      required: !optional,
      onInput: ({ currentTarget }: { currentTarget: { value: string } }) => type(name, currentTarget.value),
    };
    if (rows) return <textarea {...shared} rows={rows} placeholder={hint} dir="auto" />;
    if (!options) return <input {...shared} type="text" placeholder={hint} dir="auto" />;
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
        if (key === "Escape" && untouched) close();
      }}
    >
      {fields.map((field) => (
        <div key={field.name} class="field">
          <label for={`${id}-${field.name}`}>{sentence(field.name)}</label>
          {control(field)}
        </div>
      ))}
      {note?.({ ...present, ...changes })}
      {overtaken && <Overtaken revision={revision} fields={fields} opened={draft.opened} />}
      {!error?.current && <Problem error={error} />}
      <div class="controls end">
        {!untouched && <span class="muted small">Draft kept in this browser</span>}
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="button primary" disabled={busy}>
          {overtaken ? `Save over ${revision ? `revision ${revision}` : "that"}` : "Save"}
        </button>
      </div>
    </form>
  );
}
