export * from "../client/frame.js";
