/** Recognises a whole message as a request for one reminder. In doubt, it is left to a model. */
import { barePhraseOf } from "./grammar.ts";
import { completed, LINK, laterWhen, leadingWhen, type Split } from "./split.ts";

const LONGEST_REQUEST = 2000;

const COURTESY = `(?:(?:hey|hi|hello|ok|okay|oh|reeve|please|pls|plz|just|also|(?:can|could|would|will) (?:you|u)|i(?: need| want|['’]d like| would like) you to)[,!:]? ){0,5}`;
const ASKING = `(?:remind me|(?:set|add|create|make|give)(?: me)?(?: up)? (?:an? )?(?:new )?reminder(?: for me)?)(?:,? (?:please|pls))?`;
const OPENING = new RegExp(`^${COURTESY}`, "i");
const REQUEST = new RegExp(`(?:^| )${COURTESY}${ASKING}(?=[ :,]|$)`, "i");
const CLOSING = /(?:[,.?!]? (?:please|pls|thanks|thank you|thx)[.!]?){1,2}[.?]?$|(?<!\.)[.?]$/i;

/** With no "to" before it, a text that starts like this is a question or more of the time. */
const NO_TEXT =
  /^(?:wh(?:at|o|om|ose|en|enever|ere|y|ich|ether)|how|if|unless|not|never|or|and|but|before|after|until|in|on|at|by|for|from|past|every|each|next|this|again|\d+)\b|\bto\b/i;
const POINTS_BACK =
  /^(?:\S+ ){0,3}(?:(?:it|them|him)\b(?!['’]s| is| was| will)|(?:that|this|these|those|her|so|the same|the above)(?: (?:one|thing|again|up|out|off|back|too))?$)/i;
const WAITS_FOR_EVENT =
  /\b(?:when|whenever|if|unless|once|as soon as|before|after|until|next time)\b/i;
const ASKS_MORE = [
  /(?<!\b(?:dr|mr|mrs|ms|st|prof|no|vs|[a-z]))[.?!;] +\S|\n/i,
  /(?:\band|\bthen|\balso|,) (?:also |then |please )?(?:(?:remind|tell|show|give|send|find|get|let) me\b|(?:can|could|would|will) you\b|what\b|how\b|again\b|(?:search|look up|summari[sz]e)\b|(?:set|add|cancel|delete|put) .{0,40}\b(?:reminder|timer|list|calendar|notes?)\b)/i,
];

export function reminderIn(message: string): Split | undefined {
  if (message.length > LONGEST_REQUEST || !/remind/i.test(message)) return undefined;
  const words = message.trim().replace(OPENING, "").replace(CLOSING, "");
  const request = REQUEST.exec(words);
  if (!request) return undefined;
  const before = words.slice(0, request.index).replace(/[,:]$/, "");
  const after = words.slice(request.index + request[0].length).trim();
  if (before && !barePhraseOf(before)) return undefined;

  const lead = leadingWhen(after.replace(/^[:,] ?/, ""));
  const when = [before, lead?.when].filter(Boolean).join(" ");
  const rest = (lead?.text ?? after).replace(when ? /^(?:of|for) /i : /^$/, "about ");
  const [link = "", word = ""] = LINK.exec(rest) ?? [];
  const text = rest.slice(link.length).trim();
  if (!link && (!when || NO_TEXT.test(text))) return undefined;
  if (!word && /^(?:wh(?:at|o|en|ere|y|ich)|how|not)\b/i.test(text)) return undefined;

  const found = when ? withTime(when, text, word) : (laterWhen(text) ?? timeless(text, word));
  return found && standsAlone(found.text) ? found : undefined;
}

function withTime(when: string, text: string, link: string): Split {
  return link.toLowerCase() === "to" ? completed(when, text) : { when, text };
}

/** "Remind me about the plot of Dune" asks for an answer now. */
function timeless(text: string, link: string): Split | undefined {
  return link.toLowerCase() === "about" || WAITS_FOR_EVENT.test(text)
    ? undefined
    : { when: "", text };
}

function standsAlone(text: string): boolean {
  if (text === "" || POINTS_BACK.test(text) || ASKS_MORE.some((sign) => sign.test(text))) {
    return false;
  }
  if (barePhraseOf(text) && /^(?:at|on|in|tomorrow|today|tonight|later)\b/i.test(text)) {
    return false;
  }
  // "…at 5 to call Sam and at 6 to call Ana", "…to call Sam at 5 and Ana at 6"
  return text.split(/\band /i, 5).every((clause, index, { length }) => {
    const again = index > 0 && /^(?:to|about) /i.test(leadingWhen(clause)?.text ?? "");
    return !again && !(index < length - 1 && laterWhen(clause.trim()));
  });
}
