/** A setup as it is asked for, in a tool's arguments or in its file. */
import { z } from "zod";
import { DEPTH, WHOLE_ALLOWANCE } from "../../brain/delegation/permit.ts";
import { MAX_INSTRUCTIONS } from "../../brain/personas/personas.ts";
import { EFFECTS } from "../../core/tool.ts";

const words = (most: number) => z.string().trim().max(most).optional();
const names = z.array(z.string().trim().min(1).max(1000)).max(200).optional();
const number = (least: number, most: number) => z.int().min(least).max(most).optional();

export const wishes = z.strictObject({
  instructions: words(MAX_INSTRUCTIONS).describe("How it behaves"),
  objective: words(1000).describe('What it is for, or "none"'),
  autonomy: z.boolean().optional().describe("May it wake unasked"),
  when: words(200).describe('In the person\'s words, or "none" to let it choose'),
  quiet: words(40).describe('When it doesn\'t wake: "22:00-07:00" or "none"'),
  tools: names.describe("Tools or sets, such as web, files, mail, calendar, recall"),
  servers: names.describe("MCP servers"),
  effects: z
    .array(z.enum(EFFECTS))
    .max(20)
    .optional()
    .describe("Leave out: they follow from the tools"),
  folders: names.describe("Besides the workspace"),
  sites: names.describe('Hosts, or "any"'),
  to: names.describe("People or addresses that it sends to"),
  wakes: number(1, 288).describe("A day"),
  steps: number(2, WHOLE_ALLOWANCE.answers).describe("A wake"),
  tokens: number(1000, WHOLE_ALLOWANCE.tokens).describe("A wake"),
  depth: number(0, DEPTH).describe("Levels of delegation"),
});

export type Wishes = z.output<typeof wishes>;

/** A small model fills in every argument. Taking away is said with "none", so an empty one says nothing. */
export function withoutBlanks(asked: Wishes): Wishes {
  return Object.fromEntries(
    Object.entries(asked).filter(([, value]) => String(value ?? "") !== ""),
  );
}
