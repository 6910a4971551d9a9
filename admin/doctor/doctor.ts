/** `reeve doctor`. It opens each part by itself, since what stops a start must not stop it. */
import { SECOND } from "../../core/clock.ts";
import { loadConfig } from "../../core/config.ts";
import { withEnvironment } from "../../core/config-schema.ts";
import { maskCredentials } from "../../core/credentials.ts";
import { readStore } from "../../core/database.ts";
import { strictlyWithin } from "../../core/deadline.ts";
import { findHome, type Home } from "../../core/home.ts";
import { connectLocal } from "../../core/local-socket.ts";
import { lockHolder } from "../../core/lock.ts";
import { prose } from "../../core/markdown.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { Secrets } from "../../core/secrets.ts";
import { explainStorage } from "../../core/storage-fault.ts";
import { span } from "../../core/words.ts";
import { browser } from "./browser.ts";
import { type Check, type Finding, fault, type Patient, type Surroundings } from "./check.ts";
import { coders } from "./coders.ts";
import { audit, backups, chores, config, database, secrets } from "./data.ts";
import { desktop } from "./desktop.ts";
import { documents } from "./documents.ts";
import { adminPage, clock, disk, running } from "./machine.ts";
import { mcp, search } from "./reach.ts";
import { channels, models } from "./services.ts";
import { shell } from "./shell.ts";
import { voice } from "./voice.ts";

const CHECKS: readonly Check[] = [
  ...[running, config, secrets, database, audit],
  ...[disk, clock, adminPage, models, channels, search, mcp, backups, chores],
  shell,
  coders,
  browser,
  desktop,
  documents,
  voice,
];

const TIME_TO_ANSWER = 10 * SECOND;
const TIME_LIMIT = 30 * SECOND;

export type Result = Omit<Finding, "subject"> & { readonly check: string };

/** A part that can't be opened. Only the check of that name reports why. */
class Broken extends Error {
  constructor(
    readonly owner: Check,
    override readonly cause: unknown,
  ) {
    super();
  }
}

export async function examine(around: Surroundings): Promise<Result[]> {
  const { env, migrations } = around;
  const home = findHome(env);
  // Before any deadline is set, since reading every page holds up the event loop.
  const store = opened(database, () => readStore(home, migrations));
  const answer = askRunning(home, around);
  const patient: Patient = {
    ...around,
    home,
    config: opened(config, () => withEnvironment(loadConfig(home), env)).get,
    secrets: opened(secrets, () => new Secrets(home, env)).get,
    store: store.get,
    live: () => answer,
  };
  try {
    return (await Promise.all(CHECKS.map((check) => perform(check, patient)))).flat();
  } finally {
    store.part?.close();
  }
}

function opened<Part>(owner: Check, open: () => Part): { part?: Part; get(): Part } {
  try {
    const part = open();
    return { part, get: () => part };
  } catch (error) {
    return {
      get() {
        throw new Broken(owner, error);
      },
    };
  }
}

async function askRunning(home: Home, around: Surroundings): ReturnType<Patient["live"]> {
  try {
    const client = await connectLocal(home);
    if (!client) return undefined;
    const asked = strictlyWithin(around.clock, TIME_TO_ANSWER, new AbortController().signal, () =>
      client.request("status"),
    );
    return await (asked.finally(() => client.close()) as ReturnType<Patient["live"]>);
  } catch (error) {
    const pid = lockHolder(home);
    const stuck = `Reeve is running, but gave no answer in ${span(TIME_TO_ANSWER)}. End it${pid ? ` with \`kill -9 ${pid}\`` : ""}, and start it again; nothing is lost.`;
    throw new Broken(running, error instanceof Problem ? error : new Problem(stuck));
  }
}

async function perform(check: Check, patient: Patient): Promise<Result[]> {
  const findings = await strictlyWithin(
    patient.clock,
    TIME_LIMIT,
    new AbortController().signal,
    async (signal) => check.look(patient, signal),
  ).catch((error: unknown): Finding[] => {
    if (error instanceof Broken && error.owner !== check) {
      return [{ state: "skipped", detail: `Not checked. Mend "${error.owner.name}" first.` }];
    }
    const cause = error instanceof Broken ? error.cause : error;
    const unforeseen = `The check failed (${messageOf(cause)}). Run it again, and see \`reeve logs\`.`;
    const words = cause instanceof Problem ? cause.message : explainStorage(cause, patient.home);
    return (words ?? unforeseen).split("\n").map((line) => fault(prose(line)));
  });
  return findings.map(({ subject = check.name, state, detail }) => ({
    check: subject,
    state,
    detail: maskCredentials(detail),
  }));
}
