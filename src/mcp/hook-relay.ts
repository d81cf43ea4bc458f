import type { ToolGroup } from "./tool.js";

export const hookRelayTools: ToolGroup = () => [];
