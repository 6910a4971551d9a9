/** How the CLI reaches Reeve: through the running process, or by opening the home itself. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Home, openHome } from "../../core/home.ts";
import { type Caller, connectLocal, type LocalClient } from "../../core/local-socket.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import type { Parts } from "../eval/attempt.ts";
import type { Question } from "../memory-operations.ts";
import type { Operations } from "../operations.ts";

export interface Reeve {
  readonly home: Home;
  readonly log: Log;
  readonly operations: Operations;
  /** For `reeve eval`, which works a throwaway Reeve from inside. */
  readonly parts: Parts;
  close(): Promise<void>;
}

export type Open = (mode: "store" | "terminal" | "all") => Promise<Reeve>;

type Outcome<Verb extends keyof Operations> = Awaited<ReturnType<Operations[Verb]>>;

/** A process that holds the lock may not have opened its socket yet. */
const ATTEMPTS = 10;

export async function operate<Verb extends keyof Operations, Asked = Question>(
  open: Open,
  verb: Verb,
  input?: unknown,
  respond: Caller<Asked> = async () => {},
): Promise<Outcome<Verb>> {
  const caller = respond as Caller;
  const client = await connectLocal(openHome(process.env));
  if (client) return (await client.request(verb, input, caller)) as Outcome<Verb>;
  const reeve = await open("store");
  try {
    return (await reeve.operations[verb](input, caller)) as Outcome<Verb>;
  } finally {
    await reeve.close();
  }
}

/** With no Reeve running, one runs inside this process for as long as the talk lasts. */
export async function talk(
  open: Open,
  use: (client: LocalClient) => Promise<number>,
): Promise<number> {
  const home = openHome(process.env);
  let own: Reeve | undefined;
  try {
    for (let attempt = 1; ; attempt++) {
      const client = await connectLocal(home);
      if (client) return await use(client);
      try {
        own = await open("terminal");
      } catch (error) {
        if (!(error instanceof Problem && error.exitCode === 3) || attempt >= ATTEMPTS) throw error;
        await sleep(200);
      }
    }
  } finally {
    await own?.close();
  }
}
