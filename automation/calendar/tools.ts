/** The `calendar` set and `/calendar`. What they do is loaded when one of them is first used. */
import { z } from "zod";
import type { Command } from "../../core/command.ts";
import type { CalendarConnector } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { RunContext } from "../../core/person.ts";
import {
  type Call,
  type Destination,
  defineTool,
  type Result,
  type Tool,
} from "../../core/tool.ts";
import type { Agenda } from "./agenda.ts";

const line = z.string().trim().max(200);
const id = line.describe("From calendar_list");
const details = {
  length: line.optional().describe("45 minutes"),
  place: line.optional(),
  notes: z.string().trim().max(2000).optional(),
  busy: z.boolean().optional(),
};
const creation = z.object({
  title: line.min(1),
  when: line.describe("In the person's words: Friday 2-4pm, or 3 to 5 May for whole days"),
  ...details,
  repeat: line.optional().describe("every other Tuesday until June"),
  calendar: line.optional(),
});
const alteration = z.object({
  id,
  when: line.optional().describe("The new time: Friday 3pm, 1 hour later"),
  title: line.optional(),
  ...details,
  which: z.enum(["one", "all"]).optional().describe("Dates of a series"),
});
const cancellation = z.object({
  id,
  which: z.enum(["one", "following", "all"]).optional().describe("Dates of a series"),
});
const period = line.optional().describe("today, next week, 3 to 10 May");

export type Creation = z.output<typeof creation>;
export type Alteration = z.output<typeof alteration>;
export type Cancellation = z.output<typeof cancellation>;

export function destinationOf({ id, name }: CalendarConnector): Destination {
  return { target: `calendar ${id}`, name: `your calendar ${name}` };
}

export function calendarTools(agenda: () => Promise<Agenda>, connectors: Connectors): Tool[] {
  const common = { set: "calendar", needs: "accounts" } as const;
  const reads = { ...common, effect: "read", activity: "Looking at your calendar" } as const;
  const writes = {
    ...common,
    effect: "send",
    activity: "Changing your calendar",
    deeds: ["scheduled", "saved"],
    destination(named: string, { person }: RunContext) {
      const names = (name: string) => ["", "calendar", name.toLowerCase()];
      const account = connectors
        .of(person.id, "caldav")
        .find(({ name }) => names(name).includes(named.trim().toLowerCase()));
      return account && destinationOf(account);
    },
  } as const;
  const reading =
    <Arguments>(
      load: () => Promise<(agenda: Agenda, args: Arguments, call: Call) => Promise<Result>>,
    ) =>
    async (args: Arguments, call: Call) => ({
      target: "your calendars",
      card: "Read your calendars?",
      perform: async () => (await load())(await agenda(), args, call),
    });

  return [
    defineTool({
      ...reads,
      name: "calendar_list",
      description: "List calendar events in a period, or find them by words.",
      arguments: z.object({ when: period, words: line.optional(), calendar: line.optional() }),
      prepare: reading(async () => (await import("./listing.ts")).list),
    }),
    defineTool({
      ...reads,
      name: "calendar_read",
      description: "Show an event's notes and attendees.",
      arguments: z.object({ id }),
      prepare: reading(async () => (await import("./listing.ts")).read),
    }),
    defineTool({
      ...reads,
      name: "calendar_free",
      description: "Find free time.",
      arguments: z.object({
        when: period,
        length: details.length,
        hours: line.optional().describe("Of each day. Default 9-18"),
      }),
      prepare: reading(async () => (await import("./free-time.ts")).freeTime),
    }),
    defineTool({
      ...writes,
      name: "calendar_create",
      description: "Add a calendar event.",
      arguments: creation,
      prepare: async (args, call) =>
        (await import("./creating.ts")).create(await agenda(), args, call),
    }),
    defineTool({
      ...writes,
      name: "calendar_change",
      description: "Move or edit an event. Give only what changes; “none” clears place or notes.",
      arguments: alteration,
      prepare: async (args, call) =>
        (await import("./changing.ts")).change(await agenda(), args, call),
    }),
    defineTool({
      ...common,
      name: "calendar_cancel",
      description: "Cancel an event.",
      arguments: cancellation,
      effect: "danger",
      activity: writes.activity,
      deeds: ["deleted"],
      prepare: async (args, call) =>
        (await import("./cancelling.ts")).cancel(await agenda(), args, call),
    }),
  ];
}

const asCall = (when: string) => ({ tool: "calendar_list", arguments: when ? { when } : {} });

export const calendarCommand: Command = {
  name: "calendar",
  summary: "Show your calendar for the coming week, or for a period",
  needs: "accounts",
  asCall,
  run: ({ argument }) => asCall(argument),
};
