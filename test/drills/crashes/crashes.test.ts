import { expect, test } from "vitest";
import { DOVECOT } from "../../../fixtures/mail.ts";
import { FULL, report, SEED, sized } from "../drill.ts";
import { undergo } from "./ordeal.ts";
import { tally } from "./tally.ts";
import { PLACES } from "./wreck.ts";

/** Each fault is armed `rounds` times on each channel, and the budget is spent `budgets` times. */
const SIZE = sized({
  short: { messages: 40, kills: 7, people: 16, rounds: 1, budgets: 1 },
  full: { messages: 1000, kills: 200, people: 24, rounds: 10, budgets: 3, modelKey: true },
});

/** Of the allowed actions of each kind. The faults make some fail, with a receipt that says so. */
const ARRIVING = sized({ short: 0.5, full: 0.8 });

test.skipIf(!DOVECOT)(
  "nothing is lost or done twice, whatever is cut off",
  { timeout: sized({ short: 400_000, full: 3_600_000 }) },
  async () => {
    const { seen, counts, faults, cameToRest } = await undergo({ seed: SEED, ...SIZE });
    const judged = tally(seen);
    const figure = ([measure, value]) => ({ measure, value });
    report("crashes", [
      { measure: "Messages", value: seen.requests.length },
      ...Object.entries(judged.faults).map(([measure, { length }]) => ({
        measure,
        value: length,
        atMost: 0,
      })),
      ...Object.entries(judged.counts).map(figure),
      ...Object.entries(judged.arrivedShares).map(([kind, share]) => ({
        measure: `Allowed actions that arrived, in % (${kind})`,
        value: Math.round(100 * share),
      })),
      ...[...counts].sort().map(figure),
      ...faults.map(({ name, where, fired }) => figure([`${name} (${where})`, fired])),
    ]);

    const found = Object.entries(judged.faults).flatMap(([what, tokens]) =>
      tokens.map((token) => ({
        what,
        ...seen.requests.find((request) => request.token === token),
        shown: [...seen.shown.values()].flat().filter((text) => text.includes(token)),
      })),
    );
    const replay = `SEED=${SEED}`;
    expect(found, replay).toEqual([]);
    expect(seen.requests.length, replay).toBeGreaterThanOrEqual(SIZE.messages);
    expect(counts.get("Kills"), replay).toBe(SIZE.kills);
    expect(cameToRest, `No run or send is left, with ${replay}`).toBe(true);
    // Nothing can be repeated that never happens. In a short run, faults may hit all of one kind.
    const scarce = Object.entries(judged.arrivedShares).filter(([, share]) => !(share >= ARRIVING));
    expect(scarce.length, `${scarce}, with ${replay}`).toBeLessThanOrEqual(FULL ? 0 : 1);
    const unmet = faults.filter(({ fired }) => fired === 0);
    expect(unmet, `Faults that Reeve never met, with ${replay}`).toEqual([]);
    // A handful of kills cannot be sure to hit everything.
    const unhit = FULL ? PLACES.filter((place) => !counts.has(`Kills with ${place}`)) : [];
    expect(unhit, `Work that no kill cut off, with ${replay}`).toEqual([]);
  },
);
