/** Cancelling an event: one date, a date and all later ones, or the whole series. */
import { code, paragraphs } from "../../core/markdown.ts";
import type { Action, Call, Success } from "../../core/tool.ts";
import type { Agenda } from "./agenda.ts";
import { cancelFollowing, cancelOne, markChanged } from "./editing.ts";
import { openToWrite } from "./existing.ts";
import { repeats } from "./occurrences.ts";
import { nameOf } from "./source.ts";
import type { Cancellation } from "./tools.ts";
import { repeatWords, timeWords } from "./wording.ts";
import { isOrganiser, keyOf, mailWarning, performing, readBack, whenLine } from "./writing.ts";

export async function cancel(agenda: Agenda, args: Cancellation, call: Call): Promise<Action> {
  const { timezone } = call.context.person;
  const opened = await openToWrite(agenda, args.id, keyOf("cancel", args, call), "Cancelled", call);
  if (!opened.filed) return opened;
  const { filed, event, base, proposal } = opened;
  const { series, calendar } = filed;
  const { master, overrides } = series;
  const isFirst = args.which === "following" && master && event.key <= master.start.wall;
  const which = !repeats(series) || isFirst ? "all" : (args.which ?? "one");
  const parts =
    which === "all" ? [] : (which === "one" ? cancelOne : cancelFollowing)(calendar, event);
  for (const part of parts) markChanged(part, call.at, isOrganiser(event.entry, filed));
  const written = which === "all" ? {} : await readBack(calendar, call);

  const when = timeWords(event, timezone);
  const repeated = repeatWords(series);
  const [extent, did] = {
    one: ["Only this date of the series.", `on ${when}`],
    following: ["This date of the series, and every later one.", `from ${when} on`],
    all: repeats(series)
      ? [`The whole series${repeated && ` (${repeated})`}, with its past dates.`, "on every date"]
      : ["", `on ${when}`],
  }[which];
  const entries = which === "one" ? [event.entry] : [master ?? [], ...overrides.values()].flat();
  const title = code(event.entry.title);
  const done = (): Success => ({
    ok: true,
    output: "Cancelled.",
    receipt: `Cancelled ${title} ${did}`,
  });
  return {
    ...proposal,
    card: paragraphs(
      `**Cancel ${title} in ${code(nameOf(filed.collection))}?**`,
      `${whenLine(event, timezone)}\n${extent}`.trim(),
      "It is deleted for good.",
      mailWarning(entries, filed),
    ),
    perform: performing(agenda, { ...base, ...written, done }, call),
  };
}
