import type { HostTraits, NativeFeatures } from "../../pipeline/host-profile.js";

export const FAMILY_TRAITS: HostTraits = {
  chat: false,
  scopeFrom: "folder",
  cortexTools: "all",
  keepsInjectedText: true,
  pluginStoresPrompts: false,
  attachesMentions: true,
  readTool: true,
  fetchTool: true,
  taskTools: false,
  editToolReplaceable: false,
  reportsFailedCommands: true,
  reportsRefusedCalls: true,
  reportsImages: false,
  reportsTokens: true,
  replacesFailedOutput: false,
  commandPrefixSafe: false,
  soleProvider: false,
  resumesOnLastModel: false,
  delegation: false,
};

export const FAMILY_FEATURES: NativeFeatures = {
  slashCommands: false,
  folderInstructions: false,
  rules: false,
  settingsHooks: false,
  imageScaling: false,
  writeDiffs: true,
  redirectLimit: false,
  agentEffort: false,
  agentSampling: false,
  taskNotices: true,
};
