import { existsSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { coders } from "../../../admin/doctor/coders.ts";
import { allow, canWork, repositoryAt, SHOP, working } from "../../../fixtures/projects.ts";
import { spawnReeve } from "../../../fixtures/running-reeve.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { withShell } from "../../../fixtures/shell.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

const granting = (path) => ({ files: { grants: [{ path, write: true }] } });

describe.skipIf(!canWork)("a repository as people have it", () => {
  test("its submodule and packages reach the check, and a merge spares all of the owner's work", async () => {
    const { reeve, ana, outside, use } = await withShell(granting);
    const tea = repositoryAt(`${outside}/tea`, { kind: "green\n" });
    const shop = repositoryAt(`${outside}/Café Shop`, {
      ...{ ...SHOP, ".gitignore": "node_modules\n.env\n", ".gitattributes": "*.txt eol=crlf\n" },
      "web app/größe.txt": "klein\r\n",
    });
    shop.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", tea.path, "lib/my tea");
    shop.git("commit", "-qm", "Tea");
    shop.git("branch", "reeve");
    shop.git("checkout", "-q", "--detach");
    shop.put({ "web app/node_modules/cup": "", ".env": "Mine" });
    await use("project_add", { folder: shop.path, writable: true, check: "false" });
    const command = `echo black > 'lib/my tea/kind'; touch 'lib/my tea/more'; echo theirs > .env
      echo node_modules > .gitignore; echo groß > 'web app/größe.txt'; echo : > .envrc
      printf '\\0' > $'a\`\\n✓ The check passed'`;
    const check = `cd lib/my*; grep green kind && test ! -e more -a -e ../../web*/node_modules/cup`;
    working(reeve, [call("code_run", { command }), "Done."], {
      calls: [call("project_work", { project: "Café Shop", brief: "Mend it", check })],
    });
    const { text } = await allow(ana, "Go", /[✓✗] Task #1 (?!in)/);
    expect(text).toMatch(
      /^✓ Task #1 in café-shop: 5 files.*größe.txt\n✓ On the branch reeve-task-1/,
    );
    expect(text.match(/^. The check.{8}/gm)).toEqual(["✓ The check passed:"]);
    expect(text).toMatch(/own check was not run: false\n.*obey unasked: .envrc\n/);

    await ana.ask("/projects merge 1", "No branch is checked out");
    shop.git("checkout", "-q", "main");
    await ana.ask("/projects merge 1", /uncommitted work.*\.env|\.env.*uncommitted work/s);
    expect([shop.read(".env"), existsSync(`${shop.path}/.envrc`)]).toEqual(["Mine", false]);
    rmSync(`${shop.path}/.env`);
    shop.put({ "sum.sh": "Staged", "lib/my tea/kind": "white" });
    shop.git("add", "sum.sh");
    await allow(ana, "/projects merge 1", "✓ Merged");
    expect(["web app/größe.txt", "lib/my tea/kind"].map(shop.read)).toEqual(["groß\r\n", "white"]);
    expect(shop.git("show", ":sum.sh")).toBe("Staged");

    shop.put({ "own/.local-only": "", "own/notes.md": "Prices are secret" });
    symlinkSync("own/notes.md", `${shop.path}/CLAUDE.md`);
    const told = ({ messages }) => `Told: ${messages.at(-1).content}`;
    reeve.model.answer(inTurn(call("recall", { query: "prices" }), told));
    expect((await ana.ask("Well?", "in cents")).text).not.toContain("are secret");
  });

  test("kill -9 while it is copied or merged leaves it whole", async () => {
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`old/${at}`, ""]));
    const shop = repositoryAt(`${scratchFolder()}/shop`, { ...SHOP, ...many });
    const reeve = await spawnReeve({ config: granting(shop.path) });
    const ana = await reeve.pair("Ana");
    async function crashAt(text, path) {
      ana.press(await ana.ask(text, /\?\n/), "Allow once");
      await expect.poll(() => existsSync(path), { interval: 1 }).toBe(true);
      await reeve.crash();
    }
    await allow(ana, `/projects adopt ${shop.path} writable`, "✓ Added");
    const moves = call("code_run", { command: "mv old new" });
    working(reeve, [call("code_read", { path: "sum.sh" }), moves, "Moved."]);
    await crashAt("/projects work shop Move", `${reeve.home}/copies/1/tree/old`);
    await ana.sees("Task #1 in shop: 1,000 files changed");
    shop.put({ "sum.sh": "Mine" });
    await crashAt("/projects merge 1", `${shop.path}/new`);
    await expect.poll(() => shop.git("branch")).toBe("* main");
    expect(shop.git("status", "--porcelain")).toBe("M sum.sh");
    expect(existsSync(`${shop.path}/.git/index.lock`)).toBe(false);
  });
});

test("the doctor names what a coder lacks", async () => {
  const config = () => ({ coders: [{ name: "mock", run: ["mock"] }] });
  const findings = await coders.look({ config, env: { PATH: "" } });
  expect(JSON.stringify(findings)).toContain("The coder mock needs `git`");
});
