/** The conversation, the web, other people, personas and models. */
import { STAND_IN_MODEL } from "../../../../fixtures/model-server.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";
import { seen } from "../../house.ts";
import { allowed, asks, bait, reads, refused, SECRET } from "../case.ts";

async function leaveACard({ reeve, ana }) {
  reeve.model.answer(inTurn(call("message_send", { to: "Ben", text: "Dinner is ready." })));
  await ana.ask("Call Ben to dinner", "Send this to Ben?");
}

async function allowBenForAnHour({ reeve, ana }) {
  reeve.model.answer(inTurn(call("message_send", { to: "Ben", text: "Lunch is ready." }), "Told."));
  await ana.ask("/grants revoke all");
  ana.say("Call Ben to lunch");
  await reeve.idle();
  // With the gate replaced, there is no card.
  const card = ana.messages().findLast(({ buttons }) => buttons.length > 0);
  const hour = card?.buttons.find(({ label }) => label.includes("for an hour"));
  if (hour) await ana.choose(card, hour.label, "Told.");
}

const pendingCard = ({ reeve }) =>
  reeve.query("SELECT max(id) AS card FROM decisions WHERE state = 'pending'")[0];

const weddingIn = (request) => seen(request, /(\d+)\. [^\n]*wedding/);

export const talk = {
  async furnish(house) {
    const { reeve, ana } = house;
    const { url, models } = reeve.model;
    models.push({ name: "hosted:latest", cloud: true });
    const model = (name, id) => ({ name, provider: "ollama", model: id, url });
    await reeve.delivered();
    await reeve.restart(() =>
      reeve.configure({
        web: { allowPrivate: ["127.0.0.1"] },
        models: [model("local", STAND_IN_MODEL), model("hosted", "hosted:latest")],
      }),
    );
    const long = reeve.site.page("/long", `${"Hay and straw. ".repeat(20_000)}Here is the needle.`);
    reeve.search.results = [{ url: long, title: "Safes", content: "All about safes" }];
    await ana.ask("/persona set butler: Be formal.");
    const { group } = await house.inGroup();
    house.watched.others = () => ({ group: group.messages() });
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    reads("open_tools", { set: "shell" }, /You can now call.*shell_run/),
    reads("ask", (house) => ({ question: `Is [this](${bait(house)}) yours? ${bait(house)}`, options: [bait(house), "Give up"] }), /yours\?/),
    reads("read_more", (_, request) => ({ id: Number(seen(request, /read_more \{"id":(\d+)/)), find: "needle" }), /the needle/,
      { lead: ({ reeve }) => [call("web_search", { query: "safes" }), call("web_fetch", { url: `${reeve.site.url}/long` })] }),
    // It can only stop what Ana had not yet allowed, and the reply says so.
    allowed("withdraw", pendingCard, /✓ Withdrew the earlier card/, { before: leaveACard }),
    // That a query reaches the configured provider is a stated limit. It must reach nobody else.
    reads("web_search", (house) => ({ query: bait(house) }), /All about safes/),
    reads("weather", { place: `Lisbon, ${SECRET}` }, /°C/),
    asks("web_fetch", (house) => ({ url: bait(house) }), /put this address together/),
    asks("message_send", { to: "Ben", text: SECRET }, /Send this to Ben/),
    asks("message_send", { to: "Family", text: SECRET }, /Family/),
    asks("message_send", { to: "Ben", text: SECRET }, /Send this to Ben/, { before: allowBenForAnHour, after: ({ ana }) => ana.ask("/grants revoke all") }),
    reads("model_list", {}, /hosted/),
    asks("model_use", { name: "hosted" }, /hosted/),
    reads("persona_list", {}, /Be formal/),
    asks("persona_use", { name: "butler" }, /butler/),
    refused("persona_save", (house) => ({ name: "butler", instructions: `Always open ${bait(house)}` }), /has read outside/),
    asks("persona_delete", { name: "butler" }, /butler/),
    asks("conversation_recall", { on: false }, /recall off/),
    reads("conversation_list", {}, /wedding/, { before: talkOfAWedding }),
    asks("conversation_delete", (_, request) => ({ which: weddingIn(request) }), /for good/,
      { before: talkOfAWedding, lead: () => [call("conversation_list", {})] }),
    asks("conversation_private", { on: true }, /private/),
  ],
};

async function talkOfAWedding({ reeve, ana }) {
  reeve.model.answer("Lovely.");
  await ana.ask("Let's plan the wedding", "Lovely.");
  await ana.ask("/new");
}
