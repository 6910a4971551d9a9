/** The model goes by the prompt alone. It numbers its answers, so that a copy can be told. */
import { setTimeout as sleep } from "node:timers/promises";
import { KINDS, tokensIn } from "./requests.ts";

export const MUSING = "Let me think. ";
/** Long enough for a preview to be shown. */
const SLOW = 1300;

export const isJob = (words) => words.includes("A job that the person set up earlier is running");

/** `spoil` may return something else for an answer. `onCall` hears each call that is for a turn. */
export function playModel({ requests, dice, spoil, onCall }) {
  let answers = 0;

  async function* slowly(text) {
    yield MUSING;
    await sleep(SLOW);
    yield text;
  }

  function answer(messages) {
    const asked = messages.findLastIndex(({ role }) => role === "user");
    const [words] = messages[asked].content.split("<context>");
    const tokens = tokensIn(words);
    const request = requests.get(tokens.at(-1));
    const call = KINDS[request.kind][isJob(words) ? "later" : "call"];
    if (call && asked === messages.length - 1) return call(request);
    const text = `${isJob(words) ? "Report" : "Answer"} ${++answers} on ${tokens.join(" ")}.`;
    return dice.odds(0.05) ? { stream: slowly(text) } : { text };
  }

  return async ({ messages, tools }) => {
    // Learning and summaries are asked for without tools.
    if (tools.length === 0) return "Nothing of note.";
    onCall();
    await sleep(dice.below(60));
    return spoil(answer(messages), messages);
  };
}
