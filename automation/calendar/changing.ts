/** Moving or rewording an event: one date, or the whole series. */
import { block, code, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, leaving, type Success } from "../../core/tool.ts";
import type { Agenda } from "./agenda.ts";
import { lengthOf, startIn, usualLength } from "./creating.ts";
import { changeAll, changeOne, type Edits, markChanged } from "./editing.ts";
import type { Entry } from "./events.ts";
import { openToWrite } from "./existing.ts";
import { type Filed, whereabouts } from "./filing.ts";
import { fingerprint } from "./fingerprint.ts";
import { presentOf } from "./listing.ts";
import { type Occurrence, occurrenceAt, repeats } from "./occurrences.ts";
import { nameOf } from "./source.ts";
import { type Alteration, destinationOf } from "./tools.ts";
import { repeatWords, timeWords } from "./wording.ts";
import {
  clashWarnings,
  isOrganiser,
  keyOf,
  mailWarning,
  performing,
  readBack,
  whenLine,
} from "./writing.ts";

export async function change(agenda: Agenda, args: Alteration, call: Call): Promise<Action> {
  const { timezone } = call.context.person;
  const opened = await openToWrite(agenda, args.id, keyOf("change", args, call), "Changed", call);
  if (!opened.filed) return opened;
  const { filed, event, base, proposal } = opened;
  const { series, calendar } = filed;
  const master = args.which === "all" && repeats(series) ? series.master : undefined;
  if (args.which === "all" && !series.master)
    throw new Problem("You have only single dates of that series. Change each with which: one.");
  const before = fingerprint(series);
  const edits = editsFrom(agenda, args, filed, event, master !== undefined, call);
  const parts = master ? changeAll(event, master, edits) : changeOne(calendar, event, edits);
  for (const part of parts) markChanged(part, call.at, isOrganiser(event.entry, filed));
  const written = await readBack(calendar, call);
  const key = master && edits.start ? edits.start.wall : repeats(series) ? event.key : undefined;
  const after = written.series && occurrenceAt(written.series, key);
  if (!after)
    throw new Problem("That series can't be moved so. Move single dates, with which: one.");
  if (fingerprint(after.series) === before)
    throw new Problem("That would change nothing. Give a new when, length, title, place or notes.");

  const [from, to] = [whenLine(event, timezone), whenLine(after, timezone)];
  const [was, now] = [event.entry, after.entry];
  const repeated = repeatWords(after.series);
  const mail = mailWarning(master ? [master, ...series.overrides.values()] : [was], filed);
  const card = paragraphs(
    `**Change ${code(was.title)} in ${code(nameOf(filed.collection))}?**`,
    [
      from === to ? from : `From: ${from}\nTo: ${to}`,
      master
        ? `The whole series, which then repeats ${repeated}.`
        : repeats(series) && "Only this date of the series.",
      ...editLines(edits, was, now),
    ]
      .filter(Boolean)
      .join("\n"),
    edits.notes && block(edits.notes),
    ...(from === to ? [] : await clashWarnings(agenda, after, master !== undefined, call)),
    !isOrganiser(was, filed) &&
      "⚠️ Someone else organises it, so the server may change only your copy, or refuse.",
    mail,
  );
  const done = (): Success => {
    const [id] = agenda.ledger.idsOf([whereabouts(filed, after.key)]);
    const when = `${timeWords(after, timezone)}${master ? `, ${repeated}` : ""}`;
    const receipt =
      from === to ? `Changed ${code(now.title)}: ${when}` : `Moved ${code(now.title)} to ${when}`;
    const source = { kind: "calendar", name: base.connector.name };
    return { ok: true, output: { source, content: `Changed. It is now ${id}: ${when}.` }, receipt };
  };
  const hasWords = edits.title || edits.place || edits.notes;
  return {
    ...proposal,
    scope: mail ? undefined : destinationOf(base.connector),
    ...(hasWords ? leaving(call, card, "these words go to the calendar server") : { card }),
    perform: performing(agenda, { ...base, ...written, done }, call),
  };
}

function editLines(edits: Edits, was: Entry, now: Entry) {
  return [
    edits.title && edits.title !== was.title && `New title: ${code(edits.title)}`,
    edits.place !== undefined &&
      (edits.place ? `New place: ${code(edits.place)}` : "Its place is removed."),
    was.transparent !== now.transparent &&
      `It then counts as ${now.transparent ? "free" : "busy"}.`,
    edits.notes !== undefined &&
      (edits.notes ? "Its notes are replaced by:" : "Its notes are removed."),
  ];
}

function editsFrom(
  agenda: Agenda,
  args: Alteration,
  { calendar }: Filed,
  event: Occurrence,
  isAll: boolean,
  call: Call,
): Edits {
  const { when, length: lasting, title, busy } = args;
  // Small models send "" for what they mean to leave alone.
  const text = (given?: string) => (given ? given.replace(/^none$/i, "") : undefined);
  const texts = {
    title: title || undefined,
    place: text(args.place),
    notes: text(args.notes),
    busy,
  };
  const old = { start: event.start, allDay: event.allDay };
  const slot = when ? agenda.parts.times.slot(when, presentOf(call), old) : old;
  const { start } = (isAll && event.series.master) || event.entry;
  const length =
    lengthOf(agenda, slot, lasting) ??
    (slot.allDay === start.allDay ? undefined : usualLength(slot.allDay));
  if (!when) return { ...texts, length };
  const zone = start.allDay ? undefined : start.zone;
  return { ...texts, length, start: startIn(calendar, slot, call.context.person.timezone, zone) };
}
