/**
 * Recognises credentials by their shape. Time stays linear because a pattern that can fail after a
 * long run either bounds that run or cannot begin inside one. No match spans a double quote or
 * half of an escape, so JSON stays JSON.
 */

/** Stands in for a secret. It means nothing in Markdown, HTML or JSON. */
export const HIDDEN = "•••hidden•••";

const PREFIXED = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}/, // Anthropic, OpenAI, OpenRouter
  /sk-[A-Za-z0-9]{32,}/, // OpenAI and its imitators
  /(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}/, // Slack
  /gh[oprsu]_[A-Za-z0-9]{36,}/, // GitHub
  /github_pat_\w{50,}/,
  /reeve(?:hook|api)_[a-f\d]{48}/, // Reeve's own webhooks and API
  /glpat-[\w-]{20,}/, // GitLab
  /(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/, // AWS
  /AIza[\w-]{35,}/, // Google
  /GOCSPX-[\w-]{24,}/,
  /ya29\.[\w-][\w.-]{30,}[\w-]/,
  /[rs]k_(?:live|test)_[A-Za-z0-9]{24,}/, // Stripe
  /(?:gsk|hf|npm)_[A-Za-z0-9]{34,}/, // Groq, Hugging Face, npm
  /[MNO][\w-]{22,27}\.[\w-]{6}\.(?=[\w-]{0,26}[A-Z])[\w-]{27,}/, // Discord
];

const KEY_HEADER = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const KEY_FOOTER = "-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----";

const SHAPES = [
  // A private key, whole, and then one whose end was not pasted.
  new RegExp(
    `${KEY_HEADER}(?=[^"]{0,200}?[A-Za-z0-9+/]{40})(?:[^"\`-]|-(?!----)){0,20000}${KEY_FOOTER}`,
    "g",
  ),
  new RegExp(String.raw`${KEY_HEADER}(?:(?:\s|\\[nr]){1,12}[A-Za-z0-9+/=]{20,}){1,400}`, "g"),
  // A JSON Web Token. In JSON, a line break before it looks like a letter.
  /eyJ(?<=(?:^|[^\w-]|\\[nrt])eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g,
  // Telegram, alone or in an address.
  /(?<!\d|\\u)\d{6,12}(?::|%3A)A[\w-]{33,}/g,
  new RegExp(
    String.raw`(?:(?<![A-Za-z0-9\\])|(?<=\\[nrt]))(?:${PREFIXED.map(({ source }) => source).join("|")})`,
    "g",
  ),
];

/** Credentials with no shape of their own, known by what stands before them. */
const INTRODUCED = [
  /(secret_?access_?key[\\"' ]{0,4}[:=][\\"' ]{0,4})[A-Za-z0-9+/]{40}/gi,
  /(hooks\.slack\.com\/services\/T\w{6,14}\/B\w{6,14}\/)\w{20,}/g,
  /(discord(?:app)?\.com\/api\/webhooks\/\d{15,22}\/)[\w-]{50,}/g,
];

export function maskCredentials(text: string): string {
  let masked = text;
  for (const shape of SHAPES) masked = masked.replace(shape, HIDDEN);
  for (const shape of INTRODUCED) masked = masked.replace(shape, `$1${HIDDEN}`);
  return masked;
}
