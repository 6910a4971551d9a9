/** `reeve start`: runs until it is told to stop, after saying what is ready and what to do next. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describeChannel, describeFeature, describeModel } from "../../brain/commands/status.ts";
import { CODE_LIFE } from "../../brain/trust/pairing.ts";
import { isBuiltIn } from "../../core/channel.ts";
import { openHome } from "../../core/home.ts";
import { connectLocal } from "../../core/local-socket.ts";
import { literal } from "../../core/markdown.ts";
import { explainStorage } from "../../core/storage-fault.ts";
import { span } from "../../core/words.ts";
import { startWatchdog } from "../service/watchdog.ts";
import { LINK_LIFE } from "../web/sign-ins.ts";
import { chat } from "./chat.ts";
import { tuneEngine } from "./engine.ts";
import { printLines } from "./lines.ts";
import type { Open, Reeve } from "./reeve.ts";
import type { Streams } from "./screen.ts";

/** How many tenths of a second a channel gets to connect before the greeting goes on without it. */
const PATIENCE = 20;

export async function start(open: Open, io: Streams): Promise<number> {
  tuneEngine();
  const signalled = new Promise<void>((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop());
  });
  const watchdog = startWatchdog(openHome(process.env), process.env);
  const reeve = await open("all");
  watchdog?.answer();
  process.on("unhandledRejection", (err) => reeve.log.error({ err }, "an error went unhandled"));
  process.on("uncaughtException", (err) => {
    reeve.log.error({ err }, "Reeve crashed");
    io.error.write(`${explainStorage(err, reeve.home) ?? err.stack}\n`);
    process.exit(1);
  });
  await Promise.race([signalled, attend(reeve, io)]).finally(reeve.close);
  return 0;
}

/** Ends only if it opened the chat and the person left it. */
async function attend(reeve: Reeve, io: Streams): Promise<void> {
  const watched = Boolean(io.input.isTTY && io.output.isTTY);
  const chatting = watched && !existsSync(reeve.home.config);
  printLines(io.output, await greeting(reeve, watched, chatting));
  const client = chatting ? await connectLocal(reeve.home) : undefined;
  await (client ? chat(client, io) : new Promise(() => {}));
}

async function greeting(
  { home, operations }: Reeve,
  watched: boolean,
  chatting: boolean,
): Promise<string[]> {
  let status = await operations.status();
  for (
    let waited = 0;
    waited < PATIENCE && status.channels.some(({ state }) => state === "starting");
    waited++
  ) {
    await sleep(100);
    status = await operations.report();
  }
  const services = status.channels.filter(({ channel }) => !isBuiltIn(channel));
  // From a checkout, the command is not on PATH.
  const reeve = process.env.npm_lifecycle_event ? "npx reeve" : "reeve";
  const lines = [
    `Reeve is running. Its data is in ${literal(home.root)}.`,
    ...status.models.map(describeModel),
    ...services.map(describeChannel),
    ...status.features.filter(({ state }) => state === "down").map(describeFeature),
  ];
  const served = status.features.some(({ name, state }) => name === "HTTP" && state === "up");
  if (services.length === 0) {
    lines.push(
      served
        ? "No chat app is connected yet."
        : "Telegram: off. Get a token from @BotFather, set TELEGRAM_BOT_TOKEN, and start again.",
    );
  } else if (!status.ownerPaired) {
    // A code is shown only to someone who is looking, and is kept out of a service's log.
    const reachable = services.some(({ state }) => state !== "down");
    const code = watched && reachable && (await operations.pair()).code;
    lines.push(
      code
        ? `Next: send ${code} to your bot within ${span(CODE_LIFE)}. \`${reeve} pair\` makes a new code.`
        : `${reachable ? "Next:" : "Once that is put right,"} run \`${reeve} pair\`, and send the code to your bot.`,
    );
  }
  if (served && !status.ownerPaired) {
    const next = services.length === 0 ? "Next: set Reeve up" : "Or finish setting up";
    // Like a code, the link makes whoever has it the owner.
    if (watched) {
      const { url } = await operations.signInLink();
      const life = `It works once, within ${span(LINK_LIFE)}. \`${reeve} admin\` makes a new one.`;
      lines.push("", `${next} in your browser, with this link:`, url, life);
    } else lines.push(`${next} in a browser. \`${reeve} admin\` prints the link.`);
  }
  if (chatting)
    return [...lines, "", "Talk to it here. /help lists the commands, and Ctrl-C stops it.", ""];
  const talk = `Talk to it from ${watched ? "another" : "a"} terminal with \`${reeve} chat\`.`;
  return [...lines, watched ? `${talk} Ctrl-C stops it.` : talk];
}
