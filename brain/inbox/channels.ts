import { EventEmitter } from "node:events";
import { type Adapter, type Health, type Inlet, MAX_FILE_BYTES } from "../../core/channel.ts";
import type { Log } from "../../core/log.ts";

export type ChannelHealth = Health & { readonly channel: string };

export function titleOf(channel: string): string {
  return channel.charAt(0).toUpperCase() + channel.slice(1);
}

/** The adapters that are running, by channel name. */
export class Channels extends EventEmitter<Record<"reachable" | "closed", [channel: string]>> {
  readonly #adapters = new Map<string, Adapter>();

  constructor(private readonly log: Log) {
    super();
  }

  get(channel: string): Adapter | undefined {
    return this.#adapters.get(channel);
  }

  isPostal(channel: string): boolean {
    return this.get(channel)?.capabilities.postal === true;
  }

  commandMark(channel: string): string {
    return this.get(channel)?.capabilities.commandMark ?? "/";
  }

  /** In bytes. It is 0 where the channel carries no files. */
  fileLimit(channel: string, way: "upload" | "download"): number {
    return Math.min(this.get(channel)?.capabilities.files?.[way] ?? 0, MAX_FILE_BYTES);
  }

  isUp(channel: string): boolean {
    return this.get(channel)?.health().state === "up";
  }

  async open(channel: string, adapter: Adapter, inlet: Omit<Inlet, "reachable">): Promise<void> {
    this.#adapters.set(channel, adapter);
    await adapter.start({ ...inlet, reachable: () => this.emit("reachable", channel) });
  }

  async close(channel: string): Promise<void> {
    await this.#stop(channel);
    if (this.#adapters.delete(channel)) this.emit("closed", channel);
  }

  health(): ChannelHealth[] {
    return [...this.#adapters].map(([channel, adapter]) => ({ channel, ...adapter.health() }));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#adapters.keys()].map((channel) => this.#stop(channel)));
  }

  async #stop(channel: string): Promise<void> {
    await this.get(channel)
      ?.stop()
      .catch((err: unknown) => this.log.warn({ err, channel }, "unclean stop"));
  }
}
