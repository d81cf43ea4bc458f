// What a model's name says of it. These rules are guesses, so they deny a model something only where that is certain.
import type { ModelFacts } from "../../../model/model-facts.js";

/**
 * The part of a name that is the same at every provider: `us.anthropic.claude-opus-4-7-v1:0`,
 * `openrouter/anthropic/claude-opus-4.7` and `claude-opus-4-7[1m]` are all `claude-opus-4-7`.
 */
export function plainName(model: string): string {
  return model
    .slice(model.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/^(?:[a-z]+\.)*(?:anthropic|openai)\./, "")
    .replace(/\[\w+\]$|@.*$|-v\d:\d$/, "")
    .replace(/-20\d\d-?\d\d-?\d\d$/, "")
    .replaceAll(".", "-");
}

/** Such as 504 for `gpt-5.4` and 510 for `gpt-5.10`. Azure's `gpt-35` is 3.5, and `gpt-4-32k` has no minor version. */
export function versionOf(model: string): number | undefined {
  const name = plainName(model).replace("gpt-35", "gpt-3-5");
  const [, major, minor = 0] = /(?:gpt|claude(?:-[a-z]+)?)-?(\d)(?!\d)(?:-(\d\d?)(?![\da-z]))?/.exec(name) ?? [];
  return major === undefined ? undefined : Number(major) * 100 + Number(minor);
}

function claudeFacts(name: string): ModelFacts {
  const line = /opus|sonnet|haiku|fable/.exec(name)?.[0];
  const family = line ? `claude-${line}` : "claude";
  const version = versionOf(name);
  if (version === undefined) return { family };
  if (version < 407) return { family, toolCalls: true, reasoning: version >= 307 };
  const efforts = ["low", "medium", "high", "xhigh", "max"] as const;
  return { family, toolCalls: true, reasoning: true, efforts, temperature: false };
}

function gptFacts(name: string): ModelFacts {
  if (name.includes("gpt-oss")) return { family: "gpt-oss", reasoning: true, efforts: ["low", "medium", "high"] };
  const version = versionOf(name);
  return { family: "gpt", reasoning: version === undefined || name.includes("-chat") ? undefined : version >= 500 };
}

const OTHER_FAMILIES = /gemini|gemma|grok|deepseek|qwen|kimi|glm|minimax|llama|mistral|devstral/;

export function factsByName(model: string): ModelFacts {
  const name = plainName(model);
  if (/claude|^(?:opus|sonnet|haiku)$/.test(name)) return claudeFacts(name);
  if (name.includes("gpt")) return gptFacts(name);
  if (/^o\d(?:-|$)/.test(name)) return { family: "o", reasoning: true, temperature: false };
  return { family: OTHER_FAMILIES.exec(name)?.[0] };
}
