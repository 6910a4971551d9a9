/**
 * Fits what came before the current turn. Results give way before any turn does, and the turns that
 * had better be summarised are named while there is still room for them.
 */
import { isOutside } from "../../core/label.ts";
import { tokensIn, within } from "../../core/tokens.ts";
import type { Summarised } from "../compaction/summaries.ts";
import { isImage } from "../run/attached-file.ts";
import { isCall, type Step } from "../run/steps.ts";
import type { EarlierTurn } from "../run/transcripts.ts";
import { fence, scrub } from "./fence.ts";
import { restoreEarlier, shrinkEarlier, writeEarlier } from "./fitting.ts";
import { costOf } from "./messages.ts";
import { dayOf, type Style, type Written } from "./turn.ts";

const SUMMARY_SHARE = 0.12;
const LONGEST_SUMMARY = 1500;
/** Summarising begins at this share of the room for earlier turns, and leaves that one. */
const NEAR = 0.8;
const KEPT = 0.35;
/** Each turn is read for each prompt, so even the largest window holds no more. */
const MAX_TURNS = 100;

const HEADING = "[Summary of the earlier conversation]";
const SUMMARY = { kind: "your summary", name: "after reading outside content" };
const NOTHING: Written = { messages: [], labels: [], cut: false };

interface Sizing {
  readonly page: number;
  /** The most that a summary may take. */
  readonly summary: number;
  /** Calls in sight open their sets of tools, which leaves less. */
  roomBeside(calls: readonly Step[]): number;
  images(steps: readonly Step[], room: number): Style["images"];
}

export interface Past {
  /** Oldest first, after the summary. */
  readonly written: Written[];
  readonly calls: Step[];
  /** Newest first. */
  readonly surplus: EarlierTurn[];
  /** Some turns are left out. */
  readonly trimmed: boolean;
}

interface LeanTurn {
  readonly turn: EarlierTurn;
  readonly page: number;
  readonly written: Written;
  readonly cost: number;
  /** Those in sight. */
  readonly calls: readonly Step[];
  /** It has results or images that could be put back. */
  readonly cleared: boolean;
}

/** A turn reads the same in prompt after prompt, so it is written once for as long as its steps are kept. */
const LEAN = new WeakMap<readonly Step[], LeanTurn>();

export function summaryRoom(room: number): number {
  return Math.min(Math.floor(room * SUMMARY_SHARE), LONGEST_SUMMARY);
}

/** Each turn with its results cleared. */
export function leanTurns(turns: readonly EarlierTurn[], page: number): LeanTurn[] {
  return turns.map((turn) => {
    const known = LEAN.get(turn.steps);
    return known?.page === page && isSame(known.turn, turn) ? known : writeLean(turn, page);
  });
}

function isSame(one: EarlierTurn, other: EarlierTurn): boolean {
  return (
    one.folded === other.folded && one.stopped === other.stopped && one.lastStep === other.lastStep
  );
}

function writeLean(turn: EarlierTurn, page: number): LeanTurn {
  const written = writeEarlier(turn, page);
  const calls = turn.folded ? [] : turn.steps.filter(isCall);
  const cleared = calls.length > 0 || (!turn.folded && turn.steps.some(isImage));
  const lean = { turn, page, written, cost: costOf(written.messages), calls, cleared };
  LEAN.set(turn.steps, lean);
  return lean;
}

export function costOfAll(turns: readonly LeanTurn[]): number {
  return turns.reduce((sum, { cost }) => sum + cost, 0);
}

export function fitPast(summarised: Summarised, lean: readonly LeanTurn[], sizing: Sizing): Past {
  const { page, roomBeside, images } = sizing;
  const summary = writeSummary(summarised, Math.min(sizing.summary, roomBeside([])));
  const taken = summary === NOTHING ? 0 : costOf(summary.messages);
  const shown: LeanTurn[] = [];
  let calls: Step[] = [];
  let room = roomBeside(calls) - taken;
  let used = 0;
  for (const each of lean) {
    const more = each.calls;
    const left = (more.length > 0 ? roomBeside([...calls, ...more]) - taken : room) - used;
    const fits = each.cost <= left;
    // The latest turn is what "make it shorter" speaks of, so it is shrunk before it is left out.
    const written = fits
      ? each.written
      : shown.length === 0 && shrinkEarlier(each.turn, left, page);
    if (!written) break;
    const cost = fits ? each.cost : costOf(written.messages);
    shown.push(fits ? each : { ...each, written, cost });
    calls = more.length > 0 ? [...calls, ...more] : calls;
    room = left + used;
    used += cost;
  }
  const written = shown.map(({ turn, written, cost, cleared }) => {
    const left = room - used + cost;
    const whole = cleared && restoreEarlier(turn, left, page, images(turn.steps, left));
    if (whole) used += costOf(whole.messages) - cost;
    return whole || written;
  });
  const trimmed = shown.length < lean.length;
  const surplus = lean.slice(keptOf(shown, room));
  const near = costOfAll(lean) > room * NEAR && costOfAll(surplus) > sizing.summary;
  return {
    written: [summary, ...written.reverse()],
    calls,
    surplus: trimmed || near || lean.length > MAX_TURNS ? surplus.map(({ turn }) => turn) : [],
    trimmed,
  };
}

/** How many of the newest turns stay word for word. The latest always does, if it is in sight. */
function keptOf(shown: readonly LeanTurn[], room: number): number {
  let used = 0;
  const over = shown.findIndex(({ cost }, index) => {
    used += cost;
    return index > 0 && (used > room * KEPT || index >= MAX_TURNS * KEPT);
  });
  return over < 0 ? shown.length : over;
}

/** A summary that is too long loses its end. A folded one holds nothing that anyone but code wrote. */
export function writeSummary({ latest, foldedAt }: Summarised, room: number): Written {
  const folded = foldedAt && `[Folded away: a summary of earlier messages, ${dayOf(foldedAt)}]`;
  const write = (content: string): Written => {
    const outside = latest && isOutside(latest.label);
    const text = outside ? fence({ source: SUMMARY, content }) : content;
    const lines = [latest && `${HEADING}\n${text}`, folded].filter(Boolean);
    const messages = [{ role: "user", text: lines.join("\n") }] as const;
    return { messages: [...messages], labels: latest ? [latest.label] : [], cut: false };
  };
  if (!latest && !folded) return NOTHING;
  const left = room - costOf(write("").messages) - tokensIn("\n\n");
  return left > 0 ? write(within(scrub(latest?.text ?? ""), left)) : NOTHING;
}
