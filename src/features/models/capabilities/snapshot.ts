// The current tool-calling models of Anthropic, OpenAI and Google, for a machine that has no cache.
// The facts are those of models.dev (MIT licence), in the copy that OpenCode 1.19.5 carries.
import type { Effort, ModelFacts } from "../../../model/model-facts.js";
import { plainName } from "./names.js";

const IMAGES = ["text", "image"];
const DOCUMENTS = [...IMAGES, "pdf"];
const MEDIA = [...DOCUMENTS, "audio", "video"];

const TO_HIGH: Effort[] = ["low", "medium", "high"];
const TO_XHIGH: Effort[] = [...TO_HIGH, "xhigh"];
const TO_MAX: Effort[] = [...TO_XHIGH, "max"];
const WITHOUT_XHIGH: Effort[] = [...TO_HIGH, "max"];
const FROM_MINIMAL: Effort[] = ["minimal", ...TO_HIGH];
const FROM_MEDIUM: Effort[] = ["medium", "high", "xhigh"];

type Row = [
  id: string,
  family: string,
  /** Its levels of effort, or only whether it reasons. */
  reasoning: Effort[] | boolean,
  temperature: boolean,
  input: string[],
  contextTokens: number,
  outputTokens: number,
];

const ROWS: readonly Row[] = [
  ["claude-fable-5", "claude-fable", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-fable-5-1", "claude-fable", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-haiku-4-5", "claude-haiku", true, true, DOCUMENTS, 200_000, 64_000],
  ["claude-haiku-5-5", "claude-haiku", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-opus-4-5", "claude-opus", TO_HIGH, true, DOCUMENTS, 200_000, 64_000],
  ["claude-opus-4-6", "claude-opus", WITHOUT_XHIGH, true, DOCUMENTS, 1_000_000, 128_000],
  ["claude-opus-4-7", "claude-opus", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-opus-4-8", "claude-opus", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-opus-5", "claude-opus", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-opus-5-5", "claude-opus", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-sonnet-4-5", "claude-sonnet", true, true, DOCUMENTS, 200_000, 64_000],
  ["claude-sonnet-4-6", "claude-sonnet", WITHOUT_XHIGH, true, DOCUMENTS, 1_000_000, 128_000],
  ["claude-sonnet-5", "claude-sonnet", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["claude-sonnet-5-5", "claude-sonnet", TO_MAX, false, DOCUMENTS, 1_000_000, 128_000],
  ["gpt-4.1", "gpt", false, true, DOCUMENTS, 1_047_576, 32_768],
  ["gpt-4.1-mini", "gpt-mini", false, true, DOCUMENTS, 1_047_576, 32_768],
  ["gpt-4o", "gpt", false, true, DOCUMENTS, 128_000, 16_384],
  ["gpt-4o-mini", "gpt-mini", false, true, DOCUMENTS, 128_000, 16_384],
  ["gpt-5", "gpt", FROM_MINIMAL, false, IMAGES, 400_000, 128_000],
  ["gpt-5-mini", "gpt-mini", FROM_MINIMAL, false, IMAGES, 400_000, 128_000],
  ["gpt-5-nano", "gpt-nano", FROM_MINIMAL, false, IMAGES, 400_000, 128_000],
  ["gpt-5-pro", "gpt-pro", ["high"], false, IMAGES, 400_000, 272_000],
  ["gpt-5.1", "gpt", TO_HIGH, true, IMAGES, 400_000, 128_000],
  ["gpt-5.2", "gpt", TO_XHIGH, true, IMAGES, 400_000, 128_000],
  ["gpt-5.2-pro", "gpt-pro", FROM_MEDIUM, false, IMAGES, 400_000, 128_000],
  ["gpt-5.3-codex", "gpt-codex", TO_XHIGH, true, DOCUMENTS, 400_000, 128_000],
  ["gpt-5.3-codex-spark", "gpt-codex-spark", TO_XHIGH, false, DOCUMENTS, 128_000, 32_000],
  ["gpt-5.4", "gpt", TO_XHIGH, true, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.4-mini", "gpt-mini", TO_XHIGH, true, IMAGES, 400_000, 128_000],
  ["gpt-5.4-nano", "gpt-nano", TO_XHIGH, true, IMAGES, 400_000, 128_000],
  ["gpt-5.4-pro", "gpt-pro", FROM_MEDIUM, false, IMAGES, 1_050_000, 128_000],
  ["gpt-5.5", "gpt", TO_XHIGH, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.5-pro", "gpt-pro", FROM_MEDIUM, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.6", "gpt-sol", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.6-luna", "gpt-luna", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.6-sol", "gpt-sol", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-5.6-terra", "gpt-terra", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-6-astra", "gpt-astra", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-6-luna", "gpt-luna", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-6-sol", "gpt-sol", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-6.1-sol", "gpt-sol", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["gpt-6.1-terra", "gpt-terra", TO_MAX, false, DOCUMENTS, 1_050_000, 128_000],
  ["o3", "o", TO_HIGH, false, DOCUMENTS, 200_000, 100_000],
  ["o3-pro", "o-pro", TO_HIGH, false, IMAGES, 200_000, 100_000],
  ["gemini-2.5-flash", "gemini-flash", true, true, MEDIA, 1_048_576, 65_536],
  ["gemini-2.5-flash-lite", "gemini-flash-lite", true, true, MEDIA, 1_048_576, 65_536],
  ["gemini-2.5-pro", "gemini-pro", true, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3-flash-preview", "gemini-flash", FROM_MINIMAL, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.1-flash-lite", "gemini-flash-lite", FROM_MINIMAL, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.1-pro-preview", "gemini-pro", TO_HIGH, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.5-flash", "gemini-flash", FROM_MINIMAL, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.5-flash-lite", "gemini-flash-lite", FROM_MINIMAL, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.6-flash", "gemini-flash", FROM_MINIMAL, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.7-flash", "gemini-flash", TO_HIGH, true, MEDIA, 1_048_576, 65_536],
  ["gemini-3.8-flash", "gemini-flash", TO_HIGH, true, MEDIA, 1_048_576, 65_536],
  ["gemini-4-argon", "gemini", TO_HIGH, true, MEDIA, 1_048_576, 32_768],
];

const SNAPSHOT = new Map<string, ModelFacts>(
  ROWS.map(([id, family, reasoning, temperature, input, contextTokens, outputTokens]) => [
    plainName(id),
    {
      family,
      reasoning: reasoning !== false,
      efforts: Array.isArray(reasoning) ? reasoning : undefined,
      temperature,
      toolCalls: true,
      input,
      output: ["text"],
      contextTokens,
      outputTokens,
    },
  ]),
);

export const snapshotFacts = (model: string): ModelFacts => SNAPSHOT.get(plainName(model)) ?? {};
