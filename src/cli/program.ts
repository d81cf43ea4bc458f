import type { CliCommand, CommandGroup } from "./command.js";
import { activityCommands } from "./commands/activity.js";
import { archiveCommands } from "./commands/archive.js";
import { completionCommands } from "./commands/completion.js";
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
import { teamAdminCommands } from "./commands/team-admin.js";
import { trustCommands } from "./commands/trust.js";
import { bareProgram } from "./root.js";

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
  "Moving data:": [importCommands, archiveCommands, repairCommands, joinCommands, syncCommands, teamAdminCommands],
  "Runtime:": [dashboardCommands, runtimeCommands, gatewayCommands, completionCommands],
};

export function createProgram(): CliCommand {
  const program = bareProgram();
  for (const [heading, groups] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const group of groups) group(program);
  }
  return program;
}
