/** Tries a profile on its page with one message, stage by stage. */
import { randomBytes } from "node:crypto";
import { renameSync } from "node:fs";
import { PageTrouble, type Stage } from "../../core/chat-page.ts";
import { MINUTE } from "../../core/clock.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import { code } from "../../core/markdown.ts";
import { count, shorten } from "../../core/words.ts";
import type { Site } from "./site.ts";
import { Talk } from "./talk.ts";

export async function tryProfile(site: Site, profile: PageProfile): Promise<Stage[]> {
  const watch = { signal: new AbortController().signal, silence: 3 * MINUTE };
  const sample = `{"check": "${randomBytes(4).toString("hex")} *a* <b>"}`;
  const stages: Stage[] = [];
  let name = "open";
  const passed = (detail: string, next = "") => {
    stages.push({ name, ok: true, detail });
    name = next;
  };
  try {
    await site.visit(profile, watch.signal, async (tab) => {
      const talk = new Talk(tab, profile, watch);
      await talk.open();
      passed("The page shows its input.", "new thread");
      await talk.clear();
      passed("It holds no answers.", "input");
      await talk.enter(`This is a test. Repeat this line exactly, in a code block:\n${sample}`);
      passed("The message was entered whole.", "submit");
      await talk.submit();
      passed("The page took it.", "answer");
      const { text, bookmark } = await talk.answer();
      passed("A new one came, and stood still.", "busy");
      const { busy, continued } = talk.seen;
      passed(busy ? "It showed, and went." : "Not tested: the answer came at once.", "continue");
      const presses = `It was pressed ${count(continued, "time")}.`;
      passed(continued ? presses : "Not tested: the answer didn't need it.", "code");
      if (!text.includes(sample)) {
        const read = code(shorten(text.replace(/\s+/g, " "), 200));
        const why = `I read ${read}, which doesn't hold ${code(sample)}, so tool calls would be misread. Check \`answer\` and \`ignore\`.`;
        throw new PageTrouble("changed", why);
      }
      passed("It was read back to the letter.", "reopen");
      tab.showing = undefined;
      passed(
        (await talk.resume(bookmark))
          ? "The thread was found again at its address."
          : "The thread can't be found again, so each return to a conversation begins a new one.",
      );
    });
  } catch (error) {
    if (!(error instanceof PageTrouble)) throw error;
    const kept = error.screenshot?.path;
    // A viewer goes by the ending.
    if (kept) renameSync(kept, `${kept}.jpg`);
    stages.push({ name, ok: false, detail: error.message, screenshot: kept && `${kept}.jpg` });
  }
  return stages;
}
