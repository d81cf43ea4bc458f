import { relative } from "node:path";
import { loadConfig } from "../../config/load.js";
import { foreignProjectConfigs, foreignUserConfigs, readForeignConfig } from "../../config/oh-my-openagent.js";
import { isTrusted } from "../../config/trust.js";
import { gatewayFindings } from "../../gateway/overview.js";
import { isInstalled } from "../../hosts/folders.js";
import { HOST_PROFILES, HOSTS } from "../../hosts/registry.js";
import { checkSetup } from "../../hosts/setup/check.js";
import { setupContext } from "../../hosts/setup/context.js";
import { findCheckout } from "../../scope/checkout.js";
import { readUserFile } from "../../system/files.js";
import { type Finding, ok, warn } from "../../system/finding.js";
import { listHooks } from "../hook-tools.js";
import { filesNeedingTrust } from "../project-files.js";
import type { Check } from "./check.js";

export const configCheck: Check = async ({ env, paths, directory }) => {
  const checkout = findCheckout(directory);
  const loaded = loadConfig(env, checkout.root);
  const hooks = await listHooks(paths, { ...loaded, checkout });
  const warnings = [...loaded.warnings, ...hooks.warnings];
  const notTaken = [foreignUserConfigs(env, paths), foreignProjectConfigs(checkout.root)].flatMap((files) => {
    const { file, notTaken: keys = [] } = readForeignConfig(files, []) ?? {};
    return keys.length > 0 ? ok("config", `Cortex does not take these keys of ${file}: ${keys.join(", ")}`) : [];
  });
  const valid = ok("config", `settings are valid (${paths.configFile}); the profile is ${loaded.config.profile}`);
  const faults = warnings.map((message) =>
    warn("config", message, "Correct or remove that entry; docs/configuration.md lists the keys."),
  );
  return [...(faults.length > 0 ? faults : [valid]), ...notTaken];
};

export const trustCheck: Check = ({ paths, directory }) => {
  const { root } = findCheckout(directory);
  const waiting = filesNeedingTrust(root, directory).filter(
    (file) => !isTrusted(paths, root, file, readUserFile(file) ?? ""),
  );
  if (waiting.length === 0 || root === paths.userHome) return [];
  const message = `new or changed, so Cortex runs nothing from them: ${waiting.map((file) => relative(root, file)).join(", ")}`;
  return [warn("trust", message, 'Read them, then run "cortex trust".')];
};

export const hostsCheck: Check = async ({ env, config }) => {
  const context = setupContext(env, config);
  const findings: Finding[] = [];
  const unconnected: string[] = [];
  for (const host of HOSTS) {
    const found = checkSetup(await host.setup(), context);
    findings.push(...found);
    if (found.length === 0 && isInstalled(host, context)) unconnected.push(host.name);
  }
  // Someone who has connected one host and not another has chosen so.
  const chosen = findings.length > 0;
  for (const name of unconnected) {
    const state = "installed, but not connected";
    findings.push(chosen ? ok(name, state) : warn(name, state, `Run "cortex setup ${name}".`));
  }
  return findings.length > 0 ? findings : [warn("hosts", "no host is connected", 'Run "cortex setup <host>".')];
};

export const gatewayCheck: Check = ({ env, config, directory }) =>
  gatewayFindings({ env, config, root: findCheckout(directory).root, hosts: HOST_PROFILES });
