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
import { hookMount } from "./admin/web/hook-mount.ts";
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
import { type Brain, createBrain } from "./brain/brain.ts";
import { Budget } from "./brain/budget/budget.ts";
import { createEmbedder } from "./brain/models/embeddings.ts";
import { Meter } from "./brain/models/meter.ts";
import type { Models } from "./brain/models/model.ts";
import { createModels } from "./brain/models/models.ts";
import { leavePageThreads } from "./brain/models/web/tables.ts";
import { Halt } from "./brain/run/halt.ts";
import { Audit } from "./core/audit.ts";
import { type Adapter, TERMINAL, WEB } from "./core/channel.ts";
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
type OnClose = (closer: Closer) => void;
type Ground = ReturnType<typeof openGround>;
type Mind = ReturnType<typeof joinBrain>;
type Scheduling = ReturnType<typeof installScheduling>;
type Accounts = ReturnType<typeof installAccounts>;
type Features = ReturnType<typeof installTools> & {
  scheduling: Scheduling;
  accounts: Accounts;
  agents: ReturnType<typeof installAgents>;
};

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

async function assemble(options: Options, onClose: OnClose): Promise<Omit<Reeve, "close">> {
  const ground = openGround(options, onClose);
  const mind = joinBrain(ground, options);
  const tools = installTools(ground, mind.brain);
  const scheduling = installScheduling(ground, mind.brain);
  const accounts = installAccounts(ground, mind.brain);
  const agents = installAgents(ground, mind, scheduling, accounts);
  const admin = installAdmin(ground, mind, { ...tools, scheduling, accounts, agents });
  const upkeep = installChores(ground, mind.brain, options);
  mind.brain.install(settleRestore(mind.brain, scheduling));
  if (ground.mode !== "store") await start(ground, mind.brain, admin);
  followSettings(ground, mind, upkeep);
  const parts = { brain: mind.brain, jobs: scheduling.jobs };
  return { home: ground.home, log: ground.log, operations: admin.operations, parts };
}

/** The home, the store, and the fences around the network and the disk. */
function openGround({ env, mode, clock = systemClock, throwaway }: Options, onClose: OnClose) {
  const home = openHome(env);
  refuseHalfRestored(home);
  const secrets = new Secrets(home, env);
  const settings = new Settings(home, secrets, env);
  const { current: config, timezone } = settings;
  const mask = (text: string) => secrets.mask(text);
  const resolve = (reference: string) => secrets.resolve(reference);
  const { log, close: closeLog } = openLog(home, mask, env);
  onClose(closeLog);

  const lock = mode === "store" ? undefined : lockHome(home);
  onClose(() => lock?.release());
  const store = throwaway ? storeInMemory(MIGRATIONS) : openStore(home, MIGRATIONS, clock);
  onClose(() => store.close());
  const audit = new Audit(store, clock);
  const due = new Due(store, clock, log);
  const connectors = new Connectors({ store, audit, secrets });

  const web = new WebServer({ settings: () => config().admin, clock, log });
  const allowPrivate = () => config().web.allowPrivate;
  const network = {
    allowPrivate,
    deny: () => config().web.deny,
    own: () => web.whereabouts(),
    clock,
  };
  const guard = createGuard(network);
  const userHome = env.HOME ?? homedir();
  const document = documentOpener({ clock, log, env });
  const files = { home, userHome, clock, document, rules: () => config().files };
  const fence = createFence(home, userHome, files.rules);
  return {
    ...{ env, mode, clock, onClose, home, userHome, log },
    ...{ secrets, mask, resolve, settings, config, timezone },
    ...{ store, audit, due, connectors },
    ...{ web, network, guard, document, files, fence },
  };
}

