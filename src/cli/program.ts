import { VERSION } from "../config/package.js";
import { CliCommand, type CommandGroup } from "./command.js";
import { activityCommands } from "./commands/activity.js";
import { archiveCommands } from "./commands/archive.js";
import { dashboardCommands } from "./commands/dashboard.js";
import { doctorCommands } from "./commands/doctor.js";
import { forgetCommands } from "./commands/forget.js";
import { gatewayCommands } from "./commands/gateway.js";
import { handoffCommands } from "./commands/handoff.js";
import { hookCommands } from "./commands/hooks.js";
import { importCommands } from "./commands/import.js";
import { initCommands } from "./commands/init.js";
import { joinCommands } from "./commands/join.js";
import { memoryCommands } from "./commands/memory.js";
import { modelCommands } from "./commands/models.js";
import { purgeCommands } from "./commands/purge.js";
import { recallCommands } from "./commands/recall.js";
import { redactCommands } from "./commands/redact.js";
import { repairCommands } from "./commands/repair.js";
import { reviewCommands } from "./commands/review.js";
import { runtimeCommands } from "./commands/runtime.js";
import { scopeCommands } from "./commands/scope.js";
import { sessionCommands } from "./commands/session.js";
import { setupCommands } from "./commands/setup.js";
import { syncCommands } from "./commands/sync.js";
import { trustCommands } from "./commands/trust.js";

const GROUPS: Record<string, CommandGroup[]> = {
  "Memory:": [
    memoryCommands,
    recallCommands,
    sessionCommands,
    forgetCommands,
    purgeCommands,
    redactCommands,
    scopeCommands,
  ],
  "Handoffs and lessons:": [handoffCommands, reviewCommands],
  "Hosts and hooks:": [
    initCommands,
    setupCommands,
    trustCommands,
    hookCommands,
    activityCommands,
    modelCommands,
    doctorCommands,
  ],
  "Moving data:": [importCommands, archiveCommands, repairCommands, joinCommands, syncCommands],
  "Runtime:": [dashboardCommands, runtimeCommands, gatewayCommands],
};

export function createProgram(): CliCommand {
  const program = new CliCommand("cortex")
    .description("The context runtime for coding agents: shared memory, enforced hooks and MCP servers on demand.")
    .version(VERSION)
    .option("--scope <id>", "use this scope in place of the folder's")
    .option("--json", "print one JSON value")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .examples(
      "cortex init",
      'cortex save "Package manager" "We use pnpm, not npm" --type decision',
      'cortex search "package manager"',
      "cortex doctor",
    );
  for (const [heading, groups] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const group of groups) group(program);
  }
  return program;
}
