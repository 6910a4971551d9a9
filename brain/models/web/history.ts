/**
 * What a page's thread has seen, and what is left to tell it. The thread goes on only while the prompt
 * holds all of it: outside content that stayed there alone would make an exposed run look clean.
 */
import { digestOf } from "../../../core/digest.ts";
import { scrub, unfence } from "../../prompt/fence.ts";
import { splitAnswer } from "../answer-text.ts";
import type { Message } from "../model.ts";

const CONTEXT = /\n\n<context>\n(?![\s\S]*\n\n<context>\n)[\s\S]*?\n<\/context>/;
const FENCE = "<outside from=";

export interface Script {
  readonly rules: string;
  /** Without the context, which changes from call to call. */
  readonly talk: readonly Pick<Message, "role" | "text">[];
  readonly context: string;
}

export interface Seen {
  readonly messages: number;
  /** Digests. */
  readonly talk: string;
  readonly rules: string;
  readonly context: string;
  /** Recalled outside content leaves no trace in the talk, so it is kept track of here. */
  readonly exposed: boolean;
}

export function scriptOf(messages: readonly Message[]): Script {
  const rules = messages.flatMap(({ role, text }) => (role === "system" ? text : [])).join("\n\n");
  const talk = messages.filter(({ role }) => role !== "system");
  const holder = talk.findLast(({ role, text }) => role === "user" && CONTEXT.test(text));
  return {
    rules,
    talk: talk.map((each) =>
      each === holder ? { ...each, text: each.text.replace(CONTEXT, "") } : each,
    ),
    context: CONTEXT.exec(holder?.text ?? "")?.[0].trim() ?? "",
  };
}

/** The messages that follow what was seen. Nothing, if the script doesn't simply go on from there. */
export function unseenIn(script: Script, seen: Seen): Script["talk"] | undefined {
  const unseen = script.talk.slice(seen.messages);
  const goesOn =
    unseen.length > 0 &&
    unseen.every(({ role }) => role === "user") &&
    digestOfTalk(script.talk.slice(0, seen.messages)) === seen.talk &&
    (isExposed(script) || !seen.exposed);
  return goesOn ? unseen : undefined;
}

export function seenAfter(script: Script, answer: string): Seen {
  const talk = [...script.talk, { role: "assistant", text: answer } as const];
  return {
    messages: talk.length,
    talk: digestOfTalk(talk),
    rules: digestOf(script.rules),
    context: digestOf(script.context),
    exposed: isExposed(script),
  };
}

/** Outside content has lost any tag that could pass for one of these. */
export function tagged(role: string, text: string): string {
  return `<${role}>\n${text}\n</${role}>`;
}

function isExposed({ talk, context }: Script): boolean {
  return context.includes(FENCE) || talk.some(({ text }) => text.includes(FENCE));
}

function digestOfTalk(talk: Script["talk"]): string {
  return digestOf(talk.map(({ role, text }) => [role, role === "user" ? text : gistOf(text)]));
}

/** An answer comes back in later prompts with its calls rewritten, and perhaps in a fence. */
function gistOf(answer: string): unknown {
  const { text, calls } = splitAnswer(unfence(answer), {
    isTool: () => true,
    tools: [],
    state: "whole",
  });
  return [scrub(text).replace(/\s/g, ""), calls.map(({ name }) => name)];
}
