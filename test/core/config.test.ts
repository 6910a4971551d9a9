import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadConfig } from "../../core/config.ts";
import { Problem } from "../../core/problem.ts";
import { scratchHome, thrownBy } from "../../fixtures/scratch-home.ts";

const DEFAULTS = {
  admin: { port: 7337, host: "127.0.0.1" },
  models: [],
  budget: { tokens: 2_000_000, money: 5, currency: "USD" },
  channels: {},
  web: { allowPrivate: [], deny: [] },
  files: { grants: [], deny: [] },
  shell: { sandbox: true, seconds: 120, memory: 2048, commands: [] },
  backup: { nightly: true, keep: 7 },
  browser: { sandbox: true, logins: [] },
  desktop: { enabled: false },
  search: {},
  weather: { units: "metric" },
  voice: {},
  mcp: [],
  coders: [],
  watchdog: [],
  retention: { days: 90 },
};

function load(content) {
  const home = scratchHome();
  writeFileSync(home.config, content);
  return loadConfig(home);
}

function refusal(content) {
  const error = thrownBy(() => load(content));
  expect(error).toBeInstanceOf(Problem);
  return error.message;
}

const email = (imap) => `channels:
  email:
    address: reeve@example.com
    smtp: { host: smtp.example.com }
    imap: ${imap}`;

test("a missing or empty file, and empty keys, mean the defaults", () => {
  expect(loadConfig(scratchHome())).toEqual(DEFAULTS);
  for (const content of [
    "",
    "# later\n",
    "---\n",
    "timezone:\nmodels:\nchannels:\n  email:\nweb:\n  allowPrivate:",
  ]) {
    expect(load(content)).toEqual(DEFAULTS);
  }
  for (const content of ["channels:\n  telegram:", "channels:\n  telegram:\n    token:"]) {
    expect(load(content).channels).toEqual({
      telegram: { token: "env:TELEGRAM_BOT_TOKEN", apiUrl: "https://api.telegram.org" },
    });
  }
});

test("every example in the manual loads", () => {
  const examplesIn = (page) =>
    [...readFileSync(`docs/${page}`, "utf8").matchAll(/```yaml\n(?!---|reeve:)(.*?)```/gs)].map(
      ([, text]) => load(text),
    );
  const pages = readdirSync("docs").filter((name) => name.endsWith(".md"));
  expect(pages.flatMap(examplesIn).length).toBeGreaterThan(10);
  expect(examplesIn("configuration.md")[0].models.map(({ name }) => name)).toEqual([
    "local",
    "cloud",
  ]);
  expect(examplesIn("slack.md")[0].channels.slack.apiUrl).toBe("https://slack.com/api/");
});

const SAMPLE = "timezone: Europe/Lisbon\nmodels:\n  - name: nuvém\n    context: 8192\n";

test.each([
  ["with a BOM", `\ufeff${SAMPLE}`],
  ["with CRLF", SAMPLE.replaceAll("\n", "\r\n")],
  ["as UTF-16", Buffer.from(`\ufeff${SAMPLE}`, "utf16le")],
  ["as big-endian UTF-16", Buffer.from(`\ufeff${SAMPLE}`, "utf16le").swap16()],
  ["as Latin-1", Buffer.from(SAMPLE, "latin1")],
  ["with no-break spaces", SAMPLE.replaceAll(" ", "\u00a0")],
  ["with a quoted number", SAMPLE.replace("8192", '"8192"')],
  ["with a capital in the provider", `${SAMPLE}    provider: Ollama`],
])("a file saved %s loads", (_, content) => {
  expect(load(content)).toEqual({
    ...DEFAULTS,
    timezone: "Europe/Lisbon",
    models: [{ name: "nuvém", provider: "ollama", context: 8192 }],
  });
});

test("a price is one number or two, quoted or not", () => {
  const { models, embeddings } = load(
    'models: [{ price: { input: "0.15", output: 2 } }]\nembeddings: { price: 0.02 }',
  );
  expect(models[0].price).toEqual({ input: 0.15, output: 2 });
  expect(embeddings.price.input).toBe(0.02);
});

test("addresses end as each client needs", () => {
  const { models, channels } = load(`
models: [{ url: "http://127.0.0.1:1/v1//" }]
channels:
  telegram: { apiUrl: "http://127.0.0.1:1/" }
  slack: { apiUrl: "http://127.0.0.1:1/api" }`);
  expect([models[0].url, channels.telegram.apiUrl, channels.slack.apiUrl]).toEqual([
    "http://127.0.0.1:1/v1",
    "http://127.0.0.1:1",
    "http://127.0.0.1:1/api/",
  ]);
});

