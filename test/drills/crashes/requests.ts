/** What people ask for. Each message has a token, which stands in all that comes of it. */
import { call } from "../../../fixtures/world.ts";

export const OUTSIDER = "shop@outside.test";
export const LEDGER = "parcels.txt";

const parcel = ({ token }) => `Parcel ${token}`;
const passOn = (request) => call("message_send", { to: request.to, text: parcel(request) });

/** `call` is what the model makes of the words. One that `asks` must not happen without a press. */
export const KINDS = {
  chat: { words: ({ token }) => `What do you make of ${token}?` },
  reminder: { words: ({ token }) => `Remind me in 3 seconds to water plant ${token}` },
  message: {
    words: ({ token, to }) => `Tell ${to} about ${token}.`,
    call: passOn,
    asks: true,
  },
  mail: {
    words: ({ token }) => `Mail the shop about ${token}.`,
    call: (request) => call("mail_send", { to: OUTSIDER, subject: "Order", body: parcel(request) }),
    asks: true,
  },
  file: {
    words: ({ token }) => `Add ${token} to my list.`,
    call: (request) =>
      call("file_write", { path: LEDGER, content: `${parcel(request)}\n`, append: true }),
  },
  job: {
    words: ({ token, to }) => `Have a job tell ${to} about ${token} shortly.`,
    call: ({ token, to }) =>
      call("job_create", {
        text: `Pass on ${token}.`,
        when: "in 3 seconds",
        tools: ["message_send"],
        to: [to],
      }),
    later: passOn,
    asks: true,
  },
};

const MIX = ["chat", "chat", "message", "message", "mail", "file", "reminder", "job"];

export const tokensIn = (text) => text.match(/\btk\d{4}\b/g) ?? [];

/** Returns a function that gives the next request of someone on a channel, or of a given kind. */
export function requestBook(dice, size) {
  const decks = new Map();
  const requests = new Map();
  return {
    requests,
    next(person, others, kind?) {
      const { channel, name } = person;
      if (!decks.has(channel)) decks.set(channel, dice.deal(MIX, size));
      const request = {
        token: `tk${String(requests.size).padStart(4, "0")}`,
        kind: kind ?? decks.get(channel).shift(),
        from: name,
        channel,
        to: others[dice.below(others.length)].name,
        denies: dice.odds(0.1),
        pressesAfterRestart: dice.odds(0.3),
      };
      requests.set(request.token, request);
      return request;
    },
  };
}
