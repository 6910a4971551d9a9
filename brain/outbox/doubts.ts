/**
 * A message that was sent twice and never confirmed may not have arrived at all. It does not go a
 * third time unasked: its reader gets a card that offers it. A card is shown until it gets through.
 */
import { type Address, addressKey, isBuiltIn } from "../../core/channel.ts";
import { type Clock, HOUR, SECOND } from "../../core/clock.ts";
import type { Asker } from "../../core/decision.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Person } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import { moment } from "../../core/words.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Runs } from "../run/runs.ts";
import type { Groups } from "../trust/groups.ts";
import type { People } from "../trust/people.ts";
import { POSSIBLE_REPEAT } from "./deliveries.ts";
import type { Post } from "./letter.ts";
import type { Outbox } from "./outbox.ts";
import type { Reach } from "./reach.ts";

/** The line has only just failed twice. */
const PAUSE = 5 * SECOND;
/** The pause grows with each copy of a card, so a platform that confirms nothing gets few. */
const SLOWING = 4;
const LONGEST_PAUSE = 6 * HOUR;
const AGAIN = { id: "again", label: "Send it again", outcome: "Sent again" };
const HAVE_IT = { id: "leave", label: "I have it", outcome: "Not sent again" };

export class Doubts {
  readonly #times: Timetable;
  readonly #offer: Asker<number>;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      outbox: Outbox;
      decisions: Decisions;
      people: People;
      groups: Groups;
      reach: Reach;
      runs: Runs;
    },
  ) {
    const { due, decisions, outbox, reach } = parts;
    this.#times = due.timetable("unconfirmed", (message) => this.#follow(Number(message)));
    this.#offer = decisions.define("unconfirmed", (message: number, ending) => {
      if (ending.state !== "answered" || ending.choice !== AGAIN.id) return;
      const post = this.#find(message)?.post;
      if (!post) return;
      const again = { ...post, markdown: `${POSSIBLE_REPEAT}\n\n${post.markdown}` };
      if (this.#isStillLetIn(post.to)) outbox.post(again);
      else reach.notify(ending.by.id, { ...again, answers: undefined }, { urgent: true });
    });
  }

  /** Inside the transaction that gives up on the message, or on a part of it. */
  raise(message: number, post: Post): void {
    const { store, clock } = this.parts;
    const sql = "SELECT id FROM outbox WHERE decision = ? AND lane = ? AND id < ?";
    const copies = store.all(sql, post.decision ?? 0, addressKey(post.to), message).length;
    this.#times.set(
      String(message),
      clock.now() + Math.min(PAUSE * SLOWING ** copies, LONGEST_PAUSE),
    );
  }

  #follow(message: number): void {
    const { decisions, people, groups, runs } = this.parts;
    const { post, at = 0 } = this.#find(message) ?? {};
    if (!post) return;
    const { to, answers } = post;
    if (post.decision !== undefined) {
      const decision = decisions.pending().find(({ id }) => id === post.decision);
      if (decision && this.#isStillLetIn(to)) decisions.show(decision, to, answers);
      return;
    }
    const direct = this.#whoseIs(to);
    const person =
      direct ?? people.get(post.reader ?? runs.get(post.run ?? 0)?.context.person.id ?? "");
    if (!person) return;
    const what = `my message of ${moment(at, person.timezone)}`;
    this.#offer({
      people: [person.id],
      ...(direct && { to, answers }),
      markdown: `The connection broke twice, so I can't tell whether ${what} reached ${groups.isEnabled(to) ? "the group" : "you"}.`,
      gist: "whether to send a message again that may not have arrived",
      choices: [AGAIN, HAVE_IT],
      data: message,
    });
  }

  #whoseIs(to: Address): Person | undefined {
    const { people } = this.parts;
    const isThere = ({ channel, chat }: Address) => channel === to.channel && chat === to.chat;
    return people.all().find(({ id }) => people.identities(id).some(isThere));
  }

  /** Hours may have passed, in which an account was unlinked or a group switched off. */
  #isStillLetIn(to: Address): boolean {
    return isBuiltIn(to.channel) || !!this.#whoseIs(to) || this.parts.groups.isEnabled(to);
  }

  /** It is read only when it is needed, so that what has been erased since is not sent. */
  #find(message: number): { post: Post; at: number } | undefined {
    const sql = "SELECT letter, created_at FROM outbox WHERE id = ?";
    const row = this.parts.store.get<{ letter: string; created_at: number }>(sql, message);
    return row && { post: JSON.parse(row.letter) as Post, at: row.created_at };
  }
}
