/** Inputs that are nearly right, which reach further into a parser than noise does. */
import fc from "fast-check";

/** What tends to be mistaken for something else: names that every object has, and odd characters. */
const AWKWARD = [
  ...["constructor", "__proto__", "toString", "$&", "$1", "-1", "1e999", "99999999999999999999"],
  ..."\0\t\n\r \u00a0\u200b\u202e\ufeffé日İß😀\\\"'`<>[]{}()*_~|&#%:;,./=@-",
];

export const oneOf = (...values) => fc.constantFrom(...values);

export const joined = (piece, separator = "", maxLength = 12) =>
  fc.array(piece, { maxLength, size: "max" }).map((pieces) => pieces.join(separator));

export const word = fc.stringMatching(/^[bdgkpvz][aeiou][bgkpvz]{2}[a-z]{0,3}q$/);

export const words = fc.array(word, { minLength: 1, maxLength: 5 }).map((all) => all.join(" "));

/** A grammar's own pieces in any order, among awkward ones. */
export const soup = (...pieces) =>
  joined(fc.oneof(oneOf(...AWKWARD), word, oneOf(" ", ...pieces), oneOf(" ", ...pieces)));

export const anyText = fc.oneof(soup(), fc.string({ unit: "grapheme" }));

const edits = (piece) =>
  fc.array(fc.tuple(fc.noBias(fc.nat()), oneOf(0, 0, 1, 1, 4, 20, 1e6), piece), { maxLength: 3 });

/** With up to three stretches dropped, replaced or added. */
export const damaged = (texts) =>
  fc.tuple(texts, edits(fc.oneof(oneOf(""), oneOf(...AWKWARD)))).map(([text, changes]) => {
    const characters = [...text];
    for (const [at, length, piece] of changes)
      characters.splice(at % (characters.length + 1), length, piece);
    return characters.join("");
  });

/** With up to four bytes overwritten, and sometimes cut short. */
export const damagedBytes = (files) =>
  fc
    .tuple(
      files,
      fc.array(fc.noBias(fc.tuple(fc.nat(), fc.nat(255))), { maxLength: 4 }),
      fc.option(fc.nat(), { freq: 2 }),
    )
    .map(([file, changes, cut]) => {
      const bytes = Buffer.from(file);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return cut === null ? bytes : bytes.subarray(0, cut % bytes.length);
    });

/** Valid data with one value, at any depth, swapped for any other. */
export const misshapen = (values) =>
  fc
    .tuple(
      values,
      fc.noBias(fc.nat()),
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), anyText, oneOf({ toString: 1 })),
    )
    .map(([value, at, other]) => {
      let places = 0;
      JSON.stringify(value, (_, each) => ++places && each);
      let left = at % places;
      return JSON.parse(JSON.stringify(value, (_, each) => (left-- === 0 ? other : each)));
    });

/** Text or bytes in the pieces in which a stream might bring them. */
export function chunksOf(whole, lengths) {
  const chunks = [];
  for (let at = 0; at < whole.length; at += chunks.at(-1).length)
    chunks.push(whole.slice(at, at + lengths[chunks.length % lengths.length]));
  return chunks;
}

export const chunkLengths = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
