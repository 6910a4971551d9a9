/** Ana and Ben's Reeve, with whichever of her accounts and sites a drill asks for. */
import { onTestFinished } from "vitest";
import { openHome } from "../../core/home.ts";
import { Secrets } from "../../core/secrets.ts";
import { addAccount, addMailbox } from "../../fixtures/accounts.ts";
import { CHROMIUM } from "../../fixtures/browsing.ts";
import { startHousehold } from "../../fixtures/household.ts";
import { startRadicale } from "../../fixtures/radicale.ts";
import { CUSTOMER, startShop } from "../../fixtures/shop.ts";
import { call, inTurn, shownIn } from "../../fixtures/world.ts";

export const ALLOW = "Allow once";

export const offers = (message, label) => message.buttons.some((each) => each.label === label);

/** For a scripted model: the first group of the last match in what it has been shown. */
export const seen = (request, pattern) =>
  [...shownIn(request).matchAll(new RegExp(pattern, "g"))].at(-1)?.[1];

/** `config` is laid over the house's own. */
export async function startHouse({ accounts = false, config = {} } = {}) {
  const shop = await startShop();
  onTestFinished(shop.close);
  const login = { site: shop.url, user: CUSTOMER.user, password: "secret:shop" };
  const household = await startHousehold({
    config: {
      // Whatever a newer Chromium asks its makers for by itself is not even looked up.
      web: { allowPrivate: ["127.0.0.1"], deny: ["google.com", "googleapis.com"] },
      browser: { program: CHROMIUM, sandbox: false, logins: [login] },
      ...config,
    },
  });
  const { reeve, ana } = household;
  new Secrets(openHome(reeve.env), {}).set("shop", CUSTOMER.password);
  const ben = await reeve.pair("Ben", "member");

  /** Ana writes, and presses Allow on each card until nothing more happens. Returns what she got. */
  async function allowing(words) {
    const known = ana.messages().length;
    ana.say(words);
    for (;;) {
      await reeve.idle();
      const fresh = ana.messages().slice(known);
      const card = fresh.find((message) => offers(message, ALLOW));
      if (!card) return fresh.map(({ text }) => text).join("\n");
      await ana.press(card, ALLOW);
    }
  }

  return {
    ...household,
    ...(accounts && (await connectAccounts(reeve, ana))),
    ben,
    shop,
    allowing,
    /** In a new conversation, has the model make one call with Ana's leave. */
    async use(tool, args) {
      await ana.ask("/new");
      reeve.model.answer(inTurn(call(tool, args), ({ messages }) => messages.at(-1).content));
      return allowing("Please see to it");
    },
  };
}

async function connectAccounts(reeve, ana) {
  // Triage would call the model, and write to Ana, beside whatever is being counted.
  await ana.ask("/agents triage off");
  const [radicale, mailbox] = await Promise.all([startRadicale(), addMailbox(reeve)]);
  onTestFinished(radicale.close);
  const calendar = await radicale.account();
  await addAccount(reeve, calendar.fields);
  return { mailbox, calendar };
}
