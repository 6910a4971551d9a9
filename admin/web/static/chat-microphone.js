// @ts-check
/** The microphone, as frames of 16 kHz sound, and those frames as a file. */

export const RATE = 16_000;
/** Of a frame, as chat-worklet.js makes them. */
export const FRAME_MS = 20;

const REFUSALS = {
  NotAllowedError: "Allow this page to use the microphone, in the browser's address bar.",
  NotFoundError: "This device has no microphone.",
};

/**
 * Resolves to a function that closes it again.
 * @param {(frame: Int16Array<ArrayBuffer>) => void} hear
 * @param {() => void} lost
 */
export async function openMicrophone(hear, lost) {
  if (!navigator.mediaDevices)
    throw new Error("A browser lends its microphone only over HTTPS, or on this machine.");
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: { echoCancellation: true, noiseSuppression: true } })
    .catch(({ name }) => {
      throw new Error(Reflect.get(REFUSALS, name) ?? "The microphone is in use, or broken.");
    });
  const context = new AudioContext();
  const close = () => {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
  try {
    await context.audioWorklet.addModule("/chat-worklet.js");
  } catch {
    close();
    throw new Error("Reeve isn't answering. Try again in a moment.");
  }
  const processorOptions = { rate: RATE, length: (RATE * FRAME_MS) / 1000 };
  const frames = new AudioWorkletNode(context, "frames", { numberOfOutputs: 0, processorOptions });
  frames.port.onmessage = ({ data }) => hear(data);
  context.createMediaStreamSource(stream).connect(frames);
  for (const track of stream.getTracks()) track.onended = lost;
  context.resume();
  return () => {
    frames.port.onmessage = null;
    close();
  };
}

/** From 0 to 1. @param {Int16Array} frame */
export function loudness(frame) {
  return Math.sqrt(frame.reduce((sum, sample) => sum + sample ** 2, 0) / frame.length) / 0x8000;
}

/** @param {Int16Array<ArrayBuffer>[]} frames */
export function wavOf(frames) {
  const size = frames.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const [pcm, channels, bytesEach] = [1, 1, 2];
  return new Blob([
    ...["RIFF", Uint32Array.of(36 + size), "WAVEfmt ", Uint32Array.of(16)],
    ...[Uint16Array.of(pcm, channels), Uint32Array.of(RATE, RATE * bytesEach)],
    ...[Uint16Array.of(bytesEach, 8 * bytesEach), "data", Uint32Array.of(size), ...frames],
  ]);
}
