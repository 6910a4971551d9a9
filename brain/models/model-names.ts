/** Some servers answer with whichever model they have loaded, and only the answer's name shows it. */
import { code } from "../../core/markdown.ts";
import { shorten } from "../../core/words.ts";
import { Fault } from "./fault.ts";

/** What servers add to a name or leave off: a maker or folder, a file type, a date, a way of serving. */
const TRIMMINGS =
  /^.*[/\\]|(?:\.gguf|[-:@](?:latest|cloud|free|online|nitro|floor|\d{3,8}|\d\d-\d\d))+$/g;

const stemOf = (name: string) => name.toLowerCase().replace(TRIMMINGS, "").replace(/[\W_]/g, "");

export function refuseSubstitute(asked: string, answering: string): void {
  if (stemOf(asked) === stemOf(shorten(answering, 300))) return;
  const advice = `I asked for ${code(asked)}, but the server answered as ${code(shorten(answering, 100))}. Correct the \`model\` in config.yaml, or add \`alias: true\` if it stands for that one.`;
  throw new Fault("missing", { advice });
}