/** The brain, with the models that it calls and the tools that need nothing of it. */
function joinBrain(ground: Ground, { models: lent, moreTools = [] }: Options) {
  const { home, store, clock, log, due, audit, env, config, timezone, mask, resolve } = ground;
  const { network, guard, document, files, fence, connectors } = ground;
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
  ground.onClose(chatPages.stop);
  const surroundings = {
    env,
    resolve,
    mask,
    clock,
    log,
    meter,
    web: { pages: chatPages.pages, store },
  };
  const routing = () => config().routing;
  const models = {
    ...createModels({ configured: config().models, routing, ...surroundings }),
    ...lent,
  };
  const embedderFor = (entry = config().embeddings) => entry && createEmbedder(entry, surroundings);
  const open: Openers = {
    place: (path, reader) => fence(path, "read", reader).path,
    document,
    page: pageOpener({ guard, clock, log, home, document }),
    file: fileOpener(files),
    folder: folderOpener(files),
  };
  const brain = createBrain({
    ...{ home, store, clock, log, due, audit, mask, timezone, config },
    ...{ halt, budget, meter, models, open },
    embedder: embedderFor(),
    speech: createSpeech({ home, clock, log, env, config, resolve }),
    hasLocalAccount: (person) => connectors.of(person).some(({ localOnly }) => localOnly),
    tools: [...webTools(open.page), ...fileTools(files), ...moreTools],
  });
  brain.memory.forgetting.on("forgot", () => leavePageThreads(store));
  return { brain, models, budget, meter, chatPages, embedderFor };
}

function installTools(ground: Ground, { services, install }: Brain) {
  const { env, userHome, guard, fence, config, settings, secrets, mask, resolve } = ground;
  install(createSearch(services, { guard, env, config, resolve }));
  install(createShell(services, { userHome, env, guard, settings }));
  const browser = createBrowser(services, {
    guard,
    env,
    resolve,
    fence,
    settings: () => config().browser,
  });
  install(browser.feature);
  const desktop = createDesktop(services, { userHome, env, mask, settings });
  install(desktop);
  install(createSequences(services, { browser, desktop: desktop.lease, fence }));
  const mcp = createMcp(services, { guard, env, secrets, settings });
  ground.onClose(mcp.stop);
  return { browser, mcp };
}

function installScheduling({ config, web }: Ground, brain: Brain) {
  const scheduling = createScheduling(brain, () => config().admin.publicUrl ?? web.url());
  for (const feature of scheduling.features) brain.install(feature);
  return scheduling;
}

/** People's own mailboxes and calendars. */
function installAccounts(ground: Ground, { services, people, install }: Brain) {
  const { connectors, network, config, resolve, fence, mask } = ground;
  people.on("removed", ({ id }) => connectors.of(id).forEach((its) => void connectors.remove(its)));
  const guardFor = accountGuards({ ...network, connectors, config, owners: () => people.owners() });
  const mail = createMail(services, { connectors, guardFor, resolve, config, fence, mask });
  install(mail.feature);
  const calendar = createCalendar(services, { connectors, guardFor, resolve, times: eventTimes });
  install(calendar.feature);
  return { connectors, mailboxes: mail.mailboxes, calendars: calendar.calendars };
}

/** What works by itself: people's agents, workflows, projects and the system agents. */
function installAgents(ground: Ground, mind: Mind, scheduling: Scheduling, accounts: Accounts) {
  const { home, userHome, env, clock, guard, fence, config, resolve, mask } = ground;
  const { brain, models, budget, meter } = mind;
  const ownAgents = createAgents(brain, scheduling);
  brain.install(ownAgents.feature);
  brain.install(createWorkflows(brain, { fence }).feature);
  const bench = createWorkbench({ home, userHome, env, clock, guard, config, resolve, mask });
  brain.install(createProjects(brain, { config, meter, bench, mask }).feature);
  const agents = createSystemAgents(brain, { ...accounts, scheduling, models, budget, ownAgents });
  brain.install(agents.feature);
  return agents;
}

