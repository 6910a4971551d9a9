/** What can go wrong on a chat page, in words for its owner. None of them is the page's own. */
import { PageTrouble } from "../../core/chat-page.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import { code } from "../../core/markdown.ts";

const BY_HAND =
  "Do it on the admin page: send /admin and follow its link, or run `reeve web-model sign-in NAME`.";
const changed = (what: string) =>
  [
    "changed",
    `${what}. If the page has changed, correct its profile: \`reeve web-model try\` tests it.`,
  ] as const;

const TROUBLES = {
  login: ["login", `wants you to sign in. ${BY_HAND}`],
  captcha: ["captcha", `shows a CAPTCHA, which I leave to you. ${BY_HAND}`],
  inUse: ["login", "is still open for you on the admin page. Finish signing in there."],
  limit: ["limit", "says that your account has reached a limit. Wait for it to lift."],
  error: ["changed", "shows an error in place of an answer. It may pass."],
  stalled: [
    "stalled",
    "is busy but writes nothing. If it is only slow, raise the model's `timeout`.",
  ],
  endless: ["changed", "went on writing far past any answer's length. Try saying it another way."],
  "too-long": [
    "too-long",
    "took only the start of the message, so I didn't send it. Send less, or lower the model's `context`.",
  ],
  input: changed("has no `input` that I can type in"),
  old: changed("shows answers where an empty thread should be, so it may need a `newChat`"),
  newChat: changed("has no `newChat` that I can press"),
  entered: changed("didn't keep the message as I typed it, so I didn't send it"),
  submit: changed("has no `submit` that I can press"),
  sent: changed("didn't take the message when I submitted it"),
  answer: changed("shows no new `answer`"),
  several: changed("shows more than one new `answer` to one message"),
  busy: changed("never showed `busy` while it wrote, so I can't tell that the answer is whole"),
  continue: changed("has a `continue` that I can't press"),
} as const satisfies Record<string, readonly [PageTrouble["kind"], string]>;

export type Cause = keyof typeof TROUBLES;

export function pageAt({ url }: PageProfile): string {
  return `The chat page at ${code(new URL(url).host)}`;
}

export function troubleAt(profile: PageProfile, cause: Cause): PageTrouble {
  const [kind, words] = TROUBLES[cause];
  return new PageTrouble(kind, `${pageAt(profile)} ${words}`);
}
