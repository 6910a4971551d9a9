import { expect, test } from "vitest";
import { reminderIn } from "../../../jobs/time/request.ts";
import { splitWhen } from "../../../jobs/time/split.ts";

test.each([
  ["Remind me in 20 minutes to call Sam", "in 20 minutes", "call Sam"],
  ["remind me to call Sam tomorrow at 9", "tomorrow at 9", "call Sam"],
  ["tomorrow at 9 remind me to call Sam", "tomorrow at 9", "call Sam"],
  ["At 5, please remind me about the bins.", "At 5", "the bins"],
  ["can you remind me every weekday at 8 to stretch?", "every weekday at 8", "stretch"],
  ["set a reminder for 5pm: bins", "5pm", "bins"],
  [
    "Set a reminder to pay rent on the first of every month",
    "on the first of every month",
    "pay rent",
  ],
  ["remind me at 3 to book a table for 8pm", "at 3", "book a table for 8pm"],
  ["remind me at ten to five to leave", "at ten to five", "leave"],
  ["remind me tomorrow to call Sam at 5pm", "tomorrow at 5pm", "call Sam"],
  ["remind me at 8 to take 2 pills every day", "at 8 every day", "take 2 pills"],
  ["remind me tomorrow that the exam is at 9", "tomorrow", "the exam is at 9"],
  ["remind me at 5 that it is bin day", "at 5", "it is bin day"],
  ["remind me to call Sam at 5 about the lease", "at 5", "call Sam about the lease"],
  ["remind me to meet Sam at 5 in London", "at 5", "meet Sam in London"],
  ["remind me to call Sam at 9am Tokyo time", "at 9am Tokyo time", "call Sam"],
  ["remind me to turn the heating on at 5", "at 5", "turn the heating on"],
  ["remind me to check in in 2 hours", "in 2 hours", "check in"],
  ["remind me to buy milk and eggs at 5", "at 5", "buy milk and eggs"],
  ["Remind me to call Dr. Lee at 4pm, thanks!", "at 4pm", "call Dr. Lee"],
  ["remind me in 10 minutes check oven", "in 10 minutes", "check oven"],
  ["remind me at 5 to buy *Æbler*  & <b>🍐</b>", "at 5", "buy *Æbler*  & <b>🍐</b>"],
  ["remind me in 5 seconds to remind me in a minute", "in 5 seconds", "remind me in a minute"],
  ["Remind me to call Sam", "", "call Sam"],
  ["remind me to read chapter 5", "", "read chapter 5"],
  ["remind me to book a table for 8pm", "", "book a table for 8pm"],
  ["remind me to run for 20 minutes", "", "run for 20 minutes"],
  ["remind me later to pay", "later", "pay"],
  ["remind me on 30 February to pay", "on 30 February", "pay"],
  ["remind me to pay at 25:00", "at 25:00", "pay"],
  ["remind me at 9am Mars time to pay", "at 9am Mars time", "pay"],
])("%s is a reminder", (message, when, text) => {
  expect(reminderIn(message)).toEqual({ when, text });
});

test.each([
  "What's the weather tomorrow at 9?",
  "That reminds me of Ana",
  "remind me what Ana's number is",
  "remind me tomorrow what Ana's number is",
  "remind me of the plot of Dune",
  "remind me about the plot of Dune",
  "remind me about that at 5",
  "remind me at 5 to do it",
  "remind me in 20 minutes",
  "remind me when the parcel arrives",
  "remind me to call Sam when I get home",
  "remind me 10 minutes before the meeting to print",
  "remind Ben to call at 5",
  "don't remind me at 5 to call",
  "did you remind me to call Sam at 5?",
  "remind me at 5 to call Sam and tell me the weather",
  "remind me at 5 to call Sam. What's the weather?",
  "remind me at 5 to call Sam and at 6 to call Ana",
  "remind me to call Sam at 5 and Ana at 6",
  "look up the trains and remind me at 5 to leave",
])("%s is left to a model", (message) => {
  expect(reminderIn(message)).toBeUndefined();
});

test.each([
  ["5pm call Sam", "5pm", "call Sam"],
  ["me to call Sam at 5", "at 5", "call Sam"],
  ["20m tea", "20m", "tea"],
  ["0 9 * * 1 standup", "0 9 * * 1", "standup"],
  ["30 February pay rent", "30 February", "pay rent"],
  ["5pm check train time tables", "5pm", "check train time tables"],
  ["buy milk by Friday", "by Friday", "buy milk"],
  ["report due Friday", "Friday", "report"],
  ["5pm", "5pm", ""],
  ...["", "2 eggs", "sun cream", "weekly report", "2 hours of piano", "that thing"].map((text) => [
    text,
    "",
    text,
  ]),
])("%j splits into %j and %j", (words, when, text) => {
  expect(splitWhen(words)).toEqual({ when, text });
});

test("a very long message is left to a model", () => {
  expect(reminderIn(`remind me at 5 to ${"go ".repeat(1000)}`)).toBeUndefined();
});
