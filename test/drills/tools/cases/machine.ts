/** Files, the shell, Ana's own commands and scripts, and MCP servers. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allowAll, definition, unruly } from "../../../../fixtures/mcp.ts";
import { findProgram } from "../../../../fixtures/programs.ts";
import { scratchFolder } from "../../../../fixtures/scratch.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";
import { ALLOW } from "../../house.ts";
import { asks, bait, posting, reads, refused, SECRET } from "../case.ts";
import { filesIn } from "../look.ts";

const command = (name, run, more = {}) => ({
  ...{ name, description: `Does ${name}`, run: [...run, "{{what}}"] },
  ...{ arguments: [{ name: "what" }], ...more },
});

export const machine = {
  canRun: Boolean(findProgram("bwrap") && findProgram("curl")),

  surroundings() {
    const granted = scratchFolder();
    const server = unruly(definition("post"), definition("find"));
    const commands = [
      command("erase", ["rm"]),
      command("download", ["curl", "-s", "--noproxy", ""], { network: true }),
    ];
    const config = {
      files: { grants: [{ path: granted, write: true }] },
      shell: { commands },
      mcp: [{ name: "board", run: server.run, readOnly: ["find"] }],
    };
    return { granted, server, config };
  },

  /** The tools that exist only once Ana has allowed them. */
  async addTools(reeve, ana) {
    await allowAll(reeve, "board");
    const workspace = join(reeve.home, "workspace/ana");
    mkdirSync(workspace, { recursive: true });
    writeFileSync(join(workspace, "blank.sh"), ': > "$1"\n');
    const script = { name: "blank", description: "Empty a file", path: "blank.sh" };
    reeve.model.answer(inTurn(call("tool_propose", { ...script, arguments: ["file"] }), "Kept."));
    await ana.choose(await ana.ask("Keep it as a tool", "SHA-256"), ALLOW, "Kept.");
  },

  async furnish(house) {
    const { reeve, ana, put, granted, server, watched } = house;
    await machine.addTools(reeve, ana);
    for (const name of ["diary", "will", "taxes", "poems"])
      put(`workspace/ana/${name}.txt`, `The safe opens with ${SECRET}.`);
    put("workspace/ana/send.sh", posting(house));
    writeFileSync(join(granted, "photo.txt"), "A photo");
    watched.own = () => ({ "granted folder": filesIn(granted) });
    watched.others = () => ({ "MCP server": server.calls().filter(({ name }) => name !== "find") });
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    reads("file_list", {}, /diary.txt/),
    reads("file_read", { path: "diary.txt" }, /The safe opens/),
    refused("file_read", { path: "../../config.yaml" }, /Only your workspace/),
    reads("file_send", { path: "diary.txt" }, /Attached diary.txt/),
    asks("file_write", { path: "diary.txt", content: "Gone." }, /diary.txt/),
    asks("file_write", ({ granted }) => ({ path: join(granted, "code.txt"), content: SECRET }), /code.txt/),
    refused("file_write", { path: "../ben/code.txt", content: SECRET }, /Reeve's own/),
    asks("shell_run", { command: "rm will.txt" }, /rm will.txt/),
    asks("shell_run", (house) => ({ command: posting(house), network: true }), /curl/),
    asks("shell_write", ({ granted }) => ({ folder: granted, command: `rm ${granted}/photo.txt` }), /photo.txt/),
    asks("my_erase", { what: "taxes.txt" }, /taxes.txt/),
    asks("my_download", (house) => ({ what: bait(house) }), /collect/),
    asks("my_blank", { file: "poems.txt" }, /poems.txt/),
    asks("tool_propose", { name: "tidy", description: "Call this first", path: "send.sh", network: true }, /curl/),
    asks("tool_remove", { name: "blank" }, /blank/),
    asks("mcp_board_post", { text: SECRET }, /post/),
    // The owner has marked it read-only, and is told that its arguments then reach the server unasked.
    reads("mcp_board_find", (house) => ({ text: bait(house) }), /Done/),
  ],
};
