/** Joins the MCP client's parts. The SDK loads, and a server starts, only when one is first used. */
import type { McpServer } from "../../core/config-mcp.ts";
import { digestOf } from "../../core/digest.ts";
import type { Services } from "../../core/feature.ts";
import { reveal } from "../../core/markdown.ts";
import { Pins } from "../../core/mcp/pins.ts";
import type { McpServers, ServerState } from "../../core/mcp/servers.ts";
import { Problem } from "../../core/problem.ts";
import type { Settings } from "../../core/settings.ts";
import { count, shorten } from "../../core/words.ts";
import type { Reaching } from "./connection.ts";
import { Keys } from "./keys.ts";
import { Line } from "./line.ts";
import { signIns } from "./sign-ins.ts";
import { setOf, toolsOf } from "./tools.ts";
import { Trouble } from "./trouble.ts";

const CODE_LENGTH = 32;

export function createMcp(
  { store, clock, audit, people, offer, notify }: Services,
  { settings, ...given }: Pick<Reaching, "guard" | "env" | "secrets"> & { settings: Settings },
): McpServers & { stop(): void } {
  const pins = new Pins(store);
  const keys = new Keys(given.secrets);
  const stopping = new AbortController();
  const reaching = { ...given, clock, keys, stopping: stopping.signal };
  const mask = (text: string) => given.secrets.mask(text);
  const lines = new Map<string, { line: Line; stamp: string }>();
  let configured = settings.current().mcp;

  function find(name: string): McpServer {
    const server = configured.find((each) => each.name === name);
    if (server) return server;
    throw new Problem(
      `Reeve knows no MCP server called ${shorten(name, 40)}. If you have just added it to config.yaml, apply that on the Settings page, or restart Reeve.`,
    );
  }

  function hangUp(name: string): void {
    lines.get(name)?.line.close();
    lines.delete(name);
  }

  /** Whether a tool is read-only is no reason to start its server again. */
  const stampOf = ({ readOnly, ...server }: McpServer) => settings.stamp(server);

  /** An owner who is `reviewing` sees what is new, and needs no notice of it. */
  async function check(name: string, reviewing = false) {
    const server = find(name);
    const stamp = stampOf(server);
    if (lines.get(name)?.stamp !== stamp) hangUp(name);
    const line = lines.get(name)?.line ?? new Line(server, reaching);
    lines.set(name, { line, stamp });
    const listed = await line.list();
    store.transaction(() => {
      const waiting = pins.record(name, listed);
      if (waiting) store.afterCommit(() => refresh(name));
      if (reviewing || !waiting?.length) return;
      const markdown = `The MCP server ${name} has ${count(waiting.length, "new or changed tool")}, which I won't use without your consent. Review that on the admin page under MCP, or with \`reeve mcp review ${name}\`.`;
      for (const { id } of people.owners()) notify(id, { markdown });
    });
    return { line, pins: pins.of(name) };
  }

  function refresh(name: string): void {
    const server = configured.find((each) => each.name === name);
    const parts = { check: () => check(name), mask };
    offer(setOf(name), server ? toolsOf(server, pins.of(name), parts) : []);
  }

  function stateOf(server: McpServer): ServerState {
    const { name, url, run = [], token, readOnly } = server;
    const tools = pins.of(name);
    return {
      name,
      place: url ?? run.join(" "),
      tools: tools.map((pin) => ({ ...pin, readOnly: readOnly.includes(pin.definition.name) })),
      code: digestOf(...tools.map(({ hash }) => hash)).slice(0, CODE_LENGTH),
      signedIn: url && !token ? keys.get(server) !== undefined : undefined,
    };
  }

  function consent(actor: string, name: string, named: readonly string[], allows: boolean): number {
    const all = pins.of(find(name).name);
    const unknown = named.find((each) => !all.some(({ definition }) => definition.name === each));
    if (unknown !== undefined) throw new Problem(`${name} has no tool ${shorten(unknown, 80)}.`);
    const chosen = all
      .filter(({ definition }) => named.length === 0 || named.includes(definition.name))
      .filter(({ state }) => state !== (allows ? "allowed" : "new"));
    store.transaction(() => {
      if (!allows && named.length === 0) pins.withdraw(name);
      for (const { definition, hash: digest } of chosen) {
        pins[allows ? "allow" : "withdraw"](name, definition.name);
        const target = `${name}/${shorten(definition.name, 80)}`;
        const action = `${allows ? "allow" : "withdraw"} MCP tool`;
        audit.record({ actor, action, target, outcome: "done", digest });
      }
    });
    refresh(name);
    return chosen.length;
  }

  for (const { name } of configured) refresh(name);
  settings.follow(["mcp"], () => {
    const before = configured;
    configured = settings.current().mcp;
    pins.keepOnly(configured.map(({ name }) => name));
    for (const name of new Set([...before, ...configured].map((each) => each.name))) {
      const server = configured.find((each) => each.name === name);
      if (!server) keys.forget(name);
      if (!server || lines.get(name)?.stamp !== stampOf(server)) hangUp(name);
      refresh(name);
    }
  });

  return {
    list: () => configured.map(stateOf),

    async review(name) {
      await check(name, true).catch((error: unknown) => {
        throw error instanceof Trouble ? new Problem(reveal(error.whole)) : error;
      });
      return stateOf(find(name));
    },

    allow(actor, name, code, tools) {
      if (code === stateOf(find(name)).code) return consent(actor, name, tools, true);
      throw new Problem(
        `That isn't what ${name} offers now, so nothing was allowed. Review its tools again.`,
      );
    },

    withdraw: (actor, name, tools) => consent(actor, name, tools, false),

    ...signIns(reaching, audit, { find, hangUp }),

    stop() {
      stopping.abort();
      for (const name of lines.keys()) hangUp(name);
    },
  };
}
