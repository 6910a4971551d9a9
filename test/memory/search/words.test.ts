import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY } from "../../../core/clock.ts";
import { seeded } from "../../drills/parsers/property.ts";
import { openIndex } from "./shelf.ts";

const TEXTS = {
  cafe: "We met at the Café São João",
  street: "Die Straße nach Łódź",
  greek: "Ο καφές είναι έτοιμος",
  russian: "Ёлка стоит в Москве",
  cat: "我家有一只猫，名字是小白",
  dentist: "下周三的牙医预约改到下午",
  tokyo: "東京でラーメンを食べました",
  kyoto: "京都のお寺はきれいです",
  phone: "新しいiPhoneを買った",
  korean: "내일 서울에서 만나요",
  thai: "ฉันชอบกินข้าวผัด",
  hindi: "मुझे किताब पसंद है",
  bought: "I bought two paintings for the children",
  band: "The Who",
  will: "Lunch with Will",
  code: "Use NEAR(a b) AND col:value in the C++ module",
};

describe("keyword search", () => {
  it("finds words in any script, however they are accented or inflected", () => {
    const { put, words } = openIndex();
    for (const text of Object.values(TEXTS)) put(text);
    const expected = [
      ["cafe sao joao", "cafe"],
      ["CAFE\u0301", "cafe"],
      ["strasse", "street"],
      ["lodz", "street"],
      ["ΚΑΦΕΣ", "greek"],
      ["елка", "russian"],
      ["猫", "cat"],
      ["我的猫叫什么？", "cat"],
      ["牙医", "dentist"],
      ["東京", "tokyo"],
      ["ﾗｰﾒﾝ", "tokyo"],
      ["きれい", "kyoto"],
      ["ｉＰｈｏｎｅ", "phone"],
      ["서울", "korean"],
      ["ข้าวผัด", "thai"],
      ["किताब", "hindi"],
      ["What did I buy?", "bought"],
      ["my child's painting", "bought"],
      ["when did I see Will", "will"],
      ['"near" OR (col:* NOT ^c++', "code"],
    ];
    expect(expected.map(([query]) => [query, words(query)])).toEqual(
      expected.map(([query, name]) => [query, [TEXTS[name]]]),
    );
    expect(words("the who")[0]).toBe(TEXTS.band);
    expect(words("what is the zebra")).toEqual([]);
  });

  it("reads nothing in a query or a text as syntax, and leaves the index sound", () => {
    const { put, words, index, store } = openIndex();
    const syntax = fc.constantFrom(
      ...`" ' * ^ : ( ) { } - + , \0 \ud800 AND OR NOT NEAR`.split(" "),
    );
    const piece = fc.oneof(syntax, fc.string({ unit: "binary", maxLength: 4 }));
    const text = fc.array(piece).map((pieces) => pieces.join(""));
    store.transaction(() =>
      fc.assert(
        fc.property(text, (noise) => {
          put(`${noise} marker`, { key: "one" });
          expect(words(`${noise} marker`)).toHaveLength(1);
          expect(words(noise).length).toBeLessThan(2);
        }),
        seeded(100),
      ),
    );
    index.remove("memory", "one");
    store.run("CREATE VIRTUAL TABLE temp.known USING fts5vocab(main, search_words, row)");
    expect(store.all("SELECT term FROM known")).toEqual([]);
  });

  it("keeps to the scopes and kinds asked for, and other scopes change no result", async () => {
    const { put, words, hits } = openIndex();
    put("The alarm code is 4471");
    put("The alarm is by the door", { kind: "note", scope: "shared" });
    const before = await hits("alarm code");
    for (let number = 0; number < 200; number++) put(`alarm code ${number}`, { scope: "ben" });
    expect(await hits("alarm code")).toEqual(before);
    expect(words("alarm code", { scopes: ["ana", "shared"] })).toHaveLength(2);
    expect(words("alarm", { scopes: ["ana", "shared"], kinds: ["note"] })).toHaveLength(1);
    expect(words("alarm", { scopes: [] })).toEqual([]);
  });

  it("finds an answer by its question, until the question is removed", () => {
    const { talk, words, index } = openIndex();
    talk("a", ["Ben: Where is the spare key?"]);
    talk("b", ["Ben: Nice weather"]);
    talk("a", ["Ana: Under the blue pot"]);
    expect(words("spare key")).toEqual(["Where is the spare key?", "Under the blue pot"]);
    index.remove("message", "a Ben: Where is the spare key?");
    expect(words("spare key")).toEqual([]);
  });

  it("prefers the speaker and the days that a query names", () => {
    const { talk, words, clock } = openIndex();
    talk("a", ["Ana: Climbed the north face"], { at: Date.parse("2025-05-10") });
    talk("b", ["Ben: Climbed a wall, Ana"], { at: Date.parse("2025-08-03") });
    talk("c", ["Cleo: Climbed a tree"], { at: clock.now() - DAY });
    talk("d", ["Cleo: Climbed a ladder"], { at: Date.parse("2024-01-01") });
    expect(words("What did Ana climb?")[0]).toBe("Climbed the north face");
    for (const when of ["in May", "on 10 May 2025", "May 9th, 2025", "2025-05-10", "2025年5月"]) {
      expect(words(`climbing ${when}`)[0], when).toBe("Climbed the north face");
    }
    expect(words("what happened yesterday")).toEqual(["Climbed a tree"]);
  });

  it("does not let a long history crowd out a memory, and ranks a faded one lower", () => {
    const { put, talk, words, index, store } = openIndex();
    put("The dentist is Dr Sousa");
    put("The dentist is in Porto");
    const lines = Array.from({ length: 400 }, (_, number) => `Ana: dentist visit ${number}`);
    store.transaction(() => talk("a", lines));
    expect(words("dentist").slice(0, 2)).toEqual([
      "The dentist is in Porto",
      "The dentist is Dr Sousa",
    ]);
    index.reweigh("memory", "The dentist is in Porto", 0.9);
    expect(words("dentist")[0]).toBe("The dentist is Dr Sousa");
  });

  it("says how much of the query an item holds itself", async () => {
    const { put, hits } = openIndex();
    put("My sister lives in Oslo");
    const matchOf = async (query) => (await hits(query))[0].match;
    expect(await matchOf("Where does my sister live?")).toBe(1);
    expect(await matchOf("Oslo weather")).toBe(0.5);
    expect(await matchOf("what is in it")).toBe(0);
  });

  it("replaces an item that is put again", () => {
    const { put, words, index } = openIndex();
    put("I drive a Fiat", { key: "car" });
    put("I drive a Volvo", { key: "car" });
    expect([words("Fiat"), words("drive")]).toEqual([[], ["I drive a Volvo"]]);
    put("I drive a Volvo", { key: "car", scope: "shared" });
    expect([words("drive"), index.keys("memory", "shared")]).toEqual([[], ["car"]]);
  });
});

it("leaves out the end of a thread on request, also after an old line was indexed anew", () => {
  const { put, words } = openIndex();
  const say = (text, at) => put(text, { kind: "message", key: `${at}`, thread: "talk", at });
  const earlier = () => words("heron", { except: { thread: "talk", since: 100 } });
  for (const at of [10, 200, 300]) say(`heron at ${at}`, at);
  expect(earlier()).toEqual(["heron at 10"]);
  say("heron, mended", 10);
  expect(earlier()).toEqual(["heron, mended"]);
});
