import { nearestEffort } from "../../model/model-facts.js";
import type { Hook } from "../../pipeline/hook.js";
import { modelOf } from "../../pipeline/session/model.js";
import { capabilitiesOf } from "./capabilities/capabilities.js";

export const anthropicEffort: Hook = {
  name: "anthropic-effort",
  tier: "core",
  summary:
    "Turns the effort `max` into the highest that a Claude model takes: `high` through GitHub Copilot, and where its levels are unknown `max` for Opus and `high` for the others.",
  // After the hooks that choose a request's model and effort.
  stage: "arbitrate",
  needs: ["Params:setParams"],
  limits: ({ caveats }) => caveats.params,
  on: {
    Params({ session, effort, reported }, context) {
      const model = modelOf(session, context.host);
      if (effort !== "max" || !model) return;
      const { family, reasoning, efforts = [] } = capabilitiesOf(model, context, reported);
      if (!family?.startsWith("claude") || reasoning === false) return;
      const ceiling = model.startsWith("github-copilot") ? "high" : "max";
      const highest = nearestEffort(ceiling, efforts) ?? (family === "claude-opus" ? ceiling : "high");
      return { type: "setParams", params: { effort: highest } };
    },
  },
};
