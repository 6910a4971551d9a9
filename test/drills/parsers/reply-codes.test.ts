import fc from "fast-check";
import { expect, test } from "vitest";
import { ReplyCodes, replyCodesFor } from "../../../brain/decisions/reply-codes.ts";
import { always } from "./property.ts";
import { damaged, oneOf, word, words } from "./texts.ts";

/** A pending card, one of its choices, and the code that the card prints for it. */
const offered = fc
  .tuple(fc.uuid(), fc.uniqueArray(words, { minLength: 1, maxLength: 4 }), fc.nat())
  .map(([token, labels, at]) => {
    const choices = labels.map((label) => ({ label }));
    const decision = { token, state: "pending", card: { choices } };
    const codes = replyCodesFor(decision).match(/R-\d{8}/g);
    return { decision, label: labels[at % labels.length], code: codes[at % labels.length] };
  });

/** The label of what the line chooses, if anything. */
function chosenBy(line, decision) {
  let chosen;
  const decisions = {
    latestFor: () => [decision],
    choose(_, { label }) {
      chosen = label;
      return { words: "Done." };
    },
  };
  const guesses = { isLocked: () => false, miss: () => false };
  new ReplyCodes({ decisions, guesses }).take({ person: { id: "ana" } }, line);
  return chosen;
}

const copied = oneOf(
  ({ code }) => code,
  ({ code }) => `${code.toLowerCase().replace("-", "")}.`,
  ({ code }) => ` *${code}* `,
  ({ code, label }) => `- ${label}: \`${code}\``,
);

test(
  "a code makes its own choice however it is copied, and none with any other word beside it",
  always(offered, copied, word, (offer, copy, other) => {
    const { decision, label } = offer;
    expect(chosenBy(copy(offer), decision)).toBe(label);
    expect(chosenBy(`Not ${copy(offer)}`, decision)).toBeUndefined();
    expect(chosenBy(`${copy(offer)} ${other}x`, decision)).toBeUndefined();
  }),
);

test(
  "a damaged code chooses nothing, unless its digits are all there and stand apart",
  always(
    offered.chain((offer) => fc.tuple(oneOf(offer), damaged(oneOf(offer.code)))),
    ([{ decision, label, code }, line]) => {
      const whole = line.match(/\d+/g)?.join() === code.slice(2);
      expect(whole ? [label, undefined] : [undefined]).toContain(chosenBy(line, decision));
    },
  ),
);
