/** Pairing the visitor's own account. The code is held here for as long as it is on their screen. */
import type { Status } from "../../../../brain/commands/status.ts";
import { titleOf } from "../../../../brain/inbox/channels.ts";
import { CODE_LIFE, type Invitation, type Pairing } from "../../../../brain/trust/pairing.ts";
import type { People } from "../../../../brain/trust/people.ts";
import type { Contact } from "../../../../core/channel-check.ts";
import type { ChannelName } from "../../../../core/config-schema.ts";
import type { Person } from "../../../../core/person.ts";
import type { Settings } from "../../../../core/settings.ts";
import { span } from "../../../../core/words.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { card, form, hint } from "../../parts.ts";
import { chatAccounts } from "../people/own.ts";
import { forForm, submit } from "../settings/changing.ts";
import { channelsOn, contactOn } from "./channel-step.ts";
import { channelNamed, GUIDES, outward } from "./guides.ts";
import type { Step, StepParts } from "./page.ts";
import { qrCode } from "./qr.ts";

const HERE = "/setup?step=pair";

interface Offer extends Invitation {
  readonly channel: ChannelName;
  readonly contact: Contact;
  /** How many accounts they had before. */
  readonly accounts: number;
}

export type PairStep = ReturnType<typeof pairStep>;

export function pairStep(
  parts: StepParts & { settings: Settings; pairing: Pairing; people: People; status: Status },
) {
  const { settings, pairing, people, status, clock } = parts;
  const offers = new Map<string, Offer>();
  const accountsOf = (person: Person) => chatAccounts(people, person);
  const troubleOn = (name: string) =>
    status.report().channels.find(({ channel, state }) => channel === name && state === "down");

  function offer({ person }: Visit, channel: ChannelName, contact: Contact): string {
    const accounts = accountsOf(person).length;
    offers.set(person.id, { ...pairing.link(person), channel, contact, accounts });
    return HERE;
  }

  function stateOf(person: Person) {
    const open = offers.get(person.id);
    if (!open) return "none";
    if (accountsOf(person).length > open.accounts) return "paired";
    if (clock.now() >= open.expiresAt) return "expired";
    return troubleOn(open.channel) ? "down" : "waiting";
  }

  function waiting(visit: Visit, { channel, contact, code }: Offer): Content {
    const title = titleOf(channel);
    const link = contact.chat(code);
    const trouble = troubleOn(channel);
    return card(`Pair your ${title} account`, [
      trouble && html`<div class="notice bad">${visit.prose(trouble.detail)}</div>`,
      html`<div class="pairing">${qrCode(link, `QR code that opens a chat with ${contact.name}`)}<div class="stack">
${contact.install && html`<p>First ${outward(contact.install, "add the bot to a server of yours")}, even an empty one. Only then can you write to it.</p>`}
<p>Scan this with your phone's camera, or use the button. ${GUIDES[channel].pairing}</p>
<div class="buttons">${outward(link, `Open in ${title}`, "button primary")}</div>
<p>Or send this code to <b>${contact.name}</b> yourself:</p>
<p class="code">${code}</p>
${hint(`It works once, for ${span(CODE_LIFE)}. Whoever sends it gets your rights, so keep it to yourself.`)}
</div></div>`,
      html`<p class="waiting" data-watch="/setup/watch/pair" data-state="${stateOf(visit.person)}">Waiting for your message. <noscript><a href="${HERE}">Look again</a></noscript></p>`,
    ]);
  }

  const step: Step = {
    name: "pair",
    title: "Pair your account",
    isDone: (person) => accountsOf(person).length > 0,
    watch: (person) => ({ state: stateOf(person) }),
    view(visit) {
      const { person } = visit;
      const [open, state] = [offers.get(person.id), stateOf(person)];
      if (open && (state === "waiting" || state === "down")) return waiting(visit, open);
      const paired = [...new Set(accountsOf(person).map(({ channel }) => titleOf(channel)))];
      const buttons = channelsOn(settings.current()).map((channel) =>
        form(
          visit,
          "pair",
          { channel },
          submit(
            `Get a code for ${titleOf(channel)}`,
            "One moment…",
            paired.length > 0 ? "" : "primary",
          ),
          "inline",
        ),
      );
      const asking =
        buttons.length > 0
          ? html`<div class="buttons">${buttons}</div>`
          : html`<p><a href="/setup?step=channel">Connect a chat app</a> first.</p>`;
      return [
        state === "expired" &&
          html`<p class="notice warn" role="status">That code has run out. Get a new one.</p>`,
        paired.length > 0 &&
          card("You're paired", [
            html`<p role="status">Reeve knows you as <b>${person.name}</b> on ${new Intl.ListFormat("en").format(paired)}. Write to it there, for instance:</p>`,
            html`<ul class="examples"><li>Remind me in 10 minutes to stretch</li><li>Remember that I take my coffee black</li><li>What can you do?</li></ul>`,
            html`<div class="buttons"><a class="button primary" href="/">Go to Home</a><a class="button" href="/people">Invite someone</a></div>`,
          ]),
        card(paired.length > 0 ? "Pair another account of yours" : "Pair your account", [
          hint("Reeve answers only those whom it knows. A code shows it which account is yours."),
          asking,
        ]),
      ];
    },
    actions: {
      pair(visit) {
        const channel = channelNamed(visit.field("channel"));
        return forForm({ path: ["channels", channel], ...GUIDES[channel] }, async () => {
          const contact = await contactOn(
            parts,
            channel,
            settings.preview(() => {}),
          );
          return { go: offer(visit, channel, contact) };
        });
      },
    },
  };

  const isPairedOn = (person: Person, name: ChannelName) =>
    accountsOf(person).some(({ channel }) => channel === name);
  return { ...step, offer, isPairedOn };
}
