/** What a provider implements. It translates one wire protocol, and decides nothing else. */
import type { ChatPages } from "../../core/chat-page.ts";
import type { Clock } from "../../core/clock.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import type { Store } from "../../core/store.ts";
import type { ModelAnswer, Prompt } from "./model.ts";

type Env = Readonly<Record<string, string | undefined>>;

/** How one exchange with a server is made, and ended. */
export interface Access {
  readonly key: string | undefined;
  readonly signal: AbortSignal;
  readonly clock: Clock;
  /** The answer is a running report that nothing keeps, so it may be of any length. */
  readonly endless?: true;
  /** As in the request. */
  readonly thread?: string;
}

export interface RawCall {
  readonly id?: string | undefined;
  readonly name: string;
  readonly arguments: unknown;
}

/** A part of an answer, as it arrives. Any piece, even an empty one, shows that the model lives. */
export interface Piece {
  readonly text?: string | null | undefined;
  readonly thinking?: string | null | undefined;
  /** Whole calls, never fragments. */
  readonly calls?: readonly RawCall[] | undefined;
  readonly cutOff?: boolean;
  /** The model that is answering, if the server says. */
  readonly model?: string | null | undefined;
  readonly usage?: ModelAnswer["usage"];
}

/** A model as its server describes it. Its functions throw a `Fault`, or whatever the SDK does. */
export interface ServedModel {
  readonly model: string;
  /** In tokens, for prompt and answer together. */
  readonly window: number;
  readonly tools: boolean;
  readonly vision: boolean;
  /** The server passes prompts on to a hosted service. */
  readonly relayed: boolean;
  /** Why only a call can show whether it works. Absent if the server confirmed the model. */
  readonly doubt?: string;
  /** What the server lists, if this model is not among them. One of them may answer in its place. */
  readonly others?: readonly string[];
  /** Ends only when the answer is whole. */
  chat(prompt: Prompt, access: Access): AsyncIterable<Piece>;
  /** A vector for each text, in order. Absent if the provider makes no embeddings. */
  embed?(texts: string[], access: Access): Promise<Embeddings>;
}

export interface Embeddings {
  readonly vectors: number[][];
  /** Absent if the server did not say. */
  readonly tokens?: number | undefined;
}

export interface Provider {
  find(access: Access): Promise<ServedModel>;
}

/** A server, and the words for what goes wrong with it. */
export interface Server {
  readonly url: string;
  /** Starts a sentence. */
  readonly title: string;
  readonly howToStart: string;
  howToGet(model: string): string;
}

/** What a provider may need of the rest of Reeve. */
export interface Means {
  readonly env: Env;
  /** Without it, no web model can be served. */
  readonly web?: { readonly pages: ChatPages; readonly store: Store };
}

/** A provider's light half, which needs no SDK. */
export interface ProviderEntry {
  /** It is never called for anyone but an owner, nor where others see the answer. */
  readonly ownerOnly?: true;
  /** Throws a `Problem` if the address cannot be read. */
  server(config: ModelConfig, env: Env): Server;
  load(config: ModelConfig, url: string, means: Means): Promise<Provider>;
}
