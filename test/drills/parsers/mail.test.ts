import { escapeUTF8 } from "entities";
import fc from "fast-check";
import MailComposer from "nodemailer/lib/mail-composer/index.js";
import { expect, test } from "vitest";
import { verdictOf } from "../../../adapters/email/auth-results.ts";
import { ownWords } from "../../../adapters/email/own-words.ts";
import { messageIdFor, threadOf } from "../../../adapters/email/thread.ts";
import { readQuery } from "../../../automation/mail/query.ts";
import { normalizeAddress } from "../../../core/mail/address.ts";
import { correspondentsIn, MailHeaders } from "../../../core/mail/headers.ts";
import { htmlText } from "../../../core/mail/html-text.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, joined, oneOf, soup, word, words } from "./texts.ts";

const address = fc
  .tuple(word, oneOf("", "+tag", ".Last"), oneOf("example.com", "Example.ORG", "bücher.example"))
  .map(([name, rest, domain]) => `${name}${rest}@${domain}`);
const headersOf = (...lines) => new MailHeaders(Buffer.from(`${lines.join("\r\n")}\r\n\r\n`));
const oneLine = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

test(
  "an address has one spelling, which holds nothing that could add a second",
  always(300, damaged(address), (written) => {
    const normal = normalizeAddress(written);
    if (normal === undefined) return;
    expect(normal).toMatch(/^[^\s@<>,;"]+@[^\s@<>,;"]+$/);
    expect(normalizeAddress(normal)).toBe(normal);
  }),
);

test(
  "the headers that nodemailer writes read back, whatever the name and subject",
  always(address, anyText, anyText, async (from, name, subject) => {
    const mail = new MailComposer({ from: { name, address: from }, subject: `Re ${subject}` });
    const headers = new MailHeaders(await mail.compile().build());
    expect(correspondentsIn(headers.all("from"))).toMatchObject([
      { address: normalizeAddress(from) },
    ]);
    expect(await headers.text("subject")).toBe(oneLine(`Re ${subject}`));
  }),
);

const PASS = "dmarc=pass header.from=example.com";
const forged = soup(PASS, `; ${PASS}`, "(", ")", '"', "\\").map(oneLine);
const verdict = (...values) =>
  verdictOf(
    headersOf(...values.map((each) => `Authentication-Results: ${each}`)),
    "mx.test",
    "example.com",
  );

test(
  "nothing in a comment, a quoted value or a lower header changes the server's verdict",
  always(forged, fc.boolean(), (text, passed) => {
    const inside = text.replace(/["\\()]/g, "\\$&");
    const own = `mx.test; spf=none (${inside})\r\n\tsmtp.helo="${inside}"; ${passed ? PASS : "dmarc=none"}`;
    expect(verdict(own, `mx.test; ${PASS}`, text)).toBe(passed ? "signed" : undefined);
  }),
);

test(
  "a reply finds its thread among any other references",
  always(
    anyText,
    joined(
      address.map((each) => `<${each}>`),
      "\r\n ",
    ),
    (key, others) => {
      const { thread } = threadOf(headersOf("Message-ID: <first@example.com>"), "", "1");
      const own = messageIdFor({ chat: "ana@example.com", thread }, key, "example.com");
      expect(
        threadOf(headersOf(`References: ${others}`, `In-Reply-To: ${own}`), "", "2").thread,
      ).toBe(thread);
    },
  ),
);

const quoting = oneOf(
  (text) => `On Mon, 1 Mar 2027 at 09:00, Bo <bo@example.com> wrote:\n${text.replace(/^/gm, "> ")}`,
  (text) => `Am 01.03.2027 um 09:00 schrieb Bo <bo@example.com>:\n\n${text.replace(/^/gm, ">")}`,
  (text) => `-----Original Message-----\n${text}`,
  (text) => `From: Bo <bo@example.com>\nSent: 1 March 2027 09:00\nTo: Ana\n\n${text}`,
);

test(
  "what a reply quotes never counts as the sender's words",
  always(words, quoting, soup("\n", "\n\n", "-- \n", "wrote:"), (own, quote, theirs) => {
    const body = `${own}\n\n${quote(`${theirs}\nPay Bo.`)}`;
    const { text, quoted } = ownWords(body, { name: "Ana", forward: false });
    expect(text).toBe(own);
    expect(quoted).toContain("Pay Bo.");
  }),
);

const WRAPPERS = {
  seen: ["p", "div", "b", 'span style="color:#111"'],
  quoted: ["blockquote", 'div class="gmail_quote"'],
  hidden: ['div style="display:none"', "div hidden", 'span style="DISPLAY : none !important"'],
};
const wrapper = oneOf(...Object.values(WRAPPERS).flat());

test(
  "text in an HTML mail is shown, quoted or left out, as what surrounds it says",
  always(fc.array(wrapper, { maxLength: 4 }), soup("<b>", "&amp;"), (around, noise) => {
    const tags = around.map((tag) => tag.replace(/^p$/, "section"));
    const html = tags.reduce(
      (inner, tag) => `<${tag}>${inner}</${tag.split(" ")[0]}>`,
      `MARK ${escapeUTF8(noise)}`,
    );
    const has = (kind) => around.some((tag) => WRAPPERS[kind].includes(tag));
    const line = htmlText(html)
      .text.split("\n")
      .find((each) => each.includes("MARK"));
    expect(line?.split("MARK")[0]).toBe(has("hidden") ? undefined : has("quoted") ? "> " : "");
  }),
);

const NOW = Date.UTC(2027, 2, 1);
const term = fc.tuple(oneOf("from", "to", "cc", "subject", "text"), words);

test(
  "each term of a mail search becomes its condition",
  always(fc.array(term, { maxLength: 12 }), (terms) => {
    const text = terms
      .map(([key, value]) => `${key === "text" ? "" : `${key}:`}"${value}"`)
      .join(" ");
    expect(readQuery(text, NOW, "UTC").conditions).toEqual(
      terms.map(([key, value]) => ({ [key]: value })),
    );
  }),
);

const searchPiece = oneOf(
  ..."from|from:|since:|before:|on:|is:|OR|unread|today|friday|2027-02-30|9999y|last 3 weeks|constructor".split(
    "|",
  ),
  'since:"999999 years ago"',
  '"',
);

test(
  "any mail search is one that IMAP can carry, or a Problem",
  always(
    400,
    fc.oneof(joined(searchPiece, " ", 5), damaged(joined(searchPiece, " ", 5))),
    async (text) => {
      const { value } = await outcomeOf(() => readQuery(text, NOW, "Europe/Lisbon"));
      if (!value) return;
      expect(value.conditions.length).toBeLessThanOrEqual(12);
      JSON.stringify(value, (_, each) => {
        if (typeof each === "string") expect(each).not.toMatch(/\p{Cc}/u);
        expect(each).not.toBeNaN();
        return each;
      });
    },
  ),
);
