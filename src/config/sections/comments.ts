import { z } from "zod";
import { section } from "../setting.js";

export const commentSettings = {
  comment_checker: section({
    custom_prompt: z.string().max(2000).optional().describe("Replaces the advice that follows the flagged comments."),
  }),
};
