/** An event to change or cancel. Its card is bound to the version that it was drawn from. */
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Success } from "../../core/tool.ts";
import type { Agenda } from "./agenda.ts";
import { fingerprint } from "./fingerprint.ts";
import { GONE } from "./listing.ts";
import { occurrenceAt } from "./occurrences.ts";

/** Gives the event, or else an action that is done if an earlier attempt at this call took effect. */
export async function openToWrite(
  agenda: Agenda,
  id: string,
  key: string,
  did: string,
  call: Call,
) {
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
