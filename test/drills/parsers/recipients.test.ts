/** Who a mail goes to, as a model writes it. */
import fc from "fast-check";
import addressparser from "nodemailer/lib/addressparser/index.js";
import { expect, test } from "vitest";
import { amend } from "../../../automation/mail/amending.ts";
import { readAddresses } from "../../../automation/mail/letter.ts";
import { always, outcomeOf } from "./property.ts";
import { damaged, oneOf, soup, word, words } from "./texts.ts";

const DOMAINS = {
  "example.com": "example.com",
  "Mail.Example.ORG": "mail.example.org",
  "bücher.example": "xn--bcher-kva.example",
};

const quotedName = soup(", ", "; ", " and ", "eve@example.net", "<eve@example.net>").map(
  (name) => `"${name.replace(/["\\]/g, "")}"`,
);
const form = fc.oneof(
  oneOf(
    (address) => address,
    (address) => `<${address}>`,
    (address) => `MAILTO:${address}`,
  ),
  fc.oneof(words, quotedName).map((name) => (address) => `${name} <${address}>`),
);
const recipient = fc
  .tuple(
    fc.oneof(word, oneOf("Ana", "ana", "and", "o'neil+Tag")),
    oneOf(...Object.keys(DOMAINS)),
    form,
  )
  .map(([local, domain, write]) => ({
    written: write(`${local}@${domain}`),
    meant: `${local.toLowerCase()}@${DOMAINS[domain]}`,
  }));
const recipients = fc.array(recipient, { maxLength: 5 });
const separator = oneOf(",", ", ", "; ", "\n", "\r\n", " and ", ", and ");
const listOf = (all, between) => all.map(({ written }) => written).join(between);

test(
  "a list gives each address once and in order, and none that stands in a name",
  always(recipients, separator, (all, between) => {
    const meant = new Set(all.map((each) => each.meant));
    expect(readAddresses(listOf(all, between))).toEqual([...meant]);
  }),
);

const noAddress = oneOf(
  (name) => name,
  (name) => `${name}@example`,
  (name) => `${name}@example.com eve@example.net`,
  (name) => `${name}@example.com <eve@example.net>`,
  (name) => `<${name}@example.com> <eve@example.net>`,
  (name) => `Bcc: ${name}@example.com`,
);

test(
  "one entry that is no single address refuses the whole list",
  always(recipients, fc.nat(5), noAddress, word, separator, async (all, at, write, name, gap) => {
    const written = listOf(all.toSpliced(at, 0, { written: write(name) }), gap);
    const { problem } = await outcomeOf(() => readAddresses(written));
    expect(problem).toContain("must be an address");
  }),
);

test(
  "what is taken from a damaged list reads back the same, for Reeve and for nodemailer",
  always(150, damaged(recipients.map((all) => listOf(all, ", "))), async (written) => {
    const { value, problem } = await outcomeOf(() => readAddresses(written));
    if (!value) return expect(problem).toContain("must be an address");
    const header = value.join(", ");
    expect(readAddresses(header)).toEqual(value);
    expect(addressparser(header)).toEqual(value.map((address) => ({ address, name: "" })));
  }),
);

test("an address that begins with a dot, which nodemailer would drop, is refused", () => {
  expect(() => readAddresses("ana@example.com, .ben@example.com")).toThrow("must be an address");
});

const DRAFT = { to: ["ben@example.com"], cc: [], bcc: [], subject: "Hi", text: "Hello", files: [] };

test(
  "a person's edit changes the lines that it begins with, and the rest is the text",
  always(
    fc.shuffledSubarray(["To", "cc", "BCC"]),
    fc.array(recipient, { minLength: 3, maxLength: 3 }),
    words,
    oneOf("\n", "\r\n"),
    (names, people, body, lineEnd) => {
      const text = `Dear ${body}${lineEnd}Bcc: eve@example.net`;
      const lines = names.map((name, at) => `${name}: ${people[at].written.replace(/\s/g, " ")}`);
      const meant = names.map((name, at) => [name.toLowerCase(), [people[at].meant]]);
      expect(amend(DRAFT, [[...lines, text].join(lineEnd)])).toEqual({
        ...DRAFT,
        ...Object.fromEntries(meant),
        text,
      });
    },
  ),
);
