/** What the person sees while a run works: typing, then one message that is edited as it goes. */
import { type Cancel, type Clock, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { literal } from "../../core/markdown.ts";
import { head } from "../../core/words.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { unfence } from "../prompt/fence.ts";
import { aboveReceipts } from "./receipts.ts";
import type { Run } from "./runs.ts";

/** An answer that comes at once needs no typing before it. */
const FIRST_TYPING = 200;
const TYPING_EVERY = 4 * SECOND;
const EDIT_EVERY = { private: SECOND, group: 3 * SECOND };
/** A model that is loading and one that hangs look alike, so the person is told of both. */
const SILENCE_TO_MENTION = 8 * SECOND;
const UNFINISHED_WORD = /(?<![!-~])[!-~]{8,}$/;

export class Progress {
  readonly #timers = new Map<string, Cancel>();
  #wanted = "";
  #shown = "";
  #quietSince: number;

  constructor(
    private readonly parts: { clock: Clock; log: Log; outbox: Outbox; channels: Channels },
    private readonly run: Run,
    /** The person already knows that the model is down, so each new try goes unannounced. */
    private readonly retrying: boolean,
  ) {
    this.#quietSince = parts.clock.now();
    if (!run.context.attended) return;
    this.#repeat("typing", retrying ? TYPING_EVERY : FIRST_TYPING, TYPING_EVERY, () =>
      this.#type(),
    );
    this.#repeat("preview", SECOND, EDIT_EVERY[run.context.audience], () => this.#preview());
  }

  /** The model has been asked, and has said nothing yet. */
  thinking(): void {
    this.parts.outbox.emit("draft", this.run.id, "");
    this.#wanted = "";
    this.#quietSince = this.parts.clock.now();
  }

  writing(text: string): void {
    this.parts.outbox.emit("draft", this.run.id, text);
    // Half a secret would slip past the mask, so a long word is shown only once it is whole.
    const whole = unfence(text.replace(UNFINISHED_WORD, ""));
    this.#wanted = whole && aboveReceipts(whole);
  }

  using(activity: string, tool?: string): void {
    this.#wanted = `_${literal(activity)}${tool ? ` (${literal(tool)})` : ""}…_`;
  }

  /** The person has written again, and the reply belongs below that. */
  moveDown(): void {
    this.parts.outbox.retractPreview(this.run.id, this.run.context.address);
    this.#shown = "";
  }

  end(): void {
    for (const cancel of this.#timers.values()) cancel();
  }

  #repeat(name: string, first: number, every: number, action: () => void): void {
    const tick = () => {
      this.#repeat(name, every, every, action);
      try {
        action();
      } catch (err) {
        this.parts.log.warn({ err }, "progress could not be shown");
      }
    };
    this.#timers.set(name, this.parts.clock.after(first, tick));
  }

  #type(): void {
    const { address } = this.run.context;
    const typing = this.parts.channels.get(address.channel)?.typing?.(address);
    typing?.catch((err: unknown) => this.parts.log.debug({ err }, "typing was not shown"));
  }

  #preview(): void {
    const { clock, channels, outbox } = this.parts;
    const to = this.run.context.address;
    const can = channels.get(to.channel)?.capabilities;
    const silent = !this.retrying && clock.now() - this.#quietSince >= SILENCE_TO_MENTION;
    const idle = silent
      ? "_The model isn't answering yet. I'm still waiting for it…_"
      : this.#shown && "_Thinking…_";
    const markdown = head(this.#wanted, can?.length ?? 0) || idle;
    if (!can?.edits || markdown === this.#shown) return;
    this.#shown = markdown;
    // Half an address cannot be vouched for, so a preview links to nothing.
    outbox.post({
      to,
      kind: "preview",
      markdown,
      links: [],
      run: this.run.id,
      answers: this.run.answers,
    });
  }
}
