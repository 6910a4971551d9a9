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
  });
});
