import { gatewayTools } from "./gateway-tools.js";
import { graphTools } from "./graph-tools.js";
import { hashlineTools } from "./hashline-tools.js";
import { hookRelayTools } from "./hook-relay.js";
import { memoryTools } from "./memory-tools.js";
import type { ToolGroup } from "./tool.js";
import { workTools } from "./work-tools.js";

export const TOOL_GROUPS: readonly ToolGroup[] = [
  memoryTools,
  graphTools,
  workTools,
  gatewayTools,
  hashlineTools,
  hookRelayTools,
];
