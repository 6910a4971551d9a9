/** A Reeve to live in, and a record of what its people are to find when a later version opens it. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { backUp } from "../../../../admin/backup/backup.ts";
import { homeAt } from "../../../../core/home.ts";
import { Secrets } from "../../../../core/secrets.ts";
import { orderFor, put, restoreInto } from "../../../../fixtures/backups.ts";
import { startEmbeddingServer } from "../../../../fixtures/embedding-server.ts";
import { git } from "../../../../fixtures/household.ts";
import { withJobs } from "../../../../fixtures/jobs.ts";
import { scratchFolder } from "../../../../fixtures/scratch.ts";
import { never } from "../../../../fixtures/world.ts";
import { fileFor, pack, portsOf } from "../kept-home.ts";

/** Picks the calls to Telegram that are for this user's chat. */
export const isFor = (user) => (call) => Number(call.chat_id) === user.id;

export async function* halfAnAnswer() {
  yield "The first half of a long answer, which is shown while the rest is being written. ";
  await never();
}

export async function startMaking({ config = () => ({}), speech, ...options } = {}) {
  const embedder = await startEmbeddingServer({ models: [{ name: "meanings", dimensions: 32 }] });
  onTestFinished(embedder.close);
  const embeddings = { provider: "ollama", model: "meanings", url: embedder.url };
  const world = await withJobs({ ...options, config: (its) => ({ embeddings, ...config(its) }) });
  const { reeve, ana } = world;
  const promises = {
    accounts: { Ana: ana.id },
    secrets: {},
    histories: {},
    meanings: {},
    uploads: [],
    story: [],
  };
  const promise = (user, step, ...sees) =>
    void promises.story.push({ who: user.name, ...step, sees });

  return {
    ...world,
    /** A step of the story: the user `says`, `presses` or `waits`, and then sees these words, so many `times`. */
    promise,
    promisePress(user, card, label, ...sees) {
      const { data } = card.buttons.find((button) => button.label === label);
      promise(user, { presses: { card: { id: card.id, chat: card.chat }, data } }, ...sees);
    },
    /** By this step of the story, the model has been shown all these words in one prompt. */
    promiseRead: (...read) => void promises.story.push({ read }),
    /** When all is quiet, each of these words is in one message to the user, old or new, and no more. */
    promiseOnce: (user, ...once) => void promises.story.push({ who: user.name, once }),
    /** A file with this `text`, or a voice note that `speaks`, which Telegram will still hold. */
    upload(content) {
      const upload = { id: `file-${promises.uploads.length}`, ...content };
      promises.uploads.push(upload);
      return fileFor(upload, speech);
    },
    /** Checks that the answer has these words today, and promises that it will. */
    async lists(user, says, ...sees) {
      const { text } = await user.ask(says, sees[0]);
      for (const words of sees) expect(text).toContain(words);
      promise(user, { says }, ...sees);
    },
    async join(name, role = "member") {
      const user = await reeve.pair(name, role);
      promises.accounts[name] = user.id;
      return user;
    },
    secret(name, value) {
      new Secrets(homeAt(reeve.home), {}).set(name, value);
      promises.secrets[name] = value;
    },
    async history(folder) {
      const head = () => git(`${reeve.home}/${folder}`, "rev-parse", "HEAD").trim();
      await expect.poll(head).not.toBe("");
      promises.histories[folder] = head();
    },
    /** The query shares no word with the text, so only the stored vectors can find it. */
    findsByMeaning(query, words) {
      promises.meanings[query] = words;
    },
    put: (files) => put(reeve.home, files),
    /** Waits for a row, as in `stored("runs WHERE state = 'queued'")`. Each look moves the clock by `tick`. */
    async stored(rows, tick = 0) {
      const found = () => {
        reeve.clock.advance(tick);
        return reeve.query(`SELECT 1 FROM ${rows}`);
      };
      await expect.poll(found, { message: rows, interval: 50 }).not.toEqual([]);
    },
    async allowed(user, words, then) {
      await user.choose(await user.ask(words, "?"), "Allow once", then);
      await reeve.idle();
    },
    off: (delay) => world.offUntil(new Date(reeve.clock.now() + delay).toISOString()),
    /** Starts again on the database as a `kill -9` would leave it, without what a clean stop writes. */
    kill() {
      const files = ["reeve.db", "reeve.db-wal"].map((name) => join(reeve.home, name));
      const left = files.map((file) => readFileSync(file));
      return reeve.restart(() => {
        rmSync(join(reeve.home, "reeve.db-shm"), { force: true });
        for (const [at, file] of files.entries()) writeFileSync(file, left[at]);
      });
    },
    /** While Reeve is off. */
    async restoreBackup() {
      const file = join(scratchFolder(), "reeve.tar.gz");
      await backUp(orderFor(reeve.home), file);
      await restoreInto(reeve.home, file);
    },
    packed(more?) {
      const ports = portsOf(reeve, { embedder, ...(speech && { speech }) });
      return pack(reeve.home, ports, { now: reeve.clock.now(), ...promises, ...more });
    },
  };
}
