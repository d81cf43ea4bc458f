import type { Question } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";

const MAX_LABEL = 30;
const graphemes = (text: string): string[] => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
const isLong = ({ label }: Question["options"][number]): boolean =>
  label.length > MAX_LABEL && graphemes(label).length > MAX_LABEL;

/** The answer comes back as a label, so two of them must not become one. */
function shortened(options: Question["options"]): Question["options"] {
  const taken = new Set(options.map(({ label }) => label));
  return options.map((option, index) => {
    if (!isLong(option)) return option;
    const cut = (ending: string): string =>
      graphemes(option.label)
        .slice(0, MAX_LABEL - ending.length)
        .join("") + ending;
    const label = taken.has(cut("...")) ? cut(`... ${index + 1}`) : cut("...");
    taken.add(label);
    return { label, description: [option.label, option.description].filter(Boolean).join(": ") };
  });
}

export const questionLabelTruncator: Hook = {
  name: "question-label-truncator",
  tier: "core",
  profile: "strict",
  summary: "Cuts the labels of a question's options to 30 characters, and moves the whole text to the description.",
  stage: "rewrite",
  needs: ["PreToolUse:rewriteInput"],
  on: {
    PreToolUse({ call }) {
      if (call.kind !== "question" || !call.questions.some(({ options }) => options.some(isLong))) return;
      const questions = call.questions.map((question) => ({ ...question, options: shortened(question.options) }));
      return { type: "rewriteInput", patch: { questions } };
    },
  },
};
