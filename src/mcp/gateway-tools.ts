import type { ToolGroup } from "./tool.js";

export const gatewayTools: ToolGroup = () => [];
