/** One call to a web model: in the conversation's own thread of the page if that can go on, else in a new one. */
import type { Bookmark, ChatPage, PageAnswer } from "../../../core/chat-page.ts";
import { digestOf } from "../../../core/digest.ts";
import { type Script, type Seen, seenAfter, tagged, unseenIn } from "./history.ts";
import { check, introduce, type Persona } from "./persona.ts";

const OPENING =
  "Be the assistant in this conversation, and write only its next message. Put any JSON in a code block.";
const AGAIN = "These take the place of your earlier instructions.";

interface PageThread {
  readonly bookmark: Bookmark;
  readonly seen: Seen;
  readonly persona: Persona;
}

export async function exchange(
  page: ChatPage,
  script: Script,
  earlier: PageThread | undefined,
  personaEvery: number,
): Promise<{ answer: PageAnswer; thread: PageThread }> {
  const unseen = earlier && unseenIn(script, earlier.seen);
  const kept = unseen && (await page.resume(earlier.bookmark)) ? earlier : undefined;
  if (!kept) await page.begin();

  let persona = kept?.seen.rules === digestOf(script.rules) ? kept.persona : undefined;
  if (persona && persona.turns >= personaEvery) {
    persona = await check(persona, async (question) => (await page.ask(question)).text);
  }
  const parts: string[] = [];
  if (!persona) {
    const introduction = introduce(script.rules);
    persona = introduction.persona;
    parts.push(kept ? `${AGAIN} ${OPENING}` : OPENING, tagged("system", introduction.text));
  }
  for (const { role, text } of (kept && unseen) || script.talk) parts.push(tagged(role, text));
  // A thread that has lost its rules may have lost the context too.
  if (persona.turns === 0 || kept?.seen.context !== digestOf(script.context)) {
    parts.push(script.context);
  }

  const answer = await page.ask(parts.filter(Boolean).join("\n\n"));
  const seen = seenAfter(script, answer.text);
  const turns = persona.turns + 1;
  return { answer, thread: { bookmark: answer.bookmark, seen, persona: { ...persona, turns } } };
}
