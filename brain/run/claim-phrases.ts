/** The English ways to say that something was, or will be, done. */
import type { Deed } from "../../core/tool.ts";

export interface Claim {
  /** Any one of these backs it. */
  readonly deeds: readonly Deed[];
  /** "I saved it", "I'll save it", or with nobody named: "Saved." and "It has been saved". */
  readonly form: "done" | "promised" | "impersonal";
}

const THING = String.raw`(?:[^.!?\n]|\.(?=\w)){0,40}?`;
export const FILE = String.raw`(?:\b(?:file|folder|workspace|disk)\b|\w\.(?:md|txt|csv|json|html)\b)`;
const EVENT = String.raw`\b(?:reminder|alarm|timer|calendar)s?\b`;
/** What is changed in an answer itself, where no tool is needed. */
const NOT_WORDS = String.raw`(?! out\b|${THING}\b(?:word|sentence|paragraph|comma|line|clause|term)s?\b)`;

/** Each deed as done, and as promised. The first that matches a sentence names its deed. */
const PHRASES: readonly [readonly Deed[], done: string, promised: string][] = [
  [
    ["scheduled"],
    `(?:re)?scheduled|(?:set|created|added|put|saved|moved)${THING}${EVENT}`,
    `(?:remind|ping|notify|alert) you|send you a reminder|(?:re)?schedule|(?:set|create|add|put)${THING}${EVENT}`,
  ],
  [
    ["remembered", "saved"],
    String.raw`(?:added|committed|noted)${THING}\b(?:memory|your notes)|made a note|memori[sz]ed`,
    "remember (?:that|this|it)|make a note",
  ],
  [
    ["saved", "remembered"],
    String.raw`saved(?! you\b| the best\b)|stored|(?:written|wrote|created|updated|appended|added|put)${THING}${FILE}`,
    String.raw`save(?! you\b| the (?:best|rest|details)\b)|store|(?:write|create|update|append)${THING}${FILE}`,
  ],
  [
    ["sent"],
    "sent(?! you (?!an? (?:e-?mail|message|text)))|e-?mailed|mailed|messaged|texted|forwarded|replied to",
    String.raw`send(?! you\b)|e-?mail|message|text|forward`,
  ],
  [
    ["deleted"],
    `(?:deleted|cancell?ed)${NOT_WORDS}|removed${THING}(?:${FILE}|${EVENT})`,
    `(?:delete|cancel)${NOT_WORDS}`,
  ],
  [
    ["bought"],
    "bought|purchased|booked|paid(?! (?:\\w+ )?attention)|placed (?:the|your|an) order",
    "buy|book|pay for",
  ],
  [
    ["ran"],
    "executed|installed|restarted|(?:ran|run) (?:the|that|your) (?:command|script)",
    "install|restart (?:the|your) (?:server|service|machine|computer)",
  ],
];

/** Only an "I" that begins a clause claims anything: not "the list I sent", nor "if I saved it". */
const I = String.raw`(?:^|[,;:—–*_] ?|- |\b(?:and|so|but|then|now|yes|also) )I`;
const ADVERBS =
  "(?: (?:just|now|also|already|successfully|gone ahead and|go ahead and|be sure to|make sure to))*";
const SUBJECT = String.raw`^(?:the |your |a |that )?(?:reminder|file|e-?mail|message|note|summary|order|it)\b`;

const PATTERNS = PHRASES.flatMap(([deeds, done, promised]) => {
  const impersonal = [
    String.raw`^(?:${done})(?:[.!]?$| (?:it|that|the|your|to|for|as|in)\b[^,]*$| \x60)`,
    String.raw`${SUBJECT}${THING}\b(?:has been|is now)${ADVERBS} (?:${done})\b`,
    String.raw`${SUBJECT} (?:${done})(?:[.!]?$| (?:to|for|as|in)\b[^,]*$)`,
    ...(deeds[0] === "scheduled"
      ? [String.raw`^(?:the |your |a )?${EVENT} (?:is |has been )?(?:set|created)\b(?! by\b)`]
      : []),
  ];
  const forms = [
    ["done", String.raw`${I}(?:['’]ve| have)?${ADVERBS} (?:${done})\b(?! (?:nothing|no)\b)`],
    ["promised", String.raw`${I}(?:['’]ll| will|['’]m going to)${ADVERBS} (?:${promised})\b`],
    ["impersonal", impersonal.join("|")],
  ] as const;
  return forms.map(([form, source]) => ({ deeds, form, pattern: new RegExp(source, "i") }));
});

/** The patterns are slow to compile, and most of them need this. */
const NAMES_ITSELF = new RegExp(`${I}['’ ]`, "i");
const OPENER = /^\W*(?:(?:done|ok|okay|sure|alright|got it|great)\W+)?/i;

/** A reply ends its turn, so "I'm saving it" and "Let me save it" promise as "I'll save it" does. */
const UNDER_WAY = /\bI(?:['’]m| am)(?: now)? (\w+ing)\b/gi;
const VERBS = new Map(
  Object.entries({
    adding: "add",
    booking: "book",
    creating: "create",
    deleting: "delete",
    emailing: "email",
    forwarding: "forward",
    saving: "save",
    scheduling: "schedule",
    sending: "send",
    setting: "set",
    writing: "write",
  }),
);

export function claimIn(sentence: string): Claim | undefined {
  const bare = sentence
    .replace(OPENER, "")
    .replace(/\blet me\b/gi, "I'll")
    .replace(UNDER_WAY, (whole, word: string) =>
      VERBS.has(word) ? `I'll ${VERBS.get(word)}` : whole,
    );
  const isPersonal = NAMES_ITSELF.test(bare);
  return PATTERNS.find(
    ({ form, pattern }) => (isPersonal || form === "impersonal") && pattern.test(bare),
  );
}
