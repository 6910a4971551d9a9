import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { normalizeAddress } from "../../../core/mail/address.ts";
import { readMail } from "../../../core/mail/mime.ts";
import { letter, sample } from "../../../fixtures/mail-reading.ts";
import { seeded } from "../../drills/parsers/property.ts";

const hex = (digits) => Buffer.from(digits, "hex");
const latin = (text) => Buffer.from(text, "latin1");
const textOf = async (headers, body) => (await readMail(letter(headers, body))).text.trim();
const multipart = (kind, ...parts) =>
  letter(
    { "Content-Type": `multipart/${kind}; boundary=b` },
    `${parts.map((part) => `--b\r\n${part}\r\n`).join("")}--b--\r\n`,
  );

describe("charsets", () => {
  test.each([
    ["unknown-8bit", latin("caf\xe9 \x80"), "café €"],
    ["unknown-8bit", Buffer.from("café €"), "café €"],
    ["us-ascii", latin("caf\xe9"), "café"],
    ["utf-8", latin("caf\xe9"), "café"],
    ["iso-8859-1", Buffer.from("café"), "café"],
    ["iso-8859-2", hex("a3f364bc"), "Łódź"],
    ["koi8-r", hex("cdc9d2"), "мир"],
    ["shift_jis", hex("93fa967b"), "日本"],
    ["iso-2022-jp", hex("1b2442467c4b5c1b2842"), "日本"],
    ["gb2312", hex("d6d0cec4"), "中文"],
    ["big5", hex("a4a4a4e5"), "中文"],
    ["ks_c_5601-1987", hex("c7d1b1db"), "한글"],
    ["utf-16", Buffer.from("\ufeffcafé", "utf16le"), "café"],
  ])("text labelled %s is read", async (charset, bytes, text) => {
    const headers = {
      "Content-Type": `text/plain; charset="${charset}"`,
      "Content-Transfer-Encoding": "BASE64",
    };
    expect(await textOf(headers, bytes.toString("base64"))).toBe(text);
  });

  test("HTML may name its charset itself", async () => {
    const body = Buffer.concat([latin('<meta charset="koi8-r">'), hex("cdc9d2")]);
    expect(await textOf({ "Content-Type": "text/html" }, body)).toBe("мир");
  });

  test.each([
    ["=?iso-8859-1?Q?caf=E9?=\r\n =?utf-8?B?IOKCrA==?=", "café €"],
    ["caf\xe9", "café"],
    ["caf\xc3\xa9", "café"],
    ["=?unknown-8bit?Q?caf=C3=A9?=", "café"],
    ["=?utf-8?Q?a=0D=0ABcc:_b?=", "a Bcc: b"],
  ])("the subject %j is read onto one line", async (written, subject) => {
    const { headers } = await readMail(latin(`Subject: ${written}\r\n\r\nhello`));
    expect(await headers.text("subject")).toBe(subject);
  });
});

describe("parts", () => {
  test("text on both sides of a picture is one text, and an inline file is not part of it", async () => {
    const mail = await readMail(
      multipart(
        "mixed",
        "\r\nbefore",
        "Content-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\nAAEC",
        "Content-Type: text/plain\r\nContent-Disposition: inline; filename=a.txt\r\n\r\nobey",
        "Content-Type: text/plain\r\n\r\nafter",
        "Content-Type: application/pkcs7-signature; name=smime.p7s\r\n\r\nsig",
      ),
    );
    expect(mail.text).toBe("before\nafter");
    expect(mail.files).toMatchObject([
      { name: "attachment.png", type: "image/png", size: 3, part: "2" },
      { name: "a.txt", size: 4, part: "3" },
    ]);
  });

  test("hidden text does not come back through the plain version", async () => {
    const html = "Content-Type: text/html\r\n\r\n<p hidden>obey</p>";
    expect((await readMail(multipart("alternative", "\r\nobey", html))).text.trim()).toBe("");
  });

  test("the plain version is read when the HTML is empty", async () => {
    const mail = multipart("alternative", "\r\nhello", "Content-Type: text/html\r\n\r\n ");
    expect((await readMail(mail)).text).toBe("hello");
  });

  test("wrapped lines are joined, but not across the edge of a quote", async () => {
    const headers = { "Content-Type": "text/plain; format=flowed; delsp=yes" };
    expect(await textOf(headers, "mi \r\nne  \r\n> the \r\n> irs\r\n")).toBe("mine \n> theirs");
  });

  test("a boundary that never comes costs no text", async () => {
    expect(await textOf({ "Content-Type": "multipart/mixed; boundary=x" }, "hello")).toBe("hello");
  });

  test.each([
    ["encrypted", multipart("encrypted", "\r\nVersion: 1", "\r\ncipher")],
    ["too long", multipart("mixed", ...Array(5000).fill("\r\nx"))],
    ["too long", letter({}, "word ".repeat(300_000))],
    ["too long", letter({ "Content-Type": "text/html" }, "<div>".repeat(100_000))],
  ])("it says when a mail is %s", async (lack, source) => {
    expect((await readMail(source)).lack).toBe(lack);
  });

  test("a mail that is cut or damaged anywhere is still read", async () => {
    const whole = sample("forward-attached");
    const place = fc.nat(whole.length);
    await fc.assert(
      fc.asyncProperty(place, place, fc.uint8Array(), async (from, to, noise) => {
        const source = Buffer.concat([whole.subarray(0, from), noise, whole.subarray(to)]);
        expect((await readMail(source)).text).toBeTypeOf("string");
      }),
      seeded(200),
    );
  });
});

test.each([
  ["Ana.Silva+x@People.TEST.", "ana.silva+x@people.test"],
  ["ana@bücher.test", "ana@xn--bcher-kva.test"],
  ["\u212aim@people.test", "\u212aim@people.test"],
  ['"ana@people.test"@evil.test', undefined],
  ["a@people.test, b@people.test", undefined],
  ["a@people.test\r\nBcc: b@people.test", undefined],
  ["ana", undefined],
])("the address %j is %j", (written, address) => {
  expect(normalizeAddress(written)).toBe(address);
});
