/** The faults that every chat service has, in the same words for each. */
import { ChannelError } from "../core/channel.ts";
import { SECOND } from "../core/clock.ts";
import { messageOf, Problem } from "../core/problem.ts";

export const CHECK_NETWORK = "Check this machine's network connection.";

export function slowDown(service: string, milliseconds: number): ChannelError {
  const delay = Math.max(1, Math.ceil(milliseconds));
  const message = `${service} asked Reeve to slow down. It will go on by itself in ${Math.ceil(delay / SECOND)} s.`;
  return new ChannelError("rate-limit", message, delay);
}

/** For a service that names its delay in whole seconds, if at all. */
export function delayOf(seconds: unknown): number {
  return Math.max(1, Number(seconds) || 1) * SECOND;
}

export function trouble(service: string, reason: string): ChannelError {
  return new ChannelError("failing", `${service} is having trouble (${reason}).`);
}

/** An answer from a gateway, or from something that is not the service's API at all. */
export function foreignAnswer(service: string, status: number, host = "The server"): ChannelError {
  if (status >= 500) return trouble(service, `HTTP ${status}`);
  if (status === 413)
    return new ChannelError("refused", `That is too big for ${service} (HTTP 413).`);
  return new ChannelError(
    status < 300 ? "unknown" : "unreachable",
    `${host} does not answer like ${service} (HTTP ${status}). Check channels.${service.toLowerCase()}.apiUrl.`,
  );
}

/** Uses the inlet. If that fails, the `Problem` ends with what becomes of the message `meanwhile`. */
export function storing<Result>(meanwhile: string, write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    throw new Problem(`Can't store a message (${messageOf(cause)}). Check the disk; ${meanwhile}.`);
  }
}
