/**
 * A stream can't take anything back, while a model's answer may yet be masked, defused, corrected or
 * withheld. So only that start of it is sent which none of those would touch.
 */
import { unfence } from "../../brain/prompt/fence.ts";
import { checkClaims } from "../../brain/run/claims.ts";
import { aboveReceipts } from "../../brain/run/receipts.ts";
import type { Run } from "../../brain/run/runs.ts";
import { isCall } from "../../brain/run/steps.ts";
import { derive, isOutside, MODEL } from "../../core/label.ts";
import type { ApiParts } from "./api.ts";

/** Half a secret would slip past the mask, and half a tag past `unfence`. */
const UNFINISHED = /(?:<\/?outside[^>\n]{0,200}|(?<![!-~])[!-~]+)$/;
/** Each look reads the whole draft, so they grow rarer as it grows. */
const GROWTH = 1.02;

/** For one call of the model. It turns what has been written into what may be sent. */
export function draftReader(parts: ApiParts, run: Run): (written: string) => string {
  const { steps, transcripts, recollections, mask, markup } = parts;
  const own = steps.of(run.id);
  const record = transcripts.record(run);
  const labels = [...record, ...(recollections.of(run, own) ?? [])].map(({ label }) => label);
  const label = derive(MODEL, labels);
  // A stamp stands above the answer.
  let isHeld = label.localOnly || own.filter(isCall).some(({ stamp }) => stamp);
  let looked = 0;
  return (written) => {
    if (isHeld || written.length < looked * GROWTH) return "";
    looked = written.length;
    const whole = unfence(mask(written).replace(UNFINISHED, ""));
    isHeld = checkClaims(whole, own, () => record).warning !== undefined;
    if (isHeld) return "";
    // Without the line that would close open code.
    const lines = aboveReceipts(whole).split("\n", whole.split(/\r\n?|\n/).length);
    const text = lines.join("\n");
    return isOutside(label) ? markup.sendable(text) : text;
  };
}

/** Text that only ever grows. */
export class Appender {
  #current = "";

  constructor(private readonly say: (text: string) => void) {}

  /** Says what `text` adds. One that departs from what was said begins anew, below it. */
  grow(text: string, isWhole = false): void {
    if (!isWhole && this.#current.startsWith(text)) return;
    if (text.startsWith(this.#current)) this.say(text.slice(this.#current.length));
    else this.say(`${this.#closing()}\n\n${text}`);
    this.#current = text;
  }

  /** Left open, code would turn the code that follows it into text, and its addresses into links. */
  #closing(): string {
    return aboveReceipts(this.#current).slice(this.#current.length);
  }
}
