import { commentChecker } from "./comment-checker.js";

export const commentHooks = [commentChecker];
