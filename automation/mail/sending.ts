/**
 * The action that sends a mail. It is tried once. After a crash the Sent folder is asked, and only
 * if that doesn't know is the person; a second try has the same Message-ID, so mailboxes can tell.
 */
import { ChannelError } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import { domainOf } from "../../core/mail/address.ts";
import { type Draft, sendMail } from "../../core/mail/smtp.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Action,
  type Call,
  type Failure,
  leaving,
  type Question,
  type Success,
} from "../../core/tool.ts";
import { amend, EDIT } from "./amending.ts";
import { foldersOf, lookIn, pathFor } from "./folders.ts";
import { checkLetter, describe, type Letter, masked, recipientsOf, stateOf } from "./letter.ts";
import type { MailParts } from "./parts.ts";
import { mailTo } from "./places.ts";
import { NO_MAILBOX, type Own } from "./post-office.ts";
import type { Task } from "./tidying.ts";

export interface Sending {
  readonly letter: Letter;
  /** Without one, it goes from the email channel's account. */
  readonly connector: Own | undefined;
  /** Markdown that the card shows under the text. */
  readonly warning?: string;
  /** What is put in order in the mailbox once it has gone. */
  readonly afterwards?: Task;
}

export function sending(
  { office, tidying, mask }: MailParts,
  { letter: written, connector, warning, afterwards }: Sending,
  call: Call,
): Action | Question | Failure {
  const { context, signal, answers } = call;
  const account = connector ? office.accountOf(connector) : office.reeves();
  if (!account) throw new Problem(NO_MAILBOX);
  checkLetter(written);
  const amended = amend(written, answers);
  if (!("to" in amended)) return amended;
  const letter = masked(amended, mask);
  const recipients = recipientsOf(letter);
  // It would arrive as the person's own words, which can command Reeve and answer its cards.
  if (recipients.some((address) => office.isReeves(address)))
    throw new Problem("That is Reeve's own address, to which it sends nothing.");

  const { address } = account.settings;
  const name = connector ? context.person.name : `Reeve for ${context.person.name}`;
  const automatic = !connector && !context.attended;
  const draft: Draft = {
    ...letter,
    from: { name, address },
    messageId: messageIdFor(call, letter, address),
    headers: automatic ? { "Auto-Submitted": "auto-generated" } : {},
  };
  const from = connector
    ? code(address)
    : `${code(address)}, my own address, as you have no mailbox`;
  const card = paragraphs("**Send this mail?**", describe(letter, from), warning);

  function sent(refused: readonly string[], message?: Buffer): Success {
    if (connector && message) tidying.add(connector, { do: "file", id: draft.messageId }, message);
    if (connector && afterwards) tidying.add(connector, afterwards);
    const reached = recipients.filter((each) => !refused.includes(each));
    const but =
      refused.length > 0 ? `, but the server refused ${refused.map(code).join(", ")}` : "";
    const changed = answers.length > 0 ? ", with the person's own changes" : "";
    return {
      ok: true,
      output: `Sent${changed}.${but && " The server refused some recipients, and they are told which."}`,
      receipt: `Sent a mail to ${reached.map(code).join(", ")}${but}`,
      localOnly: connector?.localOnly,
    };
  }

  return {
    target: recipients.join(", "),
    recipients,
    state: stateOf(letter),
    // Typed words may have been meant as something else, so they are always shown before they go.
    scope: answers.length > 0 ? undefined : mailTo(recipients),
    ...leaving(call, card),
    edit: EDIT,
    async perform() {
      try {
        const { refused, message } = await sendMail(account, draft, signal);
        return sent(refused, message);
      } catch (error) {
        const unsure = error instanceof ChannelError && error.fault === "unknown";
        throw unsure ? new Error(error.message) : error;
      }
    },
    async lookUp() {
      const found =
        connector &&
        (await office.visit(connector, signal, async (mailbox) =>
          lookIn(mailbox, pathFor(await foldersOf(mailbox), "Sent"), draft.messageId),
        ));
      return found ? sent([]) : undefined;
    },
  };
}

/** The same on every attempt at one call. */
export function messageIdFor({ run, at }: Call, letter: Letter, from: string): string {
  const unique = digestOf(run, at, from, recipientsOf(letter), letter.subject, letter.text);
  return `<${unique.slice(0, 32)}@${domainOf(from)}>`;
}
