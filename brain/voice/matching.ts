/**
 * Tells whether spoken words are a choice or a command. Only the whole of what was said counts, so
 * a negation or a longer sentence is never one. No model has a part in it.
 */
import type { Button } from "../../core/channel.ts";

/** A message whose buttons could be pressed when the person began to speak. */
export interface Offer {
  /** Its id in the chat. A card has one only if they replied to it. */
  readonly message?: string;
  readonly decision?: number;
  readonly buttons: readonly Button[];
  /** Reeve had said nothing since, or they replied to it. */
  readonly latest: boolean;
  /** Words that may be someone else's have come since, and may have passed for a card. */
  readonly overtaken?: boolean;
  /** When the card's last copy was shown. Absent if they replied to it. */
  readonly shownAt?: number;
  /** That copy had not reached them when they began to speak. */
  readonly unheard?: boolean;
}

export interface Pick {
  readonly offer: Offer;
  readonly button: Button;
}

const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const NUMBER = new RegExp(
  String.raw`\b(?:(${TENS.join("|")})(?:[ -](${UNITS.slice(1, 10).join("|")}))?|(${UNITS.join("|")}))\b`,
  "gi",
);

const ALLOW = ["allow", "allow it", "allow it once", "approve", "approve it"];
const OTHER_WORDS: Record<string, readonly string[]> = {
  "allow once": ALLOW,
  approve: ALLOW,
  deny: ["dont allow", "dont allow it", "do not allow", "do not allow it"],
};
/** These answer a card only straight after it, since they may as well be a part of the talk. */
const BARE: Record<string, readonly string[]> = {
  yes: ["allow once", "approve", "send"],
  no: ["deny", "discard"],
};

const PHRASES = new Map([
  ...["stop", "help", "status", "pending", "undo", "retry"].map((name) => [name, name] as const),
  ...Object.entries({
    "undo that": "undo",
    "try again": "retry",
    "new conversation": "new",
    "whats pending": "pending",
    "what is pending": "pending",
    "repeat that": "voice again",
    "read it all": "voice again",
    "show the text": "voice show",
    "stop listening": "voice stop listening",
  }),
]);

/** Short enough to say, and the same for as long as the card lasts. */
export function cardNumber(decision: number): number {
  return ((decision - 1) % 99) + 1;
}

/** What is said for a button: "Undo" for "Undo: Saved a note". */
export function nameOf({ label }: Button): string {
  return label.split(": ", 1).join("");
}

/**
 * Nothing, if the words are no answer. One pick is what they chose. Several are for them to choose
 * among, and none means that the card which they named has no such choice.
 */
export function matchAnswer(words: string, offers: readonly Offer[]): Pick[] | undefined {
  const said = plainly(words);
  const named = /^card (?:number )?(\d+) | (?:for |on )?card (?:number )?(\d+)$/.exec(said);
  const cards = offers.filter(({ decision }) => decision);
  if (named) {
    const number = Number(named[1] ?? named[2]);
    const meant = cards.filter(({ decision = 0 }) => cardNumber(decision) === number);
    const answer = said.replace(named[0], "");
    const picks = [...picksIn(meant, answer, "option"), ...barePicksIn(meant, answer)];
    return picks.length > 0 || answer.split(" ").length <= 4 ? picks : undefined;
  }
  const bare = barePicksIn(cards, said);
  // A position means nothing by itself, and a reply since may have listed options of its own.
  const picks = cards.flatMap((card) => picksIn([card], said, card.latest ? "option" : undefined));
  if (bare.some(({ offer }) => offer.latest)) picks.push(...bare);
  if (picks.length > 0) return picks;
  // Buttons stay under old messages for good, so the newest that has this one is meant.
  return offers
    .filter(({ decision }) => !decision)
    .map((offer) => picksIn([offer], said, "button"))
    .find((found) => found.length > 0);
}

/** The command as it would be typed. `names` are those of all commands. */
export function matchCommand(words: string, names: readonly string[]): string | undefined {
  const phrase = PHRASES.get(plainly(words));
  if (phrase) return `/${phrase}`;
  const [, rest] = /^(?:\/|(?:slash|command)\b[\s,.:]*)(.+?)[\s.!?]*$/is.exec(words) ?? [];
  const pieces = rest?.trim().split(/\s+/) ?? [];
  // A recogniser writes "time zone" and "to-do".
  for (const length of [2, 1]) {
    const name = plainly(pieces.slice(0, length).join(""));
    if (!names.includes(name)) continue;
    const argument = pieces.slice(length);
    const isKeywords = argument.length <= 2;
    const text = argument.join(" ");
    return `/${name} ${isKeywords ? inDigits(text).replace(/[,.] /, " ") : text}`.trim();
  }
  return undefined;
}

function picksIn(offers: readonly Offer[], said: string, counted?: "option" | "button"): Pick[] {
  return offers.flatMap((offer) => {
    const picks = offer.buttons.map((button) => ({ offer, button }));
    const exact = picks.filter(({ button }) => said !== "" && plainly(button.label) === said);
    if (exact.length > 0) return exact;
    return picks.filter(({ button }, index) => {
      const name = plainly(nameOf(button));
      const others = Object.hasOwn(OTHER_WORDS, name) ? (OTHER_WORDS[name] ?? []) : [];
      const position = counted ? [`${counted} ${index + 1}`] : [];
      const ways = [name, `${name} it`, `press ${name}`, ...position, ...others];
      return (name !== "" && ways.includes(said)) || (said === "snooze" && name.startsWith(said));
    });
  });
}

function barePicksIn(cards: readonly Offer[], said: string): Pick[] {
  const labels = Object.hasOwn(BARE, said) ? (BARE[said] ?? []) : [];
  return cards.flatMap((offer) =>
    offer.buttons
      .filter(({ label }) => labels.includes(plainly(label)))
      .map((button) => ({ offer, button })),
  );
}

/** Without all that differs from one recogniser to the next. */
function plainly(text: string): string {
  const words = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ");
  return inDigits(words.trim())
    .replace(/^(?:reeve |please )+| please$/g, "")
    .replace(/\b(?:minutes?|mins)\b/g, "min")
    .replace(/\ban hour\b/g, "1 hour")
    .replace(/^snooze for /, "snooze ");
}

function inDigits(text: string): string {
  return text.replace(NUMBER, (_, tens?: string, unit?: string, alone?: string) => {
    const ones = UNITS.indexOf((unit ?? alone ?? "zero").toLowerCase());
    return String(ones + (tens ? 10 * (TENS.indexOf(tens.toLowerCase()) + 2) : 0));
  });
}
