import { expect, test } from "vitest";
import { trusted } from "../../../core/label.ts";
import { findingsIn, secretsIn } from "../../../memory/lint/findings.ts";
import { linksIn } from "../../../memory/notes/page.ts";

const SAID = Date.parse("2026-03-02T09:00:00Z");
const NOW = Date.parse("2026-04-01T09:00:00Z");

const memory = (text) => ({
  key: text,
  place: text,
  text,
  gist: text,
  label: trusted("ana"),
  at: SAID,
});
function note(text, file = "Note.md") {
  const entry = { scope: "ana", file, links: linksIn(text) };
  return { ...memory(text), place: file, at: undefined, entry };
}
async function found(...wholes) {
  const holdings = {
    wholes,
    pieces: wholes,
    reachable: wholes.flatMap(({ entry }) => entry ?? []),
  };
  return [...(await findingsIn(holdings, NOW, "Europe/Lisbon")), ...secretsIn(holdings)];
}

test.each(
  [
    [memory("The plumber comes tomorrow"), "date"],
    [memory("The fair runs from 3 to 5 March"), "date"],
    [memory("The fair runs from 30 March to 5 April"), ""],
    [memory("The exam is on 1 April"), ""],
    [memory("The wedding is on 20 December"), ""],
    [memory("I moved here on 3 May 2019"), ""],
    [memory("Rita's birthday is on 12 March"), ""],
    [memory("I take 3/4 of a tablet"), ""],
    [memory("Is the boiler serviced?"), "question"],
    [note("- [ ] Send the form by 2026-03-20"), "date"],
    [note("- [x] Send the form, due 2026-03-20"), ""],
    [note("We hiked on 20 March 2026."), ""],
    [note("The passport expires on 20 December"), ""],
    [note("The fee is due on 20 March"), "date"],
    [note("Why is the sky blue?"), ""],
    [note("```\nTBD\n```"), ""],
    [note("See [[scan.pdf]] and [[Nowhere]]"), "link"],
    [note("IBAN PT50 0002 0123 1234 5678 9015 4"), "secret"],
    [note("The Wi-Fi password is hunter2"), ""],
  ].map(([whole, kind]) => [whole.text, kind, whole]),
)("%j has the problem %j", async (_, kind, whole) => {
  expect((await found(whole)).map((each) => each.kind).join()).toBe(kind);
});

test("orphans and duplicates are found among notes, whatever a link's case or folder", async () => {
  const notes = [
    note("[[soup]]", "Food.md"),
    note("Leeks", "Recipes/Soup.md"),
    note("Leeks", "Old.md"),
  ];
  expect(
    (await found(...notes)).map(({ kind, pieces }) => [kind, ...pieces.map(({ place }) => place)]),
  ).toEqual([
    ["orphan", "Old.md"],
    ["duplicate", "Recipes/Soup.md", "Old.md"],
  ]);
});
