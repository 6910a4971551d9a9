import { expect, test } from "vitest";
import { maskPrompt } from "../../../brain/models/masking.ts";

const SECRET = 'pa"ss\nword';
const hiding = (text) => text.replaceAll(SECRET, "[hidden]");

test("a secret is hidden wherever it stands, also one that was stored after an earlier prompt", () => {
  const parameters = { properties: { [SECRET]: { enum: ["plain", `the ${SECRET}`] } } };
  const prompt = {
    messages: [
      { role: "user", text: SECRET },
      { role: "assistant", text: "", calls: [{ id: "1", name: "log_in", arguments: { SECRET } }] },
      { role: "assistant", text: "", calls: [], thinking: SECRET },
      { role: "assistant", text: SECRET, calls: [] },
    ],
    tools: [{ name: "log_in", description: SECRET, parameters }],
  };
  expect(maskPrompt(prompt, (text) => text)).toEqual(prompt);
  const masked = JSON.stringify(maskPrompt(prompt, hiding));
  expect(masked.match(/\[hidden\]/g)).toHaveLength(7);
  expect(masked).not.toContain("word");
});
