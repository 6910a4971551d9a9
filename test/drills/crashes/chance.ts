import { createHash } from "node:crypto";

/** Each `purpose` draws from a sequence of its own, so that one's timing does not shift another's. */
export function chance(seed, purpose) {
  let draws = 0;
  const next = () =>
    createHash("sha256").update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return {
    below,
    odds: (share) => next() < share,
    /** `length` items in a random order, in which each of `items` comes before any comes again. */
    deal(items, length) {
      const dealt = [];
      while (dealt.length < length) {
        const left = [...items];
        while (left.length > 0) dealt.push(...left.splice(below(left.length), 1));
      }
      return dealt.slice(0, length);
    },
  };
}
