import type { ToolGroup } from "./tool.js";

export const hashlineTools: ToolGroup = () => [];
