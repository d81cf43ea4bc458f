import { type Hook, write } from "../../pipeline/hook.js";
import { modelOf } from "../../pipeline/session/model.js";
import { capabilitiesOf, corrections } from "./capabilities/capabilities.js";
import { keepReported } from "./capabilities/reported.js";

export const modelParameters: Hook = {
  name: "model-parameters",
  tier: "memory",
  summary: "Lowers an effort or an output limit that the model cannot take, and drops parameters that it refuses.",
  // Last, so that it also corrects what other hooks ask for.
  stage: "arbitrate",
  needs: ["Params:setParams"],
  optIn: { key: "model_capabilities.enabled", enabled: (config) => config.model_capabilities.enabled },
  limits: ({ caveats }) => caveats.params,
  on: {
    Params(event, context) {
      const { effort, reported } = event;
      const model = modelOf(event.session, context.host);
      if (!model) return;
      const keep = reported ? [write(() => keepReported(context.paths, model, reported))] : [];
      // OpenCode ignores an effort that it has no variant for. Once a hook asks for it, the nearest one is used.
      const ignored = effort && reported?.efforts?.includes(effort) === false;
      const params = { ...(ignored && { effort }), ...corrections(event, capabilitiesOf(model, context, reported)) };
      return Object.keys(params).length > 0 ? [{ type: "setParams", params }, ...keep] : keep;
    },
  },
};
