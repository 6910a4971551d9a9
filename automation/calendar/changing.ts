/** Moving, changing and cancelling an event. The card is bound to the version that it was drawn from. */
import { block, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, leaving, type Success } from "../../core/tool.ts";
import { type Agenda, type Filed, nameOf, whereabouts } from "./agenda.ts";
import { lengthOf, startIn, usualLength } from "./creating.ts";
import {
  cancelFollowing,
  cancelOne,
  changeAll,
  changeOne,
  type Edits,
  markChanged,
} from "./editing.ts";
import { fingerprint } from "./fingerprint.ts";
import { GONE, presentOf } from "./listing.ts";
import { type Occurrence, occurrenceAt, repeats } from "./occurrences.ts";
import { type Alteration, type Cancellation, destinationOf } from "./tools.ts";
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

/** Gives the event, or else an action that is done if an earlier attempt at this call took effect. */
async function open(agenda: Agenda, id: string, key: string, did: string, call: Call) {
  const { at, connector, filed, whole } = await agenda.open(
    call.context.person.id,
    id,
    call.signal,
  );
  // The card quotes the event, and only a run that has read it carries its mark.
  if (connector.localOnly && !call.label.localOnly)
    throw new Problem("Look at that event first, with calendar_read.");
  const target = `calendar ${connector.id} event ${at.series}`;
  if (agenda.ledger.intended(key) === fingerprint(filed?.series)) {
    const title = filed?.series.master?.title;
    const receipt = `${did} ${title ? code(title) : "the event"}`;
    const done = async (): Promise<Success> => ({ ok: true, output: `${did}.`, receipt });
    return { target, card: `${receipt} already.`, perform: done, lookUp: done };
  }
  const event = filed && occurrenceAt(filed.series, at.occurrence || undefined);
  if (!filed || !event) throw new Problem(GONE);
  if (connector.kind !== "caldav" || !filed.collection.writable)
    throw new Problem(
      "That event is in a calendar that I can only read. Change it where it comes from.",
    );
  const { master, overrides, added } = filed.series;
  const isOdd =
    [...overrides.values()].some(({ onwards }) => onwards) ||
    [...added.values()].some((length) => length !== master?.length);
  if (!whole || isOdd)
    throw new Problem(
      "That event is written in a way that I can't change safely. Use a calendar app.",
    );
  const base = { key, connector, uid: filed.series.uid, href: filed.href, etag: filed.etag };
  return {
    filed,
    event,
    base,
    proposal: { target, state: filed.etag || fingerprint(filed.series) },
  };
}

export async function change(agenda: Agenda, args: Alteration, call: Call): Promise<Action> {
  const { timezone } = call.context.person;
  const opened = await open(agenda, args.id, keyOf("change", args, call), "Changed", call);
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
  const card = [
    `**Change ${code(was.title)} in ${code(nameOf(filed.collection))}?**`,
    [
      from === to ? from : `From: ${from}\nTo: ${to}`,
      master
        ? `The whole series, which then repeats ${repeated}.`
        : repeats(series) && "Only this date of the series.",
      edits.title && edits.title !== was.title && `New title: ${code(edits.title)}`,
      edits.place !== undefined &&
        (edits.place ? `New place: ${code(edits.place)}` : "Its place is removed."),
      was.transparent !== now.transparent &&
        `It then counts as ${now.transparent ? "free" : "busy"}.`,
      edits.notes !== undefined &&
        (edits.notes ? "Its notes are replaced by:" : "Its notes are removed."),
    ]
      .filter(Boolean)
      .join("\n"),
    edits.notes && block(edits.notes),
    ...(from === to ? [] : await clashWarnings(agenda, after, master !== undefined, call)),
    !isOrganiser(was, filed) &&
      "⚠️ Someone else organises it, so the server may change only your copy, or refuse.",
    mail,
  ]
    .filter(Boolean)
    .join("\n\n");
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

export async function cancel(agenda: Agenda, args: Cancellation, call: Call): Promise<Action> {
  const { timezone } = call.context.person;
  const opened = await open(agenda, args.id, keyOf("cancel", args, call), "Cancelled", call);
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
  const card = [
    `**Cancel ${title} in ${code(nameOf(filed.collection))}?**`,
    `${whenLine(event, timezone)}\n${extent}`.trim(),
    "It is deleted for good.",
    mailWarning(entries, filed),
  ];
  const done = (): Success => ({
    ok: true,
    output: "Cancelled.",
    receipt: `Cancelled ${title} ${did}`,
  });
  return {
    ...proposal,
    card: card.filter(Boolean).join("\n\n"),
    perform: performing(agenda, { ...base, ...written, done }, call),
  };
}
