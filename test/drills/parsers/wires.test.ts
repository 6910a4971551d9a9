/** Secrets in text, the local socket, and the bodies of requests. */
import { Duplex } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readChatRequest } from "../../../admin/api/chat-request.ts";
import { MODEL_NAME, Refusal } from "../../../admin/api/wire.ts";
import { HIDDEN, maskCredentials } from "../../../core/credentials.ts";
import { Connection } from "../../../core/local-connection.ts";
import { Secrets } from "../../../core/secrets.ts";
import { scratchHome } from "../../../fixtures/scratch-home.ts";
import { always } from "./property.ts";
import { anyText, chunkLengths, chunksOf, misshapen, oneOf, words } from "./texts.ts";

const random = fc.stringMatching(/^[A-Za-z\d]{48}$/);
const prefix = oneOf("sk-", "sk-ant-", "ghp_", "xoxb-1", "AIza", "hf_", "123456789:A");

test(
  "a credential is masked wherever it stands, and JSON around it stays JSON",
  always(
    anyText,
    oneOf(" ", "\n", "=", '"', "\t"),
    prefix,
    random,
    anyText,
    (before, gap, start, rest, after) => {
      const text = `${before}${gap}${start}${rest} ${after}`;
      expect(maskCredentials(text)).toBe(`${before}${gap}${HIDDEN} ${after}`);
      expect(JSON.parse(maskCredentials(JSON.stringify(text)))).toBe(maskCredentials(text));
    },
  ),
);

test("a stored secret is masked as it stands, in JSON and in an address", () => {
  const home = scratchHome();
  return always(random, anyText, (start, rest) => {
    const [secrets, value] = [new Secrets(home, {}), start + rest];
    secrets.hide(value);
    expect(secrets.mask(`(${value})`)).toBe(`(${HIDDEN})`);
    expect(secrets.mask(JSON.stringify([value]))).toBe(`["${HIDDEN}"]`);
    expect(secrets.mask(`${new URLSearchParams({ key: value })}`)).toBe(`key=${HIDDEN}`);
  })();
});

test(
  "the local socket's messages arrive whole, in whatever pieces they travel",
  always(fc.array(fc.record({ verb: anyText })), chunkLengths, async (messages, lengths) => {
    const bytes = Buffer.from(messages.map((each) => `${JSON.stringify(each)}\n`).join(""));
    const read = [];
    for await (const each of new Connection(Duplex.from(chunksOf(bytes, lengths).values())))
      read.push(each);
    expect(read).toEqual(messages);
  }),
);

const request = words.map((text) => ({
  model: MODEL_NAME,
  response_format: { type: "json_object" },
  messages: [
    { role: "system", content: text },
    {
      role: "user",
      content: [
        { type: "text", text },
        { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
      ],
    },
  ],
}));

test(
  "a misshapen chat request is read, or refused as the client's fault",
  always(300, misshapen(request), (body) => {
    try {
      expect(readChatRequest(body).latest).not.toHaveLength(0);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      expect([400, 404]).toContain(error.status);
    }
  }),
);
