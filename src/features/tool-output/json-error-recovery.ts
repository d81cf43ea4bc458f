import type { Hook } from "../../pipeline/hook.js";

/** A host's own words for arguments that it could not read, whatever the tool. */
const BAD_ARGUMENTS =
  /^.{0,60}(called with invalid arguments|JSON parsing failed|failed to parse function arguments)/is;
const BAD_JSON =
  /JSON parse error|JSON parsing failed|(invalid|malformed) JSON|not valid JSON|in JSON at position|end of JSON input|failed to parse JSON/i;
/** What these return is content, which may well quote such an error. */
const CONTENT_KINDS = new Set(["shell", "read", "search", "fetch", "task", "change"]);
const MAX_ERROR_CHARS = 600;

export const jsonErrorRecovery: Hook = {
  name: "json-error-recovery",
  tier: "core",
  summary: "When a tool could not parse its arguments, tells the model to correct them instead of repeating the call.",
  needs: ["PostToolUse"],
  limits: ({ caveats }) => caveats.malformedCalls,
  on: {
    PostToolUse({ call, output, failed }) {
      const start = output.slice(0, MAX_ERROR_CHARS);
      const isError = failed || /^\W*(\w*error|the arguments provided)/i.test(start);
      const malformed = CONTENT_KINDS.has(call.kind)
        ? failed && BAD_ARGUMENTS.test(start)
        : isError && (BAD_JSON.test(start) || BAD_ARGUMENTS.test(start));
      if (!malformed) return;
      return {
        type: "inject",
        text: "The arguments of that call were not the JSON that the tool takes. Check them against its schema, with quotes and newlines escaped and every bracket closed, then call it again. The same text would fail again.",
        priority: "high",
        once: `json-error:${call.name}`,
      };
    },
  },
};
