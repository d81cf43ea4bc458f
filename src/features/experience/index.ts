import { offerExperience, proposeExperience } from "./experience.js";

export const experienceHooks = [offerExperience, proposeExperience];
