import { expect, test } from "vitest";
import { Quotes } from "./quotes.js";

const quotes = new Quotes();
quotes.add("Go on. Dana is leaving in March! Her badge is kx7-99ab2, see src/staff2/list.ts");
quotes.add("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen");
quotes.add("客户张三的合同将在三月到期。");

test.each([
  '{"note":"**dana  is\nleaving in march**."}',
  "curl -d badge=KX7-99AB2",
  "… four five six seven eight nine ten eleven twelve thirteen fourteen …",
  "他说客户张三的合同将在三月",
])("%s is a quote", (text) => expect(quotes.areIn(text)).toBe(true));

test.each(["go on", "Dana is leaving in April", "cat src/staff2/list.ts", "kx7-99ab3", "客户的合同"])(
  "%s is none",
  (text) => expect(quotes.areIn(text)).toBe(false),
);
