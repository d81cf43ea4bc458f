import { z } from "zod";

export const guardSettings = {
  task_system: z
    .boolean()
    .default(false)
    .describe("Refuse the whole-list todo tool, for those who track work with task tools."),
};
