/** A Reeve to live in, and a record of what its people are to find when a later version opens it. */
import { expect, onTestFinished } from "vitest";
import { homeAt } from "../../../../core/home.ts";
import { Secrets } from "../../../../core/secrets.ts";
import { put } from "../../../../fixtures/backups.ts";
import { startEmbeddingServer } from "../../../../fixtures/embedding-server.ts";
import { git } from "../../../../fixtures/household.ts";
import { withJobs } from "../../../../fixtures/jobs.ts";
import { pack } from "../kept-home.ts";

export async function startMaking({ config = () => ({}), ...options } = {}) {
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
    story: [],
  };
  const promise = (user, step, ...sees) =>
    void promises.story.push({ who: user.name, ...step, sees });

  return {
    ...world,
    /** A step of the story: the user `says`, `presses` or `waits`, and then sees these words. */
    promise,
    promisePress(user, card, label, ...sees) {
      const { data } = card.buttons.find((button) => button.label === label);
      promise(user, { presses: { card: { id: card.id, chat: card.chat }, data } }, ...sees);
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
    packed() {
      const { telegram, model, site, search } = reeve;
      const servers = Object.entries({ telegram, model, site, search, embedder });
      const ports = Object.fromEntries(servers.map(([key, { url }]) => [key, new URL(url).port]));
      return pack(reeve.home, ports, { now: reeve.clock.now(), ...promises });
    },
  };
}
