// @ts-check
/** Runs on the audio thread, which a hidden tab does not slow down, and thins the sound out to frames. */
const { AudioWorkletProcessor, registerProcessor, sampleRate } = Object(globalThis);

class Frames extends AudioWorkletProcessor {
  #filled = 0;
  #sum = 0;
  #summed = 0;
  #due = 0;

  /** @param {{ processorOptions: { rate: number, length: number } }} options */
  constructor({ processorOptions: { rate, length } }) {
    super();
    this.rate = rate;
    this.frame = new Int16Array(length);
  }

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const sample of inputs[0]?.[0] ?? []) {
      this.#sum += Math.max(-1, Math.min(1, sample));
      this.#summed++;
      this.#due += this.rate;
      if (this.#due < sampleRate) continue;
      // A headset may record at a lower rate still.
      for (; this.#due >= sampleRate; this.#due -= sampleRate) this.#add(this.#sum / this.#summed);
      this.#sum = this.#summed = 0;
    }
    return true;
  }

  /** @param {number} sample */
  #add(sample) {
    this.frame[this.#filled] = sample * 0x7fff;
    this.#filled = (this.#filled + 1) % this.frame.length;
    if (this.#filled === 0) this.port.postMessage(this.frame);
  }
}

registerProcessor("frames", Frames);
