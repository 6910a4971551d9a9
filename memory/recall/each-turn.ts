/** What a turn is reminded of without asking. Outside content comes only as a reference. */
import { mayShow } from "../../core/channel.ts";
import { CODE, isOutside, trusted } from "../../core/label.ts";
import { payerOf } from "../../core/payer.ts";
import type { Person, RunContext } from "../../core/person.ts";
import { tokensIn } from "../../core/tokens.ts";
import { head } from "../../core/words.ts";
import type { Fading } from "../memories/fading.ts";
import { phrasesIn, shareIn, topicsOf } from "../memories/likeness.ts";
import type { Kept, Memories } from "../memories/memories.ts";
import { sentencesOf } from "../memories/own-words.ts";
import type { Wordings } from "../memories/wordings.ts";
import { type Scope, scopesOf } from "../scope.ts";
import type { Hit, Index } from "../search/item.ts";
import { type Citing, citedDate, kindOf } from "./citing.ts";
import type { Piece } from "./piece.ts";

const MAX_TRIGGERED = 5;
const PROFILE_SHARE = 1 / 3;
const MEMORIES = 8;
const PASSAGES = 3;
const PASSAGE_TOKENS = 80;
const SEARCHED = 24;
const QUERY_LENGTH = 2000;
/** The least match for one's own memory, and for anything else. */
const LOOSELY = 0.1;
const WELL = 0.5;
const FENCE_TOKENS = 20;

export interface Turn {
  readonly context: RunContext;
  readonly run: number;
  /** What the requester typed. */
  readonly words: string;
  /** For all but the memories that a trigger calls up, which always come whole. */
  readonly tokens: number;
  /** Its key in the history. Its lines are left out from `since` on, since the prompt has those. */
  readonly conversation?: string;
  readonly since?: number;
  /** The conversation holds local-only text, which the words may repeat. */
  readonly localOnly?: boolean;
  readonly signal: AbortSignal;
}

export class TurnRecall {
  constructor(
    private readonly parts: {
      index: Index;
      memories: Memories;
      wordings: Wordings;
      fading: Fading;
      citing: Citing;
    },
  ) {}

  /** In order: what a trigger calls up, the profile, memories that match, then anything else that does. */
  async forTurn(turn: Turn): Promise<Piece[]> {
    const { index, memories, wordings, fading, citing } = this.parts;
    const { context, words, tokens, conversation, since = 0, signal } = turn;
    const { person } = context;
    const scopes = scopesOf(context);
    if (context.unrecalled || scopes.length === 0) return [];
    const payer = payerOf(context, turn.run);
    const localOnly = turn.localOnly || context.private;
    const query = { text: head(words, QUERY_LENGTH), scopes, localOnly, payer, limit: SEARCHED };
    const except = conversation ? { thread: conversation, since } : undefined;
    const found = await Promise.all([
      index.find({ ...query, kinds: ["memory"] }, signal),
      index.find({ ...query, kinds: ["note", "message", "summary"], except }, signal),
    ]);
    if (signal.aborted) return [];
    // Even a reference would tell a client that local-only text matches its words.
    const isShown = ({ label }: Pick<Hit, "label">) => mayShow(context.address, label);
    const [remembered = [], others = []] = found.map((hits) => hits.filter(isShown));

    const pieces: Piece[] = [];
    const shown = new Set<number>();
    let spent = 0;
    const take = (piece: Piece | undefined, upTo = tokens): boolean => {
      const cost = piece ? tokensIn(piece.text) + (piece.source ? FENCE_TOKENS : 0) : 0;
      if (!piece || spent + cost > upTo || !isShown(piece)) return false;
      spent += cost;
      pieces.push(piece);
      return true;
    };
    const show = (memory: Kept, upTo: number): boolean => {
      const whole = isOutside(memory.label) ? undefined : citing.memory(person, memory);
      const taken = shown.has(memory.number) || take(whole, upTo);
      if (taken) shown.add(memory.number);
      return taken;
    };
    const bringUp = (memory: Kept, upTo: number) => {
      if (!isShown(memory)) return;
      if (!show(memory, upTo)) take(referenceTo(`memory ${memory.number}`, memory, person), upTo);
      else if (!context.private) fading.use(memory);
    };

    const triggered = this.#triggered(scopes, words);
    for (const memory of triggered) bringUp(memory, Number.POSITIVE_INFINITY);
    // What a trigger calls up comes on top of the budget.
    spent = 0;
    if (scopes.includes(person.id)) {
      for (const memory of memories.standing(person.id)) show(memory, tokens * PROFILE_SHARE);
    }
    for (const memory of this.#matching(person, remembered, query.text)) {
      if (!triggered.some(({ number }) => number === memory.number)) bringUp(memory, tokens);
    }
    const topics = topicsOf(query.text);
    const isTold = ({ key }: Hit) =>
      wordings.isAside(key) || wordings.tiedTo(key).some(({ memory }) => shown.has(memory));
    const passages = others
      .filter((hit) => hit.match >= WELL)
      .filter((hit) => hit.kind !== "message" || !(isQuestion(hit.text) || isTold(hit)));
    for (const hit of passages.slice(0, PASSAGES)) {
      const piece = citing.passage(person, hit, topics, PASSAGE_TOKENS);
      take(piece?.source ? referenceTo(`a ${kindOf(hit)}`, hit, person) : piece);
    }
    return pieces.filter(({ text }, at) => pieces.findIndex((each) => each.text === text) === at);
  }

  #triggered(scopes: readonly Scope[], words: string): Kept[] {
    const candidates = this.parts.memories.triggered(scopes);
    if (candidates.length === 0) return [];
    const isSaid = phrasesIn(words);
    return candidates.filter(({ triggers }) => triggers.some(isSaid)).slice(0, MAX_TRIGGERED);
  }

  /** Another person's memory exposes the run, so it has to be worth that. The best brings its links. */
  #matching(person: Person, hits: readonly Hit[], words: string): Kept[] {
    const { memories } = this.parts;
    const isOwn = ({ label }: Pick<Hit, "label">) =>
      label.author === person.id && !isOutside(label);
    const found = hits
      // A long message matches nothing well, but may hold most of a memory.
      .filter(
        (hit) =>
          Math.max(hit.match, shareIn(words, topicsOf(hit.text))) >= (isOwn(hit) ? LOOSELY : WELL),
      )
      .slice(0, MEMORIES)
      .flatMap(({ key }) => memories.byKey(key) ?? []);
    const linked = found[0] ? memories.related(found[0], person).filter(isOwn) : [];
    return [...found, ...linked.filter(({ key }) => !found.some((each) => each.key === key))];
  }
}

/** Holds nothing that anyone but code wrote. */
function referenceTo(what: string, item: { at: number }, reader: Person): Piece {
  const text = `[Not shown: ${what}, ${citedDate(item, reader)}. It may help: call recall to read it.]`;
  return { text, label: trusted(CODE) };
}

function isQuestion(text: string): boolean {
  return /[?？]$/.test(text) && sentencesOf(text).length === 1;
}
