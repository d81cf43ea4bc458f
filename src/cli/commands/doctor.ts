import type { Finding } from "../../system/finding.js";
import { type CommandGroup, table } from "../command.js";

export function describeFindings(findings: readonly Finding[]): string {
  return table(
    findings.flatMap((finding) => [
      [finding.status, finding.area, finding.message],
      ...(finding.status === "ok" ? [] : [["", "", `Fix: ${finding.fix}`]]),
    ]),
  );
}

export const doctorCommands: CommandGroup = (program) => {
  program
    .command("doctor")
    .description("check the settings, scope, database, runtime and hosts, and show recent failures")
    .run(async (cli) => {
      const { diagnose } = await import("../../runtime/doctor/doctor.js");
      const findings = await diagnose(cli.env, process.cwd(), cli.options.scope);
      const failed = findings.some((finding) => finding.status === "fail");
      return { json: { ok: !failed, findings }, text: describeFindings(findings), failed };
    });
};