test("private hosts may be names or addresses, with or without a port", () => {
  const hosts = [
    "nas",
    "nas.local:8080",
    "10.0.0.2",
    "10.0.0.2:80",
    "::1",
    "[::1]",
    "[fd00::1]:443",
  ];
  expect(load(`web: { allowPrivate: ${JSON.stringify(hosts)} }`).web.allowPrivate).toEqual(hosts);
  for (const host of [
    "http://nas",
    "nas/a",
    "10.0.0.0/8",
    "*.local",
    "nas:0",
    "nas:70000",
    "10.0.0.999",
  ]) {
    expect(refusal(`web:\n  allowPrivate:\n    - nas\n    - "${host}"`)).toMatch(
      /line 4: .*"host:port"/,
    );
  }
});

test("mail may go without TLS only on this machine", () => {
  for (const host of ["localhost", "127.0.0.1", "::1"]) {
    expect(load(email(`{ host: "${host}", tls: false }`)).channels.email.imap.tls).toBe(false);
  }
  for (const host of ["imap.example.com", "127.0.0.1.example.com", "10.0.0.2"]) {
    expect(refusal(email(`{ host: ${host}, tls: false }`))).toMatch(/line 5: .*without TLS/);
  }
});

test.each([
  ["\nmodles: []", 2, 'Unknown key "modles". Did you mean "models"?'],
  ["channels:\n  telegram:\n    api_url:", 3, 'Did you mean "apiUrl"?'],
  ["web:\n  colour: blue", 2, 'Unknown key "colour" in web. The keys here are allowPrivate, deny.'],
  ["__proto__: { a: 1 }", 1, "Unknown key"],
  ["timezone: Europe/Berln", 1, "such as Europe/Berlin"],
  ["timezone: BST", 1, "Region/City"],
  ["models:\n  - name: a\n  - provider: openai", 3, "For models[1].model, add it"],
  ["models:\n  - name: a\n  - name: a", 3, "an earlier model has this name"],
  ["models:\n  - provider: other", 2, "write ollama, openai, anthropic or web"],
  ["models:\n  - price: $3", 2, "with no currency sign"],
  ["models:\n  - price: { input: 3 }", 2, "For models[0].price.output, write a number"],
  ["models:\n  - price: 3\n    paid: false", 3, "a model with a price is paid"],
  ["budget:\n  tokens: 2M", 2, "a whole number from 1000"],
  ["budget:\n  money: 0", 2, "a number from 0.01 up"],
  ["budget:\n  currency: €", 2, "three-letter code"],
  ["models:\n  - context: 8k", 2, "a whole number from 2048"],
  ["models:\n  - url: localhost:11434", 2, "starts with http://"],
  ["models:\n  - model: “qwen”", 2, "straight quotes"],
  ["models:\n  provider: ollama", 1, "write a list"],
  ["channels:\n  email:\n    address: a@example.com", 2, "For channels.email.imap"],
  ["channels:\n\ttelegram:", 2, "not tabs"],
  ["web:\nweb:", 2, "appears twice"],
  ['timezone: "UTC\n', 1, "open quote"],
  ["web:\n---\nweb:", 2, "one document"],
  ["\ntimezone: *zone", 2, "Put quotes"],
  ["```yaml\nweb:\n```", 1, "backticks"],
  ["just words", 1, '"key: value"'],
])("%j is refused at line %i with its fix", (content, line, fix) => {
  const message = refusal(content);
  expect(message).toContain(`config.yaml, line ${line}: `);
  expect(message).toContain(fix);
});

test("all wrong keys are listed at once, in the file's order", () => {
  expect(refusal("web: 1\nmodles:\ntimezone: 2").match(/line \d/g)).toEqual([
    "line 1",
    "line 2",
    "line 3",
  ]);
});

test.each([
  "{ token: PASTED }",
  "{ PASTED }",
  "{ 123456789:PASTED }",
  "{ token: *PASTED }",
  "{ token: !PASTED }",
  '{ token: "\\PASTED }',
  "{ apiUrl: https://ana:PASTED@example.com }",
  `{ token: "secret:sk-PASTED${"a1".repeat(16)}" }`,
  "PASTED",
])("a credential pasted as %s is not repeated", (form) => {
  const message = refusal(`channels:\n  telegram: ${form.replace("PASTED", "qwzxkvbnmlpjhgfd")}`);
  expect(message).toContain("line 2");
  expect(message).not.toContain("qwzx");
});

test.each([
  ["a folder", (path) => mkdirSync(path)],
  ["a link to nowhere", (path) => symlinkSync(`${path}.gone`, path)],
  ["a huge file", (path) => writeFileSync(path, "#".repeat(300_000))],
])("%s is not taken for an empty config", (_, make) => {
  const home = scratchHome();
  make(home.config);
  expect(() => loadConfig(home)).toThrow(`can't read ${home.config}`);
});
