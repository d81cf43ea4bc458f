import { printable } from "../text/printable.js";

const WIDTH = 30;

/** Draws on stderr. A terminal gets one line that is redrawn, and a log a line for each quarter. End with 1. */
export function progressBar(caption: () => string): (fraction: number) => void {
  const { stderr } = process;
  let shown = -1;
  return (fraction) => {
    const step = Math.floor(fraction * (stderr.isTTY ? 100 : 4));
    if (step <= shown) return;
    shown = step;
    const bar = "#".repeat(Math.round(fraction * WIDTH)).padEnd(WIDTH, "-");
    stderr.write(
      `[${bar}] ${Math.floor(fraction * 100)}% ${printable(caption())}${stderr.isTTY && fraction < 1 ? "\r" : "\n"}`,
    );
  };
}
