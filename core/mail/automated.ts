import type { MailHeaders } from "./headers.ts";

const ROBOT = /^(?:mailer-daemon|no[-_.]?reply|do[-_.]?not[-_.]?reply|bounces?)[@+]/;

/** A mail is a machine's if it has one of these headers with such a value. */
const SIGNS = Object.entries({
  "auto-submitted": /^(?!no\b)/i,
  precedence: /^(?:bulk|list|junk|auto[_-]reply)/i,
  "list-id": /^/,
  "list-post": /^/,
  "list-unsubscribe": /^/,
  "return-path": /^<\s*>/,
  "content-type": /^multipart\/report/i,
  "x-failed-recipients": /^/,
  "x-autoreply": /^/,
  "x-autorespond": /^/,
});

/** Why an answer to this mail could start a loop, if it could. */
export function whyAutomated(headers: MailHeaders, from: string, me: string): string | undefined {
  if (from === me) return "it is Reeve's own";
  if (ROBOT.test(from)) return "its sender takes no answers";
  const sign = SIGNS.find(([name, value]) => headers.all(name).some((each) => value.test(each)));
  return sign && `its ${sign[0]} header marks it as automated`;
}
