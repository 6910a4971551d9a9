/** The profile of a chat page: where it is, and which of its controls does what. */
import { z } from "zod";
import { flag, refuser, section, text, wholeNumber } from "./config-values.ts";

const SELECTOR_FIX = 'write a CSS selector, such as "#prompt" or "button.send"';
const ESCAPED_OR_QUOTED = /\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const BRACKETED = /\[[^[\]()"']+\]|\([^[\]()"']+\)/g;
/** A bracket or quote left open, a sign that no selector has, or one with nothing to apply to. */
const MALFORMED =
  /[[\]()"'{}<;/=!?@$%^]|[.#](?![\p{L}_-])|:(?![a-z:-])|^[,>+~]|[,>+~]\s*([,>+~]|$)/iu;

/** Only its shape: whether it finds anything, the page alone can tell. */
function isSelector(written: string): boolean {
  const outer = (rest: string): string => {
    const less = rest.replace(BRACKETED, " _");
    return less === rest ? rest : outer(less);
  };
  return !MALFORMED.test(outer(written.replace(ESCAPED_OR_QUOTED, "_")));
}

const selector = text
  .max(500, { error: "write a selector of 500 characters at most", abort: true })
  .regex(/^\P{Cc}*$/u, { error: "write it on one line, with no control character", abort: true })
  .refine(isSelector, SELECTOR_FIX);

export const pageProfile = section({
  /** Where a new thread begins. */
  url: z
    .url({ protocol: /^https?$/, error: "write an address that starts with http:// or https://" })
    .refine((value) => !/^\w+:\/\/[^/]*@/.test(value), "write it without a user name or password"),
  input: selector,
  /** Without it, Enter is pressed. */
  submit: selector.optional(),
  busy: selector,
  answer: selector,
  continue: selector.optional(),
  newChat: selector.optional(),
  /** Parts of an answer that the model didn't write. */
  ignore: selector.optional(),
  login: selector.optional(),
  captcha: selector.optional(),
  limit: selector.optional(),
  error: selector.optional(),
  /** The owner's word that the page passes nothing on to a hosted service. */
  local: flag.default(false),
  personaEvery: wholeNumber(1, 1000).default(10),
  /** Seconds for the page to show a control, or to begin an answer. */
  patience: wholeNumber(1, 300).default(20),
  /** Milliseconds for which an answer has to stand still. */
  settle: wholeNumber(50, 60_000).default(1000),
}).superRefine((profile, context) => {
  const controls = ["input", "submit", "busy", "answer", "continue"] as const;
  for (const key of controls) {
    const first = controls.find((each) => profile[each] === profile[key]);
    if (profile[key] === undefined || first === key) continue;
    refuser(context)(key, `write a selector of its own: this one is that of ${first}`);
  }
});

export type PageProfile = z.output<typeof pageProfile>;

export const webModel = { profile: pageProfile.optional() };

/** For a whole entry of `models`. */
export function checkWebModel(entry: Record<string, unknown>, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  if (entry.provider !== "web") {
    if (entry.profile) refuse("profile", "remove it, or set provider to web");
    return;
  }
  if (!entry.profile) refuse("profile", "add it, or run `reeve web-model save NAME FILE`");
  for (const key of ["url", "key"]) {
    if (entry[key]) refuse(key, "remove it: a web model goes by its profile and its sign-in");
  }
}
