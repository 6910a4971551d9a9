/**
 * Another program sets a job off. Its token is made only as the courier sends the message that
 * shows it, so the database holds a hash of it and nothing else, and no step or prompt ever has it.
 */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { BLANK, type Outbox } from "../../brain/outbox/outbox.ts";
import type { Reach } from "../../brain/outbox/reach.ts";
import type { Venue } from "../../brain/run/conversations.ts";
import type { People } from "../../brain/trust/people.ts";
import { WEB } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import { block, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { defineTool, type Tool } from "../../core/tool.ts";
import type { Views } from "../control/views.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import { type Cue, type Job, taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { NOUNS, titleOf } from "../scheduler/wording.ts";
import type { Repeats } from "./repeats.ts";
import type { Trigger } from "./trigger.ts";

export const webhookTables = `
  -- A job has several only if a restart came between two attempts to send the message with its token.
  CREATE TABLE hook_tokens (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    hash TEXT NOT NULL,
    PRIMARY KEY (job, hash)
  ) STRICT, WITHOUT ROWID;
`;

export const HOOKS = "/hooks";

type Reception = "accepted" | "repeated" | "key reused" | "paused" | "gone" | "too many";

export class Webhooks implements Trigger {
  readonly kind = "webhook";
  readonly target = "none";
  /** So that another attempt at the same message shows the same token. */
  readonly #shown = new Map<number, string>();

  constructor(
    private readonly parts: {
      store: Store;
      people: People;
      outbox: Outbox;
      reach: Reach;
      jobs: Jobs;
      dispatch: Dispatch;
      views: Views;
      repeats: Repeats;
      hide: (text: string) => string;
      serverUrl: () => string;
    },
  ) {
    parts.outbox.fillBlanks(this.kind, (job) => this.#tokenFor(job));
  }

  read(): Cue {
    return { kind: this.kind, target: "", words: "on a call to its webhook" };
  }

  installed(job: Job): void {
    const person = this.parts.people.get(job.person);
    if (person) this.#issue(job, { ...job, person });
  }

  standing(job: Job): string {
    return `Its webhook is ${code(this.#urlOf(job))}. For a new token, send \`/jobs token ${job.id}\`.`;
  }

  tool(): Tool {
    return defineTool({
      name: "job_token",
      set: "jobs",
      description: "Replace a webhook's token. The person is sent the new one.",
      arguments: z.object({ job: z.string() }),
      effect: "write",
      needs: "jobs",
      deeds: ["sent", "saved"],
      activity: "Making a token",
      prepare: async ({ job: name }, { context }) => {
        const job = this.parts.views.find(context, name);
        if (job.trigger?.kind !== this.kind) throw new Problem("That one has no webhook.");
        return {
          target: taskOf(job),
          card: `**Replace the token of ${titleOf(job)}?** The old one stops working.`,
          commit: () => {
            this.#issue(job, context);
            const output = "Replaced. The new token goes to the person in a message of its own.";
            return { ok: true, output, receipt: `Replaced the token of ${titleOf(job)}` };
          },
        };
      },
    });
  }

  /** Whether the token is that job's. */
  opens(job: number, token: string): boolean {
    const given = Buffer.from(digestOf(token));
    return this.parts.store
      .all<{ hash: string }>("SELECT hash FROM hook_tokens WHERE job = ?", job)
      .some(({ hash }) => timingSafeEqual(Buffer.from(hash), given));
  }

  /** For a caller whose token `opens` the job. What is accepted is on disk when this returns. */
  receive(id: number, body: string, key: string | undefined): Reception {
    const { store, jobs, dispatch, repeats, hide } = this.parts;
    return store.transaction(() => {
      const job = jobs.get(id);
      const seen = key ? repeats.check(id, key, body) : "new";
      if (seen !== "new") return seen === "same" ? "repeated" : "key reused";
      if (job?.state !== "active") return job?.state === "paused" ? "paused" : "gone";
      const source = { kind: this.kind, name: `#${id}` };
      const carries = body.trim() ? { source, content: hide(body) } : undefined;
      if (!dispatch.setOff(job, { words: "its webhook was called", carries })) return "too many";
      if (key) repeats.add(id, key, body);
      return "accepted";
    });
  }

  #issue(job: Job, venue: Venue): void {
    const { store, outbox, reach } = this.parts;
    store.run("DELETE FROM hook_tokens WHERE job = ?", job.id);
    this.#shown.delete(job.id);
    const asked = reach.privately(venue);
    // The admin page's chat is drawn from what is stored, where the token never stands.
    const [to = asked] = asked.channel === WEB ? reach.chats(job.person) : [];
    const markdown = [
      `This calls the webhook of ${NOUNS[job.kind]} #${job.id}:`,
      block(`curl ${this.#urlOf(job)} -H 'Authorization: Bearer ${BLANK}' -d 'Hello'`),
      `Keep the token safe: I can't show it again. \`/jobs token ${job.id}\` replaces it.`,
    ].join("\n\n");
    outbox.post({ to, kind: "notice", markdown, links: [], blank: [this.kind, job.id] });
  }

  #tokenFor(job: number): string {
    // `maskCredentials` knows this shape, and so hides a token that is quoted or pasted back.
    const token = this.#shown.get(job) ?? `reevehook_${randomBytes(24).toString("hex")}`;
    const sql = "INSERT OR IGNORE INTO hook_tokens SELECT id, ? FROM jobs WHERE id = ?";
    this.parts.store.run(sql, digestOf(token), job);
    this.#shown.set(job, token);
    return token;
  }

  #urlOf({ id }: Job): string {
    return `${this.parts.serverUrl()}${HOOKS}/${id}`;
  }
}
