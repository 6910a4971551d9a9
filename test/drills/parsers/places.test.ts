/** Hosts, paths and controls. The network's rules are pure functions, so nothing is reached. */
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { BlockList } from "node:net";
import { join, posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { belongs } from "../../../admin/backup/contents.ts";
import { outline } from "../../../automation/browser/outline.ts";
import { siteNamed } from "../../../automation/browser/sites.ts";
import { readTarget, writeTarget } from "../../../automation/desktop/steps.ts";
import { allowList, isDenied, refusalOf } from "../../../automation/net/addresses.ts";
import { hostWithPort } from "../../../core/config-values.ts";
import { safeName } from "../../../core/file-kinds.ts";
import { findLinks, normalizeUrl } from "../../../core/links.ts";
import { realPath } from "../../../core/real-path.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { always } from "./property.ts";
import { anyText, damaged, joined, oneOf, soup, word, words } from "./texts.ts";

const PRIVATE = [
  ["0.0.0.0", 8],
  ["10.0.0.0", 8],
  ["100.64.0.0", 10],
  ["127.0.0.0", 8],
  ["169.254.0.0", 16],
  ["172.16.0.0", 12],
  ["192.168.0.0", 16],
];
const byte = fc.nat(255);

test(
  "a private address is refused however it is spelt",
  always(
    400,
    fc.tuple(
      oneOf(0, 10, 100, 127, 169, 172, 192),
      fc.oneof(byte, oneOf(16, 64, 168, 254)),
      byte,
      byte,
    ),
    (bytes) => {
      const ranges = new BlockList();
      for (const [start, bits] of PRIVATE) ranges.addSubnet(start, bits);
      const dotted = bytes.join(".");
      const number = Buffer.from(bytes).readUInt32BE();
      const isRefused = (host) => Boolean(refusalOf(new URL(`http://${host}/`), () => false));
      if (ranges.check(dotted)) expect(isRefused(dotted)).toBe(true);
      for (const host of [
        number,
        `0x${number.toString(16)}`,
        `0${number.toString(8)}`,
        `${dotted}.`,
      ])
        expect(isRefused(host)).toBe(isRefused(dotted));
      for (const prefix of ["::ffff:", "::", "64:ff9b::"])
        expect(isRefused(`[${prefix}${dotted}]`)).toBe(true);
    },
  ),
);

const host = word.map((name) => `${name}.example.com`);

test(
  "a rule for a host covers that host, and no name that only looks like it",
  always(host, word, (name, other) => {
    const at = (written) => new URL(`http://${written}/`);
    const isAllowed = allowList([name.toUpperCase()]);
    expect([isAllowed(at(`${name}.:81`)), isDenied(at(`${other}.${name}.`), [], [name])]).toEqual([
      true,
      true,
    ]);
    for (const alike of [
      other + name,
      `${name}.${other}`,
      `${name}@${other}`,
      `${other}/${name}`,
    ]) {
      expect([isAllowed(at(alike)), isDenied(at(alike), [], [name])]).toEqual([false, false]);
      expect(siteNamed(`https://${alike}`).target).not.toBe(siteNamed(name).target);
    }
  }),
);

test(
  "a host that the config accepts is one that the guard understands",
  always(
    400,
    damaged(oneOf("nas.local", "10.0.0.2:8080", "[::1]:80", "fd00::1", "fe80::1%eth0")),
    (written) => {
      const { data } = hostWithPort.safeParse(written);
      if (data) expect(allowList([data])(new URL("http://elsewhere.example/"))).toBe(false);
    },
  ),
);

test(
  "an address is found whole among words, and has one spelling",
  always(
    fc.webUrl({ withQueryParameters: true }),
    words,
    oneOf(["", "."], ["(", ")"], ["<", ">"], ["“", "”"]),
    (given, text, [open, close]) => {
      const url = `${given.replace(/[()[\]]/g, "")}${new URL(given).pathname === "/" ? "/" : ""}a`;
      expect(findLinks(`${text} ${open}${url}${close} ${text}`)).toMatchObject([{ url }]);
      expect(normalizeUrl(normalizeUrl(url))).toBe(new URL(url).href);
    },
  ),
);

test("a path resolves as the system resolves it, through links and dots", () => {
  const root = join(scratchFolder(), "1/2/3/4/5/6");
  mkdirSync(join(root, "a/b"), { recursive: true });
  for (const [name, target] of Object.entries({
    down: "a/b",
    "a/up": "..",
    "a/b/top": root,
    loop: "loop",
  }))
    symlinkSync(target, join(root, name));
  const names = oneOf("a", "b", "down", "up", "top", "loop", "..", ".", "");
  return always(500, joined(names, "/", 5), (written) => {
    const found = realPath(`${root}/${written}`);
    let real: string;
    try {
      real = realpathSync.native(`${root}/${written}`);
    } catch (error) {
      if (error.code === "ELOOP") expect(found.resolved).toBe(false);
      return;
    }
    expect(found).toEqual({ path: real, resolved: true });
  })();
});

test(
  "a file's name from anyone is one plain name that fits a disk",
  always(300, joined(anyText, "", 6), (given) => {
    const name = safeName(given);
    expect(name).toMatch(/^[\p{L}\p{N}\p{M}][\p{L}\p{N}\p{M}._-]*$/u);
    expect(Buffer.byteLength(name)).toBeLessThan(256);
  }),
);

test(
  "no entry that a backup may hold lies outside its folders",
  always(
    300,
    oneOf("notes", "skills", "", ".."),
    soup("/", "/..", "\\..", "/../"),
    (first, rest) => {
      const path = first + rest;
      if (belongs(path))
        expect(posix.resolve("/home", path.replaceAll("\\", "/"))).toMatch(
          /^\/home\/(notes|skills)(\/|$)/,
        );
    },
  ),
);

test(
  "a control on the desktop reads back as it is shown",
  always(oneOf(undefined, "button"), anyText, oneOf(undefined, 2), (role, name, nth) => {
    expect(readTarget(writeTarget({ role, name, nth }))).toEqual({ role, name, nth });
  }),
);

const longText = fc
  .array(
    fc.oneof(
      words,
      fc.nat(1500).map((length) => "x".repeat(length)),
      oneOf("\n"),
    ),
  )
  .map((all) => all.join(" "));

test(
  "a page's outline keeps all of its text, in short lines",
  always(longText, (text) => {
    const lines = outline([{ role: "paragraph", children: [text] }]).map((line) => line.text);
    expect(lines.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    expect(lines.filter((line) => line.length > 601)).toEqual([]);
  }),
);
