/** The one place where Reeve's parts are built and joined. */
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CHANNEL_NAMES, checkChannel, loadAdapter, loadAdapters } from "./adapters/adapters.ts";
import { clientMarkup } from "./adapters/api/markup.ts";
import { createTerminal } from "./adapters/terminal/adapter.ts";
import { createWeb } from "./adapters/web/adapter.ts";
import { unlinkedHtml } from "./adapters/web/markup.ts";
import { createApi } from "./admin/api/api.ts";
import { settleRestore } from "./admin/backup/aftermath.ts";
import { backupChores } from "./admin/backup/nightly.ts";
import type { Reeve } from "./admin/cli/reeve.ts";
import { createOperations } from "./admin/operations.ts";
import { createAdmin } from "./admin/web/admin.ts";
import { mountsFor } from "./admin/web/mounts.ts";
import { WebServer } from "./admin/web/server.ts";
import { createBrowser } from "./automation/browser/browser.ts";
import { createCalendar } from "./automation/calendar/calendar.ts";
import { createChatPages } from "./automation/chat-pages/chat-pages.ts";
import { createDesktop } from "./automation/desktop/desktop.ts";
import { documentOpener } from "./automation/documents/documents.ts";
import { createFence } from "./automation/files/fence.ts";
import { pathProbes } from "./automation/files/probes.ts";
import { fileOpener, fileTools } from "./automation/files/tools.ts";
import { folderOpener } from "./automation/files/watching.ts";
import { createMail } from "./automation/mail/mail.ts";
import { createMcp } from "./automation/mcp/mcp.ts";
import { createSpeech } from "./automation/media/speech.ts";
import { accountGuards } from "./automation/net/accounts.ts";
import { createGuard } from "./automation/net/guard.ts";
import { networkProbes } from "./automation/net/probes.ts";
import { createWorkbench } from "./automation/projects/workbench.ts";
import { createSearch } from "./automation/search/search.ts";
import { createSequences } from "./automation/sequences/sequences.ts";
import { createShell } from "./automation/shell/shell.ts";
import { pageOpener, webTools } from "./automation/web/tools.ts";
import { createBrain } from "./brain/brain.ts";
import { Budget } from "./brain/budget/budget.ts";
import { createEmbedder } from "./brain/models/embeddings.ts";
import { Meter } from "./brain/models/meter.ts";
import type { Models } from "./brain/models/model.ts";
import { createModels } from "./brain/models/models.ts";
import { leavePageThreads } from "./brain/models/web/tables.ts";
import { Halt } from "./brain/run/halt.ts";
import { Audit } from "./core/audit.ts";
import { TERMINAL, WEB } from "./core/channel.ts";
import { type Clock, systemClock } from "./core/clock.ts";
import { Connectors } from "./core/connectors.ts";
import { openStore, storeInMemory } from "./core/database.ts";
import { Due } from "./core/due.ts";
import { openHome, refuseHalfRestored } from "./core/home.ts";
import { LocalServer } from "./core/local-socket.ts";
import { lockHome } from "./core/lock.ts";
import { openLog } from "./core/log.ts";
import type { Openers } from "./core/openers.ts";
import { Secrets } from "./core/secrets.ts";
import { Settings } from "./core/settings.ts";
import type { Tool } from "./core/tool.ts";
import { createAgents } from "./jobs/agents/agents.ts";
import type { Chore } from "./jobs/chores/chore.ts";
import { Chores } from "./jobs/chores/chores.ts";
import { listChores } from "./jobs/chores/list.ts";
import { createScheduling } from "./jobs/jobs.ts";
import { createProjects } from "./jobs/projects/projects.ts";
import { createSystemAgents } from "./jobs/system/system-agents.ts";
import { eventTimes } from "./jobs/time/event-times.ts";
import { createWorkflows } from "./jobs/workflows/workflows.ts";
import { MIGRATIONS } from "./migrations.ts";

/** How long a send or an action that is under way may hold up a stop. */
const GRACE = 1500;

export interface Options {
  readonly env: NodeJS.ProcessEnv;
  /** `store` starts nothing and takes no lock. `terminal` opens no other channel. */
  readonly mode: "store" | "terminal" | "all";
  /** Its database is in memory, and gone when it closes. */
  readonly throwaway?: boolean;
  readonly clock?: Clock;
  readonly moreTools?: readonly Tool[];
  /** Another Reeve's, in place of the config's. */
  readonly models?: Models;
  /** Is given Reeve's own chores, and returns those to run. */
  readonly chores?: (own: Chore[]) => Chore[];
}

