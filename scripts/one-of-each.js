// Who may parse cron, call a model or reach the network. `check-one-of-each.js` holds the source to it.

const CRON = "Read cron lines with jobs/time/cron.ts.";
const MODEL = "Call models through brain/models/.";
const NETWORK = "Reach the network through automation/net/guard.ts.";

/**
 * `uses` are modules, globals, or the checker's names for what it finds in the code. `by` has the
 * files and folders that may use them, each with its reason. Apart from the guard, a reason can only
 * be that the owner configured the address, or that nothing leaves the machine.
 */
export const RULES = [
  {
    uses: ["croner", "a hand-split cron line"],
    instead: CRON,
    by: { "jobs/time/cron.ts": "the parser" },
  },
  {
    uses: ["bree"],
    instead: CRON,
    by: { "jobs/chores/thread.ts": "starts threads, and is given no schedule" },
  },
  {
    uses: ["ollama", "openai", "@anthropic-ai/sdk"],
    instead: MODEL,
    by: { "brain/models/": "the caller" },
  },
  {
    uses: ["openai"],
    instead: MODEL,
    by: { "automation/media/endpoint.ts": "the configured speech server, which gets no prompt" },
  },
  {
    uses: ["a model's HTTP path"],
    instead: MODEL,
    by: { "brain/models/": "the caller", "admin/api/router.ts": "serves that path" },
  },
  {
    uses: ["node:http", "node:https"],
    instead: NETWORK,
    by: {
      "automation/net/": "the guard",
      "adapters/transport.ts": "the chat services' configured APIs, and their file servers",
      "brain/models/http.ts": "the configured models",
      "automation/search/service.ts": "a configured search service; any other passes the guard",
      "automation/mcp/http.ts": "a configured MCP server; what it points to passes the guard",
    },
  },
  {
    uses: ["node:net"],
    instead: NETWORK,
    by: { "automation/net/": "the guard", "core/local-address.ts": "the CLI's local socket" },
  },
  {
    uses: ["node:dns"],
    instead: NETWORK,
    by: {
      "automation/net/": "the guard",
      "adapters/email/dkim.ts": "asks the system's resolver for DKIM keys",
    },
  },
  {
    uses: ["fetch"],
    instead: NETWORK,
    by: {
      "core/mail/account.ts":
        "the mail channel's configured OAuth server; a mailbox's passes the guard",
      "automation/media/endpoint.ts": "the configured speech server",
      "admin/doctor/machine.ts": "asks a channel's configured API for the time",
      "admin/web/static/": "runs in the browser, and talks to Reeve",
    },
  },
  { uses: ["EventSource"], instead: NETWORK, by: { "admin/web/static/": "as above" } },
  {
    uses: ["node:tls", "node:http2", "node:dgram", "WebSocket", "XMLHttpRequest"],
    instead: NETWORK,
    by: {},
  },
  {
    uses: ["a listener", "express"],
    instead: "Serve it from admin/web/server.ts.",
    by: {
      "admin/web/": "the admin page",
      "admin/api/": "the API, on the same port",
      "core/local-socket.ts": "the CLI's local socket",
      "automation/net/proxy.ts": "the guard, for browsers and sandboxes",
    },
  },
  ...Object.entries({
    "adapters/telegram/": ["grammy"],
    "adapters/discord/": ["discord.js", "@discordjs/ws"],
    "adapters/slack/": ["@slack/bolt", "undici"],
    "adapters/email/dkim.ts": ["mailauth"],
    "core/mail/": ["imapflow", "nodemailer"],
    "automation/calendar/dav.ts": ["tsdav"],
    "automation/mcp/": ["@modelcontextprotocol/sdk"],
    "admin/api/mcp.ts": ["@modelcontextprotocol/sdk/server"],
    "automation/browser/launch.ts": ["playwright-core"],
    "automation/desktop/x11/": ["x11", "@jellybrick/dbus-next"],
  }).map(([place, uses]) => ({
    uses,
    instead: NETWORK,
    by: { [place]: "that service's own client" },
  })),
];

/** These parse no cron, call no model, and open no connection as Reeve uses them. */
export const HARMLESS = `
  @mozilla/readability @zone-eu/mailsplit better-sqlite3 chrono-node commander csv-parse diff entities
  fastest-levenshtein htmlparser2 ical.js ipaddr.js jsonrepair linkedom mailparser marked
  nodemailer/lib/mime-funcs numfmt pino pngjs reeve-assistant sqlite-vec stemmer tar tlds tldts unpdf
  uqr yaml yauzl zod
  node:buffer node:child_process node:crypto node:events node:fs node:module node:os node:path
  node:querystring node:readline node:stream node:string_decoder node:timers node:url node:util node:v8
  node:vm node:worker_threads node:zlib
`
  .trim()
  .split(/\s+/);
