import type { VNode } from "preact";
import type { Audience } from "../../../src/model/curating.js";
import type { ChangedObservation, Observation, SavedObservation } from "../../../src/model/wire.js";
import { call } from "../api.js";
import { handle } from "../format.js";
import { Editor, type Field } from "../parts/editor.js";
import { Back, Heading } from "../parts/layout.js";
import { go, linkTo, usePlace } from "../place.js";
import { GLOBAL, useRole, useServer } from "../server.js";
import { AUDIENCES, useAudiences } from "./memory-move.js";

export type Wording = Pick<Observation, "title" | "content" | "type" | "tags">;

export const memoryFields = ({ title, content, type, tags }: Wording, types: readonly string[]): Field[] => [
  { name: "title", value: title },
  { name: "content", value: content, rows: 10 },
  { name: "type", value: type, options: types },
  { name: "tags", value: tags.join(", "), optional: true, hint: "Separated by commas" },
];

export const listOf = (typed?: string): string[] | undefined => typed?.split(",").flatMap((each) => each.trim() || []);

export function MemoryEditor({ memory, onClose }: { memory: Observation; onClose(): void }): VNode {
  const { id, uuid, revision, title, scope_id } = memory;
  async function save(changes: Record<string, string>, expected_revision?: number): Promise<string> {
    const body = { ...changes, tags: listOf(changes.tags), expected_revision };
    const saved = await call<ChangedObservation>("PATCH", `observations/${id}`, body);
    return `Saved as revision ${saved.revision}. ${saved.note ?? ""}`;
  }
  const draft = { name: uuid, label: title, link: linkTo("memories", { id, scope: scope_id }) };
  const fields = memoryFields(memory, useServer().memory_types);
  return (
    <div class="card">
      <Editor draft={draft} revision={revision} fields={fields} save={save} onClose={onClose} />
    </div>
  );
}

export function NewMemory(): VNode | null {
  const { scope = "" } = usePlace().params;
  const audiences = useAudiences(scope);
  const type = scope === GLOBAL ? "preference" : "manual";
  const fields = memoryFields({ title: "", content: "", type, tags: [] }, useServer().memory_types);
  if (!useRole()) return null;
  let next = linkTo("memories");
  async function save({ for: audience, tags, ...text }: Record<string, string>): Promise<string> {
    const {
      id,
      scope_id,
      status,
      note = "",
    } = await call<SavedObservation>("POST", "observations", {
      ...text,
      tags: listOf(tags),
      scope_id: audience === "global" ? GLOBAL : scope,
      personal: audience !== "team",
    });
    next = linkTo("memories", { id, scope: scope_id });
    return `${status === "created" ? "Saved" : "That was already saved"} as ${handle("#", id)}. ${note}`;
  }
  return (
    <>
      <Back to="memories" />
      <Heading title="New memory" about="Write one thing that an agent should know. Secrets in it are masked." />
      <div class="card">
        <Editor
          draft={{ name: `new ${scope}`, label: `a new memory in ${scope}`, link: linkTo("memories", { id: "new" }) }}
          fields={[...fields, { name: "for", value: audiences[0] ?? "team", options: audiences }]}
          note={(values) => <p class="muted small">{AUDIENCES[values.for as Audience]}</p>}
          save={save}
          onClose={() => go(next, { replace: true })}
        />
      </div>
    </>
  );
}
