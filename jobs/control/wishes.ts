/** A job as it is asked for, in a tool's arguments. */
import { z } from "zod";
import { DAY, MINUTE } from "../../core/clock.ts";
import { count } from "../../core/words.ts";
import { MISSED_RULES } from "../scheduler/job.ts";
import { LEAST_GAP } from "./timing.ts";

const MAX_TEXT = 4000;

export const named = z.object({ job: z.string().describe("Its number, or words from its text") });

export const jobText = z
  .string()
  .trim()
  .min(1)
  .max(MAX_TEXT, `at most ${count(MAX_TEXT, "character")}`);
const minutes = z
  .int()
  .min(LEAST_GAP.task / MINUTE)
  .max((366 * DAY) / MINUTE);

export const settings = z.object({
  when: z.string().optional().describe("In the person's words, or a cron line"),
  tools: z
    .array(z.string())
    .max(50)
    .optional()
    .describe("Tools that it needs. Default: reading only"),
  to: z.array(z.string()).max(20).optional().describe("People, groups or folders that it sends to"),
  missed: z.enum(MISSED_RULES).optional(),
  urgent: z.boolean().optional().describe("Delivered in quiet hours too"),
  soonest: minutes.optional().describe("Minutes: how soon it may put its own next run"),
  latest: minutes.optional(),
});

export type Wishes = z.output<typeof settings> & {
  readonly text?: string;
  readonly on?: string;
  readonly target?: string;
};