type Closer = () => unknown;

/** Whatever it had opened is released again if it fails halfway. */
export async function openReeve(options: Options): Promise<Reeve> {
  const closers: Closer[] = [];
  const close = () => closeAll(closers);
  try {
    return { ...(await assemble(options, (closer) => closers.push(closer))), close };
  } catch (error) {
    // The reason for the failed start matters more than any trouble in undoing it.
    await close().catch(() => {});
    throw error;
  }
}

async function assemble(
  { env, mode, clock = systemClock, moreTools = [], chores = (own) => own, ...given }: Options,
  onClose: (closer: Closer) => void,
): Promise<Omit<Reeve, "close">> {
  const home = openHome(env);
  refuseHalfRestored(home);
  const secrets = new Secrets(home, env);
  const settings = new Settings(home, secrets, env);
  const { current: config, timezone } = settings;
  const mask = (text: string) => secrets.mask(text);
  const resolve = (reference: string) => secrets.resolve(reference);
  const { log, close: closeLog } = openLog(home, mask, env);
  onClose(closeLog);
  const web = new WebServer({ settings: () => config().admin, clock, log });
  const allowPrivate = () => config().web.allowPrivate;
  const deny = () => config().web.deny;
  const network = { allowPrivate, deny, own: () => web.whereabouts(), clock };
  const guard = createGuard(network);

  const lock = mode === "store" ? undefined : lockHome(home);
  onClose(() => lock?.release());
  const store = given.throwaway ? storeInMemory(MIGRATIONS) : openStore(home, MIGRATIONS, clock);
  onClose(() => store.close());
  const audit = new Audit(store, clock);
  const due = new Due(store, clock, log);
  const connectors = new Connectors({ store, audit, secrets });
  const document = documentOpener({ clock, log, env });
  const userHome = env.HOME ?? homedir();
  const files = { home, userHome, clock, document, rules: () => config().files };
  const fence = createFence(home, userHome, files.rules);
  const open: Openers = {
    place: (path, reader) => fence(path, "read", reader).path,
    document,
    page: pageOpener({ guard, clock, log, home, document }),
    file: fileOpener(files),
    folder: folderOpener(files),
  };
  const tools = [...webTools(open.page), ...fileTools(files), ...moreTools];
  const halt = new Halt({ store, clock, audit });
  const budget = new Budget({ store, clock, due, audit, halt, timezone, config });
  const meter = new Meter({ store, clock, log, halt, budget });
  const chatPages = createChatPages({
    home,
    clock,
    log,
    env,
    network,
    settings: () => config().browser,
  });
  onClose(chatPages.stop);
  const { pages } = chatPages;
  const surroundings = { env, resolve, mask, clock, log, meter, web: { pages, store } };
  const routing = () => config().routing;
  const models = {
    ...createModels({ configured: config().models, routing, ...surroundings }),
    ...given.models,
  };
  const embedderFor = (entry = config().embeddings) => entry && createEmbedder(entry, surroundings);
  const brain = createBrain({
    home,
    store,
    clock,
    log,
    due,
    audit,
    mask,
    timezone,
    config,
    halt,
    budget,
    models,
    embedder: embedderFor(),
    speech: createSpeech({ home, clock, log, env, config, resolve }),
    meter,
    hasLocalAccount: (person) => connectors.of(person).some(({ localOnly }) => localOnly),
    open,
    tools,
  });
  brain.memory.forgetting.on("forgot", () => leavePageThreads(store));
  brain.install(createSearch(brain.services, { guard, env, config, resolve }));
  brain.install(createShell(brain.services, { userHome, env, guard, settings }));
  const browser = createBrowser(brain.services, {
    ...{ guard, env, resolve, settings: () => config().browser },
    fence,
  });
  brain.install(browser.feature);
  const desktop = createDesktop(brain.services, { userHome, env, mask, settings });
  brain.install(desktop);
  brain.install(createSequences(brain.services, { browser, desktop: desktop.lease, fence }));
  const mcp = createMcp(brain.services, { guard, env, secrets, settings });
  onClose(mcp.stop);
  const scheduling = createScheduling(brain, () => config().admin.publicUrl ?? web.url());
  for (const feature of scheduling.features) brain.install(feature);
  brain.people.on("removed", ({ id }) =>
    connectors.of(id).forEach((its) => void connectors.remove(its)),
  );
  const guardFor = accountGuards({
    ...network,
    connectors,
    config,
    owners: () => brain.people.owners(),
  });
  const { mailboxes, ...mail } = createMail(brain.services, {
    connectors,
    guardFor,
    resolve,
    config,
    fence,
    mask,
  });
  brain.install(mail.feature);
  const { calendars, ...calendar } = createCalendar(brain.services, {
    connectors,
    guardFor,
    resolve,
    times: eventTimes,
  });
  brain.install(calendar.feature);
  const accounts = { connectors, mailboxes, calendars };
  const ownAgents = createAgents(brain, scheduling);
  brain.install(ownAgents.feature);
  brain.install(createWorkflows(brain, { fence }).feature);
  const bench = createWorkbench({ home, userHome, env, clock, guard, config, resolve, mask });
  brain.install(createProjects(brain, { config, meter, bench, mask }).feature);
  const agents = createSystemAgents(brain, { ...accounts, scheduling, models, budget, ownAgents });
  brain.install(agents.feature);
  const chat = createWeb({ history: brain.webLog, folder: join(home.root, "uploads"), clock, log });
  const api = createApi({ ...brain.forApi, settings: () => config().admin, markup: clientMarkup });
  const admin = createAdmin({
    api,
    chat,
    handedTo: (id) =>
      browser.handedTo(id) ??
      (brain.people.get(id)?.role === "owner" ? chatPages.handed() : undefined),
    brain,
    scheduling,
    agents,
    ...accounts,
    web,
    mcp,
    ...{ settings, secrets, env, models, checkChannel },
    render: unlinkedHtml,
    openThrowaway: (its) => openReeve({ ...its, mode: "store", throwaway: true, chores: () => [] }),
  });
  brain.install(admin.feature);
  const keeping = { home, clock, env, resolve, migrations: MIGRATIONS };
  const backups = () => backupChores({ ...keeping, settings: config().backup });
  const fences = () => [
    ...networkProbes(guard, allowPrivate(), web.url()),
    ...pathProbes(files, brain.people.owners()[0]),
  ];
  const upkeep = new Chores({ ...brain.services, halt, timezone, mask }, () =>
    chores(listChores(brain, config(), backups(), fences)),
  );
  brain.install(upkeep);
  brain.install(settleRestore(brain, scheduling));
  const running = mode !== "store";
  const operations = createOperations({
    settings,
    chatPages: pages,
    brain,
    api,
    admin,
    mcp,
    models,
    audit,
    running,
    timezone,
    mask,
  });
  const server = new LocalServer(home, log);
  onClose(() => server.close());
  const around = { secrets, menu: brain.menu(), clock, log };

  if (mode === "all") {
    brain.install({ health: () => ({ name: "HTTP", ...web.health() }) });
    onClose(() => web.close());
    await web.listen([...mountsFor(scheduling), api.mount, admin.mount]);
  }
  if (mode !== "store") {
    const services = mode === "all" ? await loadAdapters(config().channels, around) : [];
    if (mode === "all") services.push([WEB, chat]);
    onClose(() => Promise.race([brain.stop(), sleep(GRACE, undefined, { ref: false })]));
    await brain.start(new Map([[TERMINAL, createTerminal({ server, clock, log })], ...services]));
    onClose(() => due.stop());
    due.start();
    for (const [verb, operation] of Object.entries(operations)) server.answer(verb, operation);
    await server.listen();
    log.info({ pid: process.pid, mode }, "started");
  }

  // Every other part reads its settings at each use.
  settings.follow(["models"], () => models.use(config().models));
  settings.follow(["embeddings"], () => brain.memory.index.useEmbedder(embedderFor()));
  settings.follow(["budget", "models", "routing", "coders", "embeddings", "timezone"], () =>
    budget.reconsider(),
  );
  settings.follow(["timezone"], () => brain.people.followTimezone());
  settings.follow(["timezone", "backup", "retention"], () => upkeep.refresh());
  settings.follow(["admin.host", "admin.port"], () => web.move());
  for (const name of CHANNEL_NAMES) {
    const load = () => loadAdapter(name, config().channels[name], around);
    settings.follow([`channels.${name}`], async () => brain.switchChannel(name, await load()));
  }

  return { home, log, operations, parts: { brain, jobs: scheduling.jobs } };
}

/** The last opened goes first, and one that fails does not keep the others open. */
async function closeAll(closers: Closer[]): Promise<void> {
  const closer = closers.pop();
  if (!closer) return;
  try {
    await closer();
  } finally {
    await closeAll(closers);
  }
}
