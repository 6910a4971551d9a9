/** Follows a run for a client, until it has an answer or has been told where that will go. */
import type { ServerResponse } from "node:http";
import { titleOf } from "../../brain/inbox/channels.ts";
import { type Run, WAITS } from "../../brain/run/runs.ts";
import { isAnswer } from "../../brain/run/steps.ts";
import { TERMINAL, WEB } from "../../core/channel.ts";
import { type Cancel, MINUTE, SECOND } from "../../core/clock.ts";
import { unmarked } from "../../core/markdown.ts";
import type { ApiParts } from "./api.ts";
import type { ChatRequest } from "./chat-request.ts";
import { Appender, draftReader } from "./drafts.ts";
import { digestOfTalk } from "./requests.ts";
import { Completion, Refusal, refuse } from "./wire.ts";

const KEEP_ALIVE = 10 * SECOND;
/** For a press. Proxies give up on a silent request after a minute, and a stream isn't silent. */
const PATIENCE = { plain: 45 * SECOND, stream: 2 * MINUTE };
/** The official clients give up after ten. */
const LONGEST = 9 * MINUTE;
const FOR_PEOPLE: readonly Run["waitingFor"][] = ["person", "cards", "halt"];
const BUILT_IN: Record<string, string> = {
  [TERMINAL]: "`reeve chat`",
  [WEB]: "the Chat page of Reeve's admin site",
};
const NO_BUDGET = "Today's budget has too little left for this. /usage in your chat shows it.";
/** Advice that holds in a chat only. */
const CHAT_ADVICE = / (?:I'll answer (?:as soon|when)|(?:Then send|Send) \/retry).*/s;

export class Answering {
  readonly #completion: Completion;
  readonly #appender = new Appender((text) => this.#completion.say(text));
  readonly #timers = new Map<string, Cancel>();
  #read: ((written: string) => string) | undefined;
  #isFollowing = true;

  constructor(
    private readonly parts: ApiParts,
    private readonly run: Run,
    private readonly request: ChatRequest,
    private readonly response: ServerResponse,
  ) {
    this.#completion = new Completion(response, run, request);
  }

  start(): void {
    const { parts, run, request, response } = this;
    parts.handover.on(String(run.id), this.#look);
    if (request.stream) parts.outbox.on("draft", this.#draft);
    response.on("close", () => this.#guarded(() => this.#leave()));
    const beat = () => {
      this.#completion.keepAlive();
      this.#after("beat", KEEP_ALIVE, beat);
    };
    this.#after("beat", KEEP_ALIVE, beat);
    this.#after("longest", LONGEST, () => this.#part("This is taking long, and I'm still at it."));
    this.#look();
  }

  readonly #draft = (run: number, written: string): void => {
    if (run !== this.run.id) return;
    this.#guarded(() => {
      this.#read = written ? (this.#read ?? draftReader(this.parts, this.run)) : undefined;
      this.#appender.grow(this.#read?.(written) ?? "");
    });
  };

  readonly #look = (trouble?: string): void => {
    this.#guarded(() => {
      if (!this.#isFollowing) return;
      const { runs, outages } = this.parts;
      const run = runs.get(this.run.id);
      if (!run || run.endedAt !== undefined) return this.#conclude(run);
      if (run.waitingFor === "budget") return this.#heldUp(run, NO_BUDGET);
      // An errand answers no message, so no word of an outage finds its way here.
      const isDown = !run.answers && run.waitingFor === "model" && outages.wasTold(run);
      if (trouble || isDown) return this.#heldUp(run, trouble ?? "The model isn't answering.");
      if (FOR_PEOPLE.includes(run.waitingFor)) return this.#await(run);
      this.#timers.get("patience")?.();
      this.#timers.delete("patience");
    });
  };

  #await({ context, waitingFor = "person" }: Run): void {
    if (this.#timers.has("patience")) return;
    const approver = this.parts.people.approverOf(context.person.id);
    const whose = approver ? "an approval or an answer" : `your answer in ${this.#chat()}`;
    const words = `I'm waiting for ${waitingFor === "person" ? whose : WAITS[waitingFor]}.`;
    const { stream } = this.request;
    if (stream) this.#appender.grow(words, true);
    this.#after("patience", PATIENCE[stream ? "stream" : "plain"], () => this.#part(words));
  }

  /** One that has done nothing is called off, so that the client's own retry is the only one. */
  #heldUp(run: Run, trouble: string): void {
    const why = trouble.replace(CHAT_ADVICE, "");
    if (this.#hasActed()) {
      this.#part(why);
      return;
    }
    if (run.waitingFor === "budget") this.#refuse(429, "insufficient_quota", why);
    else this.#refuse(503, "model_unavailable", why);
    this.parts.replies.cancel(run);
  }

  /** An error invites another try, so whatever has acted ends as an answer, with its receipts. */
  #conclude(run: Run | undefined): void {
    const { outbox, handover, markup } = this.parts;
    const { id } = this.run;
    const reply = outbox.replyOf(id);
    if (!run || !handover.tokenAt(run.context.address) || (!reply && run.state === "cancelled")) {
      this.#refuse(409, "stopped", "This was stopped, or its token was revoked.");
    } else if (handover.labelOf(id).localOnly) {
      handover.toChat(id);
      this.#finish(`The answer draws on local-only text, so it went to ${this.#chat()}.`);
    } else if (run.state === "failed" && !run.context.scripted && !this.#hasActed()) {
      handover.taken(id, null);
      this.#refuse(502, "run_failed", (reply?.markdown ?? "").replace(CHAT_ADVICE, ""));
    } else {
      this.response.once("finish", () => this.#guarded(() => handover.taken(id, this.#told())));
      this.#finish(reply ? markup.defused(reply) : "Done.");
    }
  }

  #told(): string {
    const { history, latest } = this.request;
    return digestOfTalk([
      ...history,
      ...latest,
      { role: "assistant", text: this.#completion.text },
    ]);
  }

  #part(why: string): void {
    this.#finish(`${why} The result will go to ${this.#chat()}, so don't send this again.`);
  }

  #finish(text: string): void {
    const answers = this.parts.steps.of(this.run.id).filter(isAnswer);
    const total = (side: "input" | "output") =>
      answers.reduce((sum, { usage }) => sum + (usage?.[side] ?? 0), 0);
    this.#unfollow();
    this.#appender.grow(text, true);
    this.#completion.end(total("input"), total("output"));
  }

  #refuse(status: number, code: string, markdown: string): void {
    this.#unfollow();
    refuse(this.response, new Refusal(status, code, unmarked(this.parts.mask(markdown))));
  }

  /** The connection has ended, with or without an answer. */
  #leave(): void {
    const { runs, handover } = this.parts;
    const { id } = this.run;
    this.#unfollow();
    if (runs.get(id)?.endedAt !== undefined && !handover.isAwaited(id)) handover.toChat(id);
  }

  #unfollow(): void {
    this.#isFollowing = false;
    this.parts.handover.off(String(this.run.id), this.#look);
    this.parts.outbox.off("draft", this.#draft);
    for (const cancel of this.#timers.values()) cancel();
  }

  #hasActed(): boolean {
    return this.parts.steps.actionsIn([this.run.id]).length > 0;
  }

  #chat(): string {
    const { channel } = this.parts.background.homeOf(this.run.context.person).address;
    return BUILT_IN[channel] ?? titleOf(channel);
  }

  #after(name: string, delay: number, action: () => void): void {
    const cancel = this.parts.clock.after(delay, () => this.#guarded(action));
    this.#timers.set(name, cancel);
  }

  /** These are called by the run and by timers, which a fault here must not bring down. */
  #guarded(action: () => void): void {
    try {
      action();
    } catch (err) {
      this.parts.log.warn({ err, run: this.run.id }, "an API client could not be answered");
      this.#unfollow();
      this.response.destroy();
    }
  }
}
