import type { VNode } from "preact";
import type { Observation } from "../../../src/model/wire.js";
import { call } from "../api.js";
import { Editor } from "../parts/editor.js";
import { useServer } from "../server.js";

export function MemoryEditor({ memory, onClose }: { memory: Observation; onClose(): void }): VNode {
  const { id, revision, title, content, type, tags } = memory;
  const fields = [
    { name: "title", value: title },
    { name: "content", value: content, rows: 10 },
    { name: "type", value: type, options: useServer().memory_types },
    { name: "tags", value: tags.join(", "), optional: true },
  ];
  async function save(changes: Record<string, string>, expected_revision: number): Promise<string> {
    const listed = changes.tags?.split(",").flatMap((tag) => tag.trim() || []);
    const saved = await call<Observation>("PATCH", `observations/${id}`, {
      ...changes,
      tags: listed,
      expected_revision,
    });
    return `Saved as revision ${saved.revision}.`;
  }
  return (
    <div class="card">
      <Editor revision={revision} fields={fields} save={save} onClose={onClose}>
        <p class="text">{`${title}\n${content}`}</p>
      </Editor>
    </div>
  );
}
