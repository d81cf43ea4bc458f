import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

const SPAN = 500;
const FIRST = 12_000 + SPAN * (Number(process.env.VITEST_POOL_ID ?? 0) % 40);
let next = randomInt(SPAN);

/**
 * A port for a program that starts later. One that the system picked could go to another server meanwhile, so each
 * worker takes turns through a range of its own, below those that the system gives out.
 */
export async function freePort(): Promise<number> {
  for (let tried = 0; tried < SPAN; tried++) {
    const port = FIRST + (next++ % SPAN);
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    await once(server.close(), "close");
    return port;
  }
  throw new Error(`no port is free from ${FIRST} to ${FIRST + SPAN - 1}`);
}
