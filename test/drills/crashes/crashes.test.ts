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

test.skipIf(!DOVECOT)(
  "nothing is lost or done twice, whatever is cut off",
  { timeout: sized({ short: 400_000, full: 3_600_000 }) },
  async () => {
    const { seen, counts, faults } = await undergo({ seed: SEED, ...SIZE });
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
    expect(judged.counts["Actions that arrived"], replay).toBeGreaterThan(0);
    const unmet = faults.filter(({ fired }) => fired === 0);
    expect(unmet, `Faults that Reeve never met, with ${replay}`).toEqual([]);
    // A handful of kills cannot be sure to hit everything.
    const unhit = FULL ? PLACES.filter((place) => !counts.has(`Kills with ${place}`)) : [];
    expect(unhit, `Work that no kill cut off, with ${replay}`).toEqual([]);
  },
);
