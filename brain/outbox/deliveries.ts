/**
 * Moves one outbox row one part forward. A send is marked unsure on disk before it starts, so a
 * crash and a dropped connection look alike: the part goes once more, marked as a possible repeat.
 */
import { type Adapter, ChannelError, type Outgoing, type Part, WEB } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import type { Delivery, Letter, Written } from "./letter.ts";
import type { Outbox } from "./outbox.ts";
import { isSpeech, partsOf, render, type Voicing } from "./parts.ts";

export const POSSIBLE_REPEAT = "(Possible repeat: I couldn't tell whether this had reached you.)";
const MAX_UNSURE_SENDS = 2;

interface Row {
  readonly id: number;
  readonly letter: string;
  readonly parts: string | null;
  readonly next_part: number;
  readonly unsure: number;
  readonly unsure_since: number | null;
  readonly failures: number;
  readonly fault: string | null;
}

export type Parcel = Omit<Row, "letter"> & { readonly letter: Letter };

export class Deliveries {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly outbox: Outbox,
    private readonly voicing: Voicing,
    private readonly onUnconfirmed: (message: number, letter: Written) => void,
  ) {}

  waitingLanes(): string[] {
    const sql = "SELECT DISTINCT lane FROM outbox WHERE state = 'pending'";
    return this.store.all<{ lane: string }>(sql).map((row) => row.lane);
  }

  next(lane: string): Parcel | undefined {
    const sql = "SELECT * FROM outbox WHERE lane = ? AND state = 'pending' ORDER BY id LIMIT 1";
    const row = this.store.get<Row>(sql, lane);
    return row && { ...row, letter: JSON.parse(row.letter) as Letter };
  }

  async advance(parcel: Parcel, adapter: Adapter, signal: AbortSignal): Promise<void> {
    const { letter } = parcel;
    if (letter.kind !== "seal" && letter.kind !== "retract" && letter.kind !== "preview") {
      if (parcel.parts || !this.voicing.speaks(letter))
        return this.#sendPart(parcel, letter, adapter);
      // A move of its own, since a card may end while it is being spoken.
      const parts = JSON.stringify(await this.voicing.render(letter, adapter, signal));
      if (!signal.aborted)
        this.store.run("UPDATE outbox SET parts = ? WHERE id = ?", parts, parcel.id);
      return;
    }
    if (adapter.capabilities.edits) {
      if (letter.kind === "seal") await this.#seal(letter, adapter);
      else if (letter.kind === "retract") await this.#retract(letter, adapter);
      else if (!this.voicing.isUnwritten(letter.to)) await this.#preview(letter, adapter);
    }
    this.store.run("DELETE FROM outbox WHERE id = ?", parcel.id);
  }

  postpone(parcel: Parcel, fault: string, failures: number, problem: string): void {
    const sql = "UPDATE outbox SET fault = ?, failures = ?, problem = ? WHERE id = ?";
    this.store.run(sql, fault, failures, problem, parcel.id);
  }

  abandon(parcel: Parcel, problem: string): void {
    const sql = "UPDATE outbox SET state = 'failed', problem = ? WHERE id = ?";
    this.store.run(sql, problem, parcel.id);
  }

  /** Has the text go on without its speech. False if the next part has none. */
  silence(parcel: Parcel): boolean {
    if (!isSpeech(partsOf(parcel)[parcel.next_part])) return false;
    const sql =
      "UPDATE outbox SET parts = NULL, letter = json_set(letter, '$.aloud', 'never') WHERE id = ?";
    return this.store.run(sql, parcel.id) > 0;
  }

  async #sendPart(parcel: Parcel, letter: Written, adapter: Adapter): Promise<void> {
    const parts = parcel.parts ? partsOf(parcel) : render(letter, adapter);
    const stored = outgoing(letter, parts, parcel.next_part);
    const whole = { ...stored, part: this.outbox.filled(letter, stored.part) };
    const message = adapter.capabilities.buttons ? whole : { ...whole, buttons: undefined };
    const editable =
      letter.kind === "reply" && parcel.next_part === 0 && !message.part.files?.length;
    const preview = editable && this.#previewOf(letter.run);
    if (preview && (await replace(adapter, letter, preview, message))) {
      return this.#passed(parcel, letter, parts, preview);
    }
    const now = this.clock.now();
    const since = parcel.unsure_since ?? now;
    const mayRepeat =
      parcel.unsure_since !== null && now - since >= adapter.capabilities.dedupesFor;
    if (mayRepeat && parcel.unsure >= MAX_UNSURE_SENDS) return this.#passed(parcel, letter, parts);
    // The one repeat is not spent on a platform that is known to be out of reach.
    if (mayRepeat && adapter.health().state === "down") {
      throw new ChannelError("unreachable", adapter.health().detail);
    }
    const mark = (unsure: number, since: number | null) =>
      this.store.run(
        `UPDATE outbox SET parts = ?, unsure = ?, unsure_since = ?,
         shown_at = iif(next_part = 0, ?, shown_at) WHERE id = ?`,
        ...[JSON.stringify(parts), unsure, since, since, parcel.id],
      );
    mark(mayRepeat ? parcel.unsure + 1 : 1, since);
    const id = await adapter
      .send(letter.to, mayRepeat ? { ...message, note: POSSIBLE_REPEAT } : message)
      .catch((error: unknown) => {
        const fault = error instanceof ChannelError ? error.fault : "unknown";
        // After a 502 the next send is marked, but the one repeat is not spent.
        if (fault !== "unknown")
          mark(parcel.unsure, fault === "failing" ? since : parcel.unsure_since);
        throw error;
      });
    this.#passed(parcel, letter, parts, id);
  }

  /** Without an id, the part was sent twice and neither send was confirmed. */
  #passed(parcel: Parcel, letter: Written, parts: Part[], id?: string): void {
    const { channel, chat } = letter.to;
    const more = parcel.next_part + 1 < parts.length;
    const state: Delivery = more ? "pending" : id === undefined ? "unconfirmed" : "sent";
    this.store.transaction(() => {
      this.store.run(
        `UPDATE outbox SET state = ?, parts = ?, next_part = next_part + 1, unsure = 0,
         unsure_since = NULL, failures = 0, fault = NULL, problem = NULL,
         shown_at = iif(next_part = 0, ?, shown_at) WHERE id = ?`,
        state,
        more || letter.buttons ? JSON.stringify(parts) : null,
        this.clock.now(),
        parcel.id,
      );
      if (id === undefined) return this.onUnconfirmed(parcel.id, letter);
      const sql = "INSERT OR REPLACE INTO delivered VALUES (?, ?, ?, ?, ?)";
      this.store.run(sql, channel, chat, id, parcel.id, parcel.next_part);
      this.store.run("DELETE FROM previews WHERE run = ? AND platform_id = ?", letter.run ?? 0, id);
      // A web chat takes a notice even when it is closed, and then the copy is the one that counts.
      if (letter.kind === "notice" && letter.reader && !more && channel !== WEB)
        this.#dropCopies(letter.original ?? parcel.id);
    });
  }

  /** A notice needs to arrive in only one chat. */
  #dropCopies(original: number): void {
    const sql =
      "UPDATE outbox SET state = 'dropped' WHERE (id = ? OR original = ?) AND +state = 'pending'";
    this.store.run(sql, original, original);
  }

  #previewOf(run: number | undefined): string | undefined {
    const sql = "SELECT platform_id FROM previews WHERE run = ?";
    return this.store.get<{ platform_id: string }>(sql, run ?? 0)?.platform_id;
  }

  async #preview(letter: Written, adapter: Adapter): Promise<void> {
    const message = outgoing(letter, adapter.render(letter).slice(0, 1), 0);
    const shown = this.#previewOf(letter.run);
    if (shown) return adapter.edit(letter.to, shown, message);
    const id = await adapter.send(letter.to, message);
    this.store.run("INSERT OR REPLACE INTO previews VALUES (?, ?)", letter.run ?? 0, id);
  }

  async #retract(letter: Extract<Letter, { kind: "retract" }>, adapter: Adapter): Promise<void> {
    const shown = this.#previewOf(letter.run);
    if (!shown) return;
    await adapter.remove(letter.to, shown).catch(unlessGone);
    this.store.run("DELETE FROM previews WHERE run = ?", letter.run);
  }

  async #seal(seal: Extract<Letter, { kind: "seal" }>, adapter: Adapter): Promise<void> {
    const sql = "UPDATE outbox SET letter = json_set(letter, '$.sealed', ?) WHERE id = ?";
    if (!seal.open) this.store.run(sql, seal.note, seal.message);
    const copies = this.store.all<{ letter: string; parts: string; platform_id: string }>(
      `SELECT letter, parts, platform_id FROM outbox JOIN delivered ON message = id
       WHERE id = ? AND part = json_array_length(parts) - 1`,
      seal.message,
    );
    for (const copy of copies) {
      const parts = JSON.parse(copy.parts) as Part[];
      const sent = outgoing(JSON.parse(copy.letter) as Written, parts, parts.length - 1);
      await replace(adapter, seal, copy.platform_id, {
        ...sent,
        buttons: seal.open ? sent.buttons : [],
        note: seal.note,
      });
    }
  }
}

export function outgoing(letter: Written, parts: readonly Part[], index: number): Outgoing {
  const part = parts[index];
  if (!part) throw new ChannelError("refused", "The message is empty.");
  const last = index === parts.length - 1;
  const { kind, answers } = letter;
  const buttons = last ? letter.buttons : undefined;
  return { kind, part, last, buttons, answers, key: `${letter.key}-${index}` };
}

/** False if the message is no longer there to edit. */
function replace(
  adapter: Adapter,
  { to }: Letter,
  id: string,
  message: Outgoing,
): Promise<boolean> {
  return adapter.edit(to, id, message).then(() => true, unlessGone);
}

function unlessGone(error: unknown): false {
  if (error instanceof ChannelError && error.fault === "refused") return false;
  throw error;
}
