import { expect, test } from "vitest";
import { overturns, reversalsIn } from "./wording.js";

const QUEUE = "The job queue uses Redis";
const reverses = (prompt, text = QUEUE) => reversalsIn(prompt).some((said) => overturns(said, text));

test.each([
  ["Scrap Redis, go with pg-boss"],
  ["Scrap Redis. Go with pg-boss."],
  ["Change of plan: drop Redis and use pg-boss instead."],
  ["Actually, forget Redis, let's use pg-boss"],
  ["We're switching the queue from Redis to pg-boss"],
  ["Let's switch the job queue to pg-boss"],
  ["Use pg-boss instead of Redis for the queue"],
  ["Replace Redis with pg-boss"],
  ["We no longer use Redis"],
  ["We don't use Redis anymore."],
  ["Descarta Redis, usa pg-boss", "La cola de trabajos usa Redis"],
  ["Cambiamos de Redis a pg-boss", "La cola de trabajos usa Redis"],
  ["不用 Redis 了，改用 pg-boss", "任务队列使用 Redis"],
  ["把Redis换成pg-boss", "任务队列使用 Redis"],
  ["Use npm instead of pnpm", "Use pnpm, never npm"],
  ["change of plan: pg-boss instead of redis"],
  ["we decided against redis"],
  ["Redis is too much ops. Let's go with pg-boss instead"],
  ["redis was a mistake, so we'll use pg-boss"],
  ["Redis isn't working out, switch to pg-boss"],
  ["switch to pg-boss from redis"],
])("%s reverses", (prompt, text) => expect(reverses(prompt, text)).toBe(true));

test.each([
  ["Should we scrap Redis and go with pg-boss?"],
  ["Don't scrap Redis"],
  ["If it stays slow, switch from Redis to pg-boss"],
  ["Use a fake instead of Redis in this test"],
  ["Use pg-boss instead of Redis for now"],
  ["Scrap Redis for the session cache, go with Memcached"],
  ["Drop the Redis keys"],
  ["Redis is too slow"],
  ["Redis is too slow to use for sessions"],
  ["The queue is too slow, use batches"],
  ["Redis is too slow, use a pipeline"],
  ["Redis is too slow, use pipelining"],
  ["Replace Redis with redis in queue.ts"],
  ["Move the job queue to src/jobs"],
  ['The ticket says "Scrap Redis, go with pg-boss"'],
  ["Use pnpm instead of npm", "Use pnpm, never npm"],
  ["Scrap Redis, go with pg-boss", "We moved the queue from Redis to pg-boss"],
  ["move the data from redis to postgres", "The data is in Redis"],
  ["replace redis with valkey in the readme", "The readme covers Redis"],
  ["replace the redis url with the staging one", "The Redis URL is in .env"],
  ["switch to the settings tab from the sidebar", "The sidebar is 200px wide"],
])("%s does not", (prompt, text) => expect(reverses(prompt, text)).toBe(false));
