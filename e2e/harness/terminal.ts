import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { attempt } from "../../src/system/errors.js";
import type { ProcessOptions, World } from "./world.js";

/** A program in a tmux server of its own, which ends with the test. */
export class Terminal {
  private constructor(private readonly world: World) {}

  static async open(world: World, command: string[], options: ProcessOptions): Promise<Terminal> {
    const terminal = new Terminal(world);
    onTestFinished(async () => {
      // On a hang-up a host may go on writing to the home that is being deleted.
      const pid = Number(await terminal.tmux(["list-panes", "-F", "#{pane_pid}"]));
      if (pid > 1) attempt(() => process.kill(-pid, "SIGKILL"));
      await terminal.tmux(["kill-server"]);
    });
    await terminal.tmux(["-u", "new-session", "-d", "-x", "120", "-y", "40", "env", ...command], options);
    return terminal;
  }

  private async tmux(args: string[], options?: ProcessOptions): Promise<string> {
    const server = ["-f", "/dev/null", "-S", join(this.world.root, "tmux")];
    return (await this.world.exec("tmux", [...server, ...args], options)).stdout;
  }

  screen(): Promise<string> {
    return this.tmux(["capture-pane", "-p"]);
  }

  async shows(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen(), { timeout: 60_000, interval: 200 }).toMatch(text);
  }

  /** Takes the defaults of a dialog. */
  async enterUntil(text: string): Promise<void> {
    const press = () => this.tmux(["send-keys", "Enter"]).then(() => this.screen());
    await expect.poll(press, { timeout: 30_000, interval: 500 }).toMatch(text);
  }

  /** Enter comes only once the text is on the screen: sent with it, it would count as part of a paste. */
  async submit(text: string): Promise<void> {
    await this.tmux(["send-keys", "-l", text]);
    await this.shows(text);
    await this.tmux(["send-keys", "Enter"]);
  }
}
