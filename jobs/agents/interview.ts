/** Asks for what a setup needs and the person hasn't said. */
import type { Question } from "../../core/tool.ts";
import { isWhen } from "../time/read.ts";
import { ANY_SITE } from "./policy.ts";

/** It stands for no set, but is what people and models call these two. */
export const WEB = ["web_search", "web_fetch"];
const OWN_TIMES = "Let it choose";
const KITS: Record<string, string[]> = {
  "The web": WEB,
  "The web, my files and memories": [...WEB, "files", "recall"],
  "No tools": [],
};

interface Topic<Answer> extends Question {
  /** Nothing, if the words don't plainly answer it. */
  read(words: string): Answer | undefined;
}

const pick = <Answer>(choices: Record<string, Answer>, words: string) =>
  Object.entries(choices).find(([label]) => label.toLowerCase() === words.toLowerCase())?.[1];
const tidy = (words: string) => words.trim().replace(/(?:,? (?:please|thanks))?[.!]?$/i, "");

export const TOPICS = {
  tools: {
    question: "What may it use? For anything else, such as mail or your calendar, just tell me.",
    options: Object.keys(KITS),
    read: (words) => pick(KITS, words),
  } satisfies Topic<string[]>,
  autonomy: {
    question: "May it wake and work without being asked?",
    options: ["Yes", "No"],
    read: (words) => pick({ yes: true, no: false }, words),
  } satisfies Topic<boolean>,
  sites: {
    question: "Which sites may it open? Name them as example.com.",
    options: ["Any", "None"],
    read(words) {
      const named = words.split(/[\s,]+/).filter((word) => !/^(?:and|or|only|just)$/i.test(word));
      if (named.length > 0 && named.every((word) => /\w\.\w/.test(word))) return named;
      return pick({ any: [ANY_SITE], all: [ANY_SITE], none: [] }, words.replace(/ sites?$/i, ""));
    },
  } satisfies Topic<string[]>,
  when: {
    question: "When should it wake?",
    options: ["Every day at 9:00", OWN_TIMES],
    read: (words) => pick({ [OWN_TIMES]: "" }, words) ?? (isWhen(words) ? words : undefined),
  } satisfies Topic<string>,
};

/** Any other words go to the model, which can withdraw the question and say what they meant. */
export function isAnswer(words: string): boolean {
  return Object.values(TOPICS).some(({ read }) => read(tidy(words)) !== undefined);
}

/** Takes answers off the front of the list until one fits. */
export function answerTo<Answer>(topic: Topic<Answer>, answers: string[]): Answer | undefined {
  while (answers.length > 0) {
    const answer = topic.read(tidy(answers.shift() ?? ""));
    if (answer !== undefined) return answer;
  }
  return undefined;
}

export function asking({ question, options }: Question): Question {
  return { question, options, amends: true };
}
