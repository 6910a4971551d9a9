// @ts-check
/** Cuts an open microphone's sound into messages: each begins with a voice, and ends with a pause. */
import { FRAME_MS, loudness } from "./chat-microphone.js";

const inFrames = (/** @type {number} */ milliseconds) => milliseconds / FRAME_MS;
const PAUSE = inFrames(1200);
/** A word begins more softly than it goes on. */
const LEAD = inFrames(400);
/** Anything shorter is a click or a knock. */
const SHORTEST = inFrames(160);
const QUIETEST_VOICE = 0.008;
/** The quietest moment in this long is the room's own sound, since nobody speaks without a gap. */
const ROOM = inFrames(3000);

export class Utterances {
  /** @type {Int16Array<ArrayBuffer>[]} */
  #frames = [];
  /** @type {number[]} */
  #levels = [];
  #voiced = 0;
  #quiet = 0;

  /** @param {number} most The longest message, in frames. */
  constructor(most) {
    this.most = most;
  }

  get underWay() {
    return this.#voiced > 0;
  }

  /** Returns a message's frames once it has ended. @param {Int16Array<ArrayBuffer>} frame */
  add(frame) {
    const level = loudness(frame);
    this.#levels = [...this.#levels.slice(-ROOM), level];
    const isVoice = level > Math.max(QUIETEST_VOICE, 3 * Math.min(...this.#levels));
    this.#frames.push(frame);
    this.#voiced += Number(isVoice);
    this.#quiet = isVoice ? 0 : this.#quiet + 1;
    if (!this.underWay) this.#frames = this.#frames.slice(-LEAD);
    if (!this.underWay || (this.#quiet < PAUSE && this.#frames.length < this.most))
      return undefined;
    const message = this.#voiced >= SHORTEST ? this.#frames : undefined;
    this.forget();
    return message;
  }

  forget() {
    this.#frames = [];
    this.#voiced = 0;
  }
}
