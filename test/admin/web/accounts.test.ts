import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { findHome } from "../../../core/home.ts";
import { SecretsFile } from "../../../core/secrets-file.ts";
import { addAccount, addMailbox, mailboxFields } from "../../../fixtures/accounts.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { DOVECOT, PASSWORD, startMail } from "../../../fixtures/mail.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

describe.skipIf(!DOVECOT)("the Accounts page", () => {
  test("saves only an account that signs in, and only its person sees or changes it", async () => {
    const reeve = await startReeve();
    await reeve.pair("Ana");
    const ben = await reeve.pair("Ben", "member");
    const provider = await startMail({ address: "ana@home.test" });
    onTestFinished(provider.close);
    const fields = mailboxFields(provider, PASSWORD);
    const [owner, member] = [await signIn(reeve), await signIn(reeve, ben)];
    const save = async (site, more) =>
      (await site.post("/accounts/save", { ...fields, ...more })).words;
    const secrets = () => [...new SecretsFile(findHome(reeve.env)).read().values()];

    expect(await save(member)).toContain("That address is private");
    expect(provider.imap.said()).toBe("");
    expect(await save(owner, { password: "wrong-password" })).toContain(
      "does not accept the login",
    );
    // What is typed is a password, and never the name of someone's secret.
    expect(await save(owner, { password: "env:TELEGRAM_BOT_TOKEN" })).toContain("does not accept");
    expect(await save(owner, { imapHost: "imap.home.test" })).toContain("without TLS");
    expect(await save(owner, { imapPort: "many" })).toContain("IMAP port: write a whole number");
    expect(secrets()).toEqual([]);

    expect(await save(owner)).toContain("Signed in as ana@home.test , with 0 unread mails");
    expect(await save(owner, { name: "Mail" })).toContain("already have an account named");
    expect((await owner.get("/accounts")).markup).not.toContain(PASSWORD);
    expect(JSON.stringify(reeve.query("SELECT * FROM connectors"))).not.toContain(PASSWORD);
    expect(readFileSync(join(reeve.home, "config.yaml"), "utf8")).not.toContain("home.test");
    expect((await member.get("/accounts")).words).not.toContain("ana@home.test");
    for (const action of ["save", "test", "mark", "remove"])
      expect((await member.post(`/accounts/${action}`, { ...fields, id: 1 })).words).toContain(
        "has been removed",
      );

    // The household's own server is open to a member once an owner uses it.
    await addAccount(reeve, { ...fields, person: ben });
    await owner.post("/accounts/remove", { id: 1 });
    await ben.ask("/mail", "That address is private");
    expect(secrets()).toEqual([PASSWORD]);
    expect((await owner.get("/settings?tab=Secrets")).words).toContain("There are none yet");
  });

  test("a refresh token's successor is stored, from the first try on", async () => {
    const reeve = await startReeve();
    const ana = await reeve.pair("Ana");
    const provider = await startMail({ clock: reeve.clock, address: "ana@home.test", oauth: true });
    onTestFinished(provider.close);
    const { url, client, used } = provider.tokens;
    const oauth = { tokenUrl: url, clientId: client.id, clientSecret: client.secret };
    await ana.ask("/agents triage off");
    await addAccount(reeve, {
      ...mailboxFields(provider, ""),
      ...oauth,
      refreshToken: "refresh-0",
    });
    await ana.ask("/mail", "0 mails");
    await ana.ask("/mail", "0 mails");
    await reeve.delivered();
    await reeve.restart();
    await ana.ask("/mail", "0 mails");
    expect(used).toEqual(["refresh-0", "refresh-1", "refresh-2"]);
  });

  test("mail from an account that is local only reaches no model elsewhere", async () => {
    const reeve = await startReeve({
      config({ model }) {
        model.models.push("big:cloud");
        const entry = (name) => ({ provider: "ollama", model: name, url: model.url });
        return { models: [entry("big:cloud"), entry(model.models[0])] };
      },
    });
    const ana = await reeve.pair("Ana");
    const mailbox = await addMailbox(reeve, { localOnly: true });
    await mailbox.user({ name: "Clinic" }).say("Your dose is 40 mg.", { subject: "Results" });
    reeve.model.answer(inTurn(call("mail_search", { query: "unread" }), "It is 40 mg."));

    await ana.ask("Any mail?", "It is 40 mg.");
    await ana.ask("Again?", "It is 40 mg.");
    const told = reeve.model.requests.filter(({ raw }) => JSON.stringify(raw).includes("40 mg"));
    expect(reeve.model.requests[0].raw.model).toBe("big:cloud");
    expect([...new Set(told.map(({ raw }) => raw.model))]).toEqual([reeve.model.models[0]]);

    // Nor can a model that has read nothing get at it by a guessed id, or by what fails to match.
    for (const [attempt, told, model] of [
      [call("mail_reply", { id: "m1", body: "Hi" }), "Look at that mail first", "big:cloud"],
      [call("mail_search", { query: "cancer" }), "No mail matches", reeve.model.models[0]],
    ]) {
      await ana.ask("/new");
      reeve.model.answer(inTurn(attempt, ({ messages }) => messages.at(-1).content));
      await ana.ask("Try it", told);
      expect(reeve.model.latest().raw.model).toBe(model);
    }
  });
});
