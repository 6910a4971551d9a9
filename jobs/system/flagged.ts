/** Triage's notice, and what a person can do about each thing in it: draft a reply, or mute its sender. */
import type { Background } from "../../brain/run/background.ts";
import type { Venue } from "../../brain/run/conversations.ts";
import type { Runs } from "../../brain/run/runs.ts";
import { planned } from "../../brain/run/steps.ts";
import type { Button } from "../../core/channel.ts";
import type { ButtonHandler, Request } from "../../core/command.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, derive, trusted } from "../../core/label.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { abilitiesOf, type Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import type { Report } from "./agent.ts";
import { describeNotable, idsOf, type Notable } from "./mattering.ts";

const PREFIX = "triage";
const LISTED = 30;
const WITH_BUTTONS = 8;
const MOST_MUTES = 500;
const ADDRESS = /^[^\s@<>]{1,100}@[^\s@<>]{1,200}$/;
const HOW_TO_DRAFT =
  "[Write the reply in their voice with one call of mail_reply, which shows it to them before it is sent. Mark what only they can answer.]";

interface Row {
  id: number;
  mail: string | null;
  sender: string;
  draft: number | null;
}

export class Flagged implements ButtonHandler {
  readonly prefix = PREFIX;

  constructor(
    private readonly parts: Pick<Services, "store" | "tell"> & {
      runs: Runs;
      background: Background;
    },
  ) {}

  report(person: Person, pass: number, all: readonly Notable[], remark: string): Report {
    const notable = all.slice(0, LISTED);
    const rows = notable.map(({ item: { happening } }) => {
      const sql = "INSERT INTO flagged VALUES (NULL, ?, ?, ?, ?, NULL) RETURNING *";
      const mail = happening.kind === "mail" ? happening.id : null;
      return this.parts.store.get<Row>(sql, pass, person.id, mail, happening.from) as Row;
    });
    const buttons = rows.slice(0, WITH_BUTTONS).flatMap(({ id, mail, sender }): Button[] => {
      const which = rows.length > 1 ? ` #${id}` : "";
      return [
        ...(mail ? [{ label: `Draft a reply${which}`, data: `${PREFIX}:draft ${id}` }] : []),
        ...(sender ? [{ label: `Mute${which}`, data: `${PREFIX}:mute ${id}` }] : []),
      ];
    });
    const numbers = rows.map(({ id }) => id);
    const example = numbers.at(-1);
    const typed = `For a reply, send \`/agents draft ${example}\`. To hear no more of a sender, send \`/agents mute ${example}\`.`;
    const lines = notable.map(
      (each, at) =>
        `\\#${numbers[at]} ${describeNotable(each)}${each.kind ? "" : ": the model couldn't judge it."}`,
    );
    const rest =
      all.length > LISTED && `And ${all.length - LISTED} more: ask me for your unread mail.`;
    return {
      markdown: paragraphs(
        "**Worth a look**",
        ...lines,
        rest,
        rows.length > WITH_BUTTONS && typed,
        remark,
      ),
      ...(buttons.length > 0 && { buttons, withoutButtons: typed }),
      aside: idsOf(notable, numbers),
      label: derive(
        CODE,
        notable.map(({ label }) => label),
      ),
    };
  }

  press(request: Request): string {
    const { person, address, audience, argument } = request;
    const [verb, id = ""] = argument.split(" ");
    const isTheirs = audience === "private" && abilitiesOf(person).includes("accounts");
    if (!isTheirs || !this.#find(person, id)) return "That button no longer works.";
    if (verb === "draft") return this.draft(request, id);
    const sender = this.senderOf(person, id);
    this.parts.tell(address, `${this.setMuted(person, sender, true)} ${howToUnmute(sender)}`);
    return "Muted.";
  }

  /** An ordinary turn, which begins by reading the mail and so is exposed from there on. */
  draft({ person, address }: Venue, id: string): string {
    const { store, runs, background } = this.parts;
    const row = this.#find(person, id);
    if (!row?.mail) throw new Problem("I told you of no mail with that number.");
    const earlier = runs.get(row.draft ?? 0);
    if (earlier && earlier.endedAt === undefined) return "That draft is under way: see /pending.";
    const run = background.beginTurn({ person, address, audience: "private" }, [
      { kind: "note", text: HOW_TO_DRAFT, label: trusted(CODE) },
      { kind: "said", text: "Draft a reply to this mail.", label: trusted(CODE) },
      ...planned({ tool: "mail_read", arguments: { id: row.mail } }, trusted(CODE)),
    ]);
    store.run("UPDATE flagged SET draft = ? WHERE id = ?", run.id, row.id);
    return "Drafting a reply.";
  }

  /** `named` is an address, or the number of something that they were told of. */
  senderOf(person: Person, named: string): string {
    const sender = this.#find(person, named)?.sender;
    if (sender || ADDRESS.test(named) || this.isMuted(person, named)) return sender || named;
    throw new Problem(
      `${code(shorten(named, 60))} names no sender. Give an address, or a number from one of my notices.`,
    );
  }

  /** Returns Markdown. */
  setMuted(person: Person, sender: string, muted: boolean): string {
    const { store } = this.parts;
    if (!muted) {
      const lifted = store.run(
        "DELETE FROM mutes WHERE person = ? AND sender = ?",
        person.id,
        sender,
      );
      return `${code(sender)} ${lifted ? "is no longer" : "wasn't"} muted.`;
    }
    if (this.mutes(person).length >= MOST_MUTES)
      throw new Problem(`You can mute ${MOST_MUTES} senders. Unmute one first.`);
    store.run("INSERT OR IGNORE INTO mutes VALUES (?, ?)", person.id, sender);
    return `Muted ${code(sender)}: triage and the brief pass over what they send.`;
  }

  isMuted({ id }: Person, sender: string): boolean {
    return !!this.parts.store.get(
      "SELECT 1 FROM mutes WHERE person = ? AND sender = ?",
      id,
      sender,
    );
  }

  mutes({ id }: Person): string[] {
    const sql = "SELECT sender FROM mutes WHERE person = ? ORDER BY sender";
    return this.parts.store.all<Row>(sql, id).map(({ sender }) => sender);
  }

  #find(person: Person, id: string): Row | undefined {
    const number = Number(/^#?(\d{1,12})$/.exec(id)?.[1] ?? 0);
    return this.parts.store.get(
      "SELECT * FROM flagged WHERE id = ? AND person = ?",
      number,
      person.id,
    );
  }
}

export function howToUnmute(sender: string): string {
  return `To take it back, send ${code(`/agents unmute ${sender}`)}.`;
}

export function describeMutes(senders: readonly string[]): string {
  return senders.length > 0 ? `Muted: ${senders.map(code).join(", ")}.` : "Nobody is muted.";
}