/** The admin page, the API, and the operations behind the CLI. */
function installAdmin(ground: Ground, { brain, models, chatPages }: Mind, features: Features) {
  const { home, clock, log, env, web, config, settings, secrets, audit, timezone, mask } = ground;
  const { browser, mcp, scheduling, accounts, agents } = features;
  const chat = createWeb({ history: brain.webLog, folder: join(home.root, "uploads"), clock, log });
  const api = createApi({ ...brain.parts, settings: () => config().admin, markup: clientMarkup });
  const admin = createAdmin({
    ...{ brain, scheduling, agents, mcp, api, chat, web, ...accounts },
    ...{ settings, secrets, env, models, checkChannel },
    handedTo: (id) =>
      browser.handedTo(id) ??
      (brain.people.get(id)?.role === "owner" ? chatPages.handed() : undefined),
    render: unlinkedHtml,
    openThrowaway: (its) => openReeve({ ...its, mode: "store", throwaway: true, chores: () => [] }),
  });
  brain.install(admin.feature);
  const operations = createOperations({
    ...{ brain, api, admin, mcp, models, settings, audit, timezone, mask },
    chatPages: chatPages.pages,
    running: ground.mode !== "store",
  });
  return {
    chat,
    operations,
    mounts: () => [hookMount(scheduling.webhooks), api.mount, admin.mount],
  };
}

function installChores(ground: Ground, brain: Brain, { chores = (own) => own }: Options) {
  const { home, clock, env, config, timezone, mask, resolve, guard, web, files } = ground;
  const backups = () =>
    backupChores({ home, clock, env, resolve, migrations: MIGRATIONS, settings: config().backup });
  const fences = () => [
    ...networkProbes(guard, config().web.allowPrivate, web.url()),
    ...pathProbes(files, brain.people.owners()[0]),
  ];
  const upkeep = new Chores({ ...brain.services, halt: brain.halt, timezone, mask }, () =>
    chores(listChores(brain, config(), backups(), fences)),
  );
  brain.install(upkeep);
  return upkeep;
}

/** Opens the ports and the channels, and sets the clock going. */
async function start(ground: Ground, brain: Brain, admin: ReturnType<typeof installAdmin>) {
  const { mode, home, clock, log, secrets, config, web, due, onClose } = ground;
  const server = new LocalServer(home, log);
  onClose(() => server.close());
  const channels = new Map<string, Adapter>([[TERMINAL, createTerminal({ server, clock, log })]]);
  if (mode === "all") {
    brain.install({ health: () => ({ name: "HTTP", ...web.health() }) });
    onClose(() => web.close());
    await web.listen(admin.mounts());
    const around = { secrets, menu: brain.menu(), clock, log };
    for (const [name, adapter] of await loadAdapters(config().channels, around))
      channels.set(name, adapter);
    channels.set(WEB, admin.chat);
  }
  onClose(() => Promise.race([brain.stop(), sleep(GRACE, undefined, { ref: false })]));
  await brain.start(channels);
  onClose(() => due.stop());
  due.start();
  for (const [verb, operation] of Object.entries(admin.operations)) server.answer(verb, operation);
  await server.listen();
  log.info({ pid: process.pid, mode }, "started");
}

/** Every other part reads its settings at each use. */
function followSettings(ground: Ground, mind: Mind, upkeep: Chores): void {
  const { settings, config, secrets, clock, log, web } = ground;
  const { brain, models, budget, embedderFor } = mind;
  settings.follow(["models"], () => models.use(config().models));
  settings.follow(["embeddings"], () => brain.memory.index.useEmbedder(embedderFor()));
  settings.follow(["budget", "models", "routing", "coders", "embeddings", "timezone"], () =>
    budget.reconsider(),
  );
  settings.follow(["timezone"], () => brain.people.followTimezone());
  settings.follow(["timezone", "backup", "retention"], () => upkeep.refresh());
  settings.follow(["admin.host", "admin.port"], () => web.move());
  const around = { secrets, menu: brain.menu(), clock, log };
  for (const name of CHANNEL_NAMES) {
    const load = () => loadAdapter(name, config().channels[name], around);
    settings.follow([`channels.${name}`], async () => brain.switchChannel(name, await load()));
  }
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
