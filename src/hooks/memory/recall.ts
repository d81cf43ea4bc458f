import type { Hook } from "../hook.js";

export const recall: Hook = {
  name: "memory-recall",
  tier: "memory",
  summary: "Adds what the scope remembers about a prompt, cited and within `recall.max_bytes`.",
  needs: ["Message:inject"],
  on: {
    async Message({ text, synthetic, session }, { recall, ledger, scopeId, root, config }) {
      if (synthetic) return;
      const { content } = await recall.context(ledger, {
        scope_id: scopeId,
        query: text,
        directory: root,
        max_bytes: config.recall.max_bytes,
        session: { id: session.id },
      });
      return { type: "inject", text: content };
    },
  },
};
