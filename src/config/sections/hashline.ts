import { z } from "zod";

export const hashlineSettings = {
  hashline: z
    .boolean()
    .optional()
    .describe(
      "Edits by LINE#ID anchors. Unset: on where the host's edit tool can be replaced. `true` also adds the MCP tools `cortex_read` and `cortex_edit` on other hosts.",
    ),
};
