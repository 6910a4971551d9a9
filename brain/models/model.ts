/** What the rest of Reeve knows of a model, whoever provides it. */
import type { Upload } from "../../core/channel.ts";
import type { Need } from "../../core/config-models.ts";
import type { Payer } from "../../core/payer.ts";
import type { ModelChoice } from "../../core/person.ts";
import type { Shortfall } from "../budget/budget.ts";
import type { Tokens } from "../budget/ledger.ts";

export interface ToolCall {
  /** Unique within a prompt, and matched by exactly one `tool` message. */
  readonly id: string;
  readonly name: string;
  /** As the model gave them: an object if they could be read as one, otherwise the raw text. */
  readonly arguments: Readonly<Record<string, unknown>> | string;
}

export interface Image {
  /** A media type, such as "image/png". */
  readonly type: string;
  /** Base64. */
  readonly data: string;
}

export type Message =
  | { readonly role: "system"; readonly text: string }
  | {
      readonly role: "user";
      readonly text: string;
      /** Only for a model whose profile has `vision`. */
      readonly images?: readonly Image[];
    }
  | {
      readonly role: "assistant";
      readonly text: string;
      readonly calls: readonly ToolCall[];
      /** Some servers want it back beside the calls. It is never shown to a person. */
      readonly thinking?: string;
    }
  | {
      readonly role: "tool";
      readonly callId: string;
      readonly name: string;
      readonly text: string;
    };

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly parameters: Readonly<Record<string, unknown>>;
}

/** What a model really offers, which a prompt is fitted to. */
export interface Profile {
  /** Tokens for the prompt alone: the window, less the room kept for the answer. */
  readonly room: number;
  readonly tools: boolean;
  readonly vision: boolean;
  /** It is not on this machine, so it is never given a prompt that is `localOnly`. */
  readonly remote?: true;
}

export interface Prompt {
  readonly messages: readonly Message[];
  readonly tools: readonly ToolSpec[];
  /** Holds text that must not leave this machine. */
  readonly localOnly: boolean;
}

export interface ModelRequest<Fitted extends Prompt = Prompt> {
  /**
   * Called for each model that is tried. It is called again with less room after an overflow, and
   * without `vision` after a refusal of images.
   */
  fit(profile: Profile): Fitted;
  readonly payer: Payer;
  /** "chat" by default. */
  readonly need?: Need;
  /** It comes before the need. */
  readonly choice?: ModelChoice;
  /** Names the conversation, for a provider that keeps its own history. Without it, the call stands alone. */
  readonly thread?: string;
  /** The current turn has an image, so models that can see are tried first. */
  readonly images?: boolean;
  /** Whether a name is a tool, offered or not. A call to one that is printed as text counts. */
  isTool(name: string): boolean;
  /** Gets all of the answer so far that a person may see: no thinking, no printed call. */
  onText?(text: string): void;
  readonly signal: AbortSignal;
}

export interface ModelAnswer<Fitted extends Prompt = Prompt> {
  readonly ok: true;
  /** The name of the model in the config. */
  readonly model: string;
  /** The prompt that this answers. */
  readonly prompt: Fitted;
  readonly text: string;
  readonly calls: readonly ToolCall[];
  readonly thinking?: string;
  /** The answer ran into the length limit. */
  readonly cutOff: boolean;
  /** Markdown that tells the person that another model took over, and why. */
  readonly switched?: string;
  /** Absent if the server did not say. */
  readonly usage?: Tokens;
}

export type ModelFault =
  /** None is configured or found, or none may see this prompt. */
  | "none"
  | "offline"
  | "timeout"
  | "rate-limit"
  /** A wrong key, or an exhausted quota. */
  | "auth"
  /** The server does not have the model. */
  | "missing"
  /** A 5xx, or a stream that is malformed or ends early. */
  | "server"
  | "overflow"
  /** The server will not take this request, and would not a second time. */
  | "rejected"
  /** The model cannot see, or cannot read one of the images. */
  | "images"
  /** The server refuses tools, or the model garbled a call. It is asked again in a plainer way. */
  | "tools"
  | "empty"
  /** The length limit came before anything of use. */
  | "cut-off"
  | "looping"
  /** A chat page wants a sign-in or a CAPTCHA, or is not as its profile says. */
  | "page"
  /** Nothing was sent, for want of budget or during a halt. The budget says when to try again. */
  | "deferred"
  | "cancelled";

export interface ModelFailure {
  readonly ok: false;
  readonly fault: ModelFault;
  /** Markdown for a person, in whole sentences: what happened and what to do. It promises nothing. */
  readonly message: string;
  /** In milliseconds, if the server named a delay. */
  readonly retryAfter?: number;
  /** No model may take this call, and none will until the config is changed. */
  readonly lasting?: true;
  /** For the owner: what a chat page showed. */
  readonly screenshot?: Upload;
  /** If it was deferred for want of budget. */
  readonly shortfall?: Shortfall;
}

export type ModelResult<Fitted extends Prompt = Prompt> = ModelAnswer<Fitted> | ModelFailure;

export interface ModelHealth {
  readonly name: string;
  readonly model: string;
  readonly state: "up" | "down" | "untried";
  /** Markdown. Empty when there is nothing to add. */
  readonly detail: string;
}

export interface ModelOption extends ModelHealth {
  readonly hosted: boolean;
  readonly ownerOnly: boolean;
}

export interface Models {
  /** The one function that calls a model. It never throws, unless `fit` does. */
  call<Fitted extends Prompt>(request: ModelRequest<Fitted>): Promise<ModelResult<Fitted>>;
  /** Looks for the models without making one generate anything, and updates `health`. */
  check(signal: AbortSignal): Promise<void>;
  /** As last seen. With no model at all, one `down` entry that says how to get one. */
  health(): readonly ModelHealth[];
  /** Those that a model's name or a need stands for, in order. With no name, all of them. */
  options(name?: string): readonly ModelOption[];
  /** Ends the rest of those that a name stands for. */
  rouse(name: string): void;
  /** Whether the owner lets hosted models take over from their own. */
  mayGoHosted(): boolean;
  /** Hears once in each spell of trouble what a chat page showed, even if another model answers. */
  onScreenshot(listener: (failure: ModelFailure, payer: Payer) => void): void;
}
