/**
 * Whether a thread still holds Reeve's rules and persona. They are sent with check words, and each
 * check asks for another of those, so that no earlier check gives the answer away.
 */
import { randomUUID } from "node:crypto";
import { digestOf } from "../../../core/digest.ts";
import { tagged } from "./history.ts";

const WORDS = 8;

export interface Persona {
  readonly seed: string;
  /** How many of its words have been asked for. */
  readonly checks: number;
  /** Messages since it was sent or checked. */
  readonly turns: number;
}

const wordOf = (seed: string, number: number) => digestOf(seed, number).slice(0, 6);

export function introduce(rules: string): { persona: Persona; text: string } {
  const seed = randomUUID();
  const words = Array.from({ length: WORDS }, (_, at) => `${at + 1}: ${wordOf(seed, at + 1)}`);
  const checks = `Check words, to give only when asked for one: ${words.join(", ")}.`;
  return { persona: { seed, checks: 0, turns: 0 }, text: `${rules}\n\n${checks}` };
}

/** The persona after a check, or nothing if it has to be sent again. */
export async function check(
  { seed, checks }: Persona,
  ask: (question: string) => Promise<string>,
): Promise<Persona | undefined> {
  if (checks >= WORDS) return undefined;
  const question = `If you still keep to the role and rules that you were given here, answer with check word ${checks + 1} alone.`;
  const answer = await ask(tagged("system", question));
  const holds = answer.includes(wordOf(seed, checks + 1));
  return holds ? { seed, checks: checks + 1, turns: 0 } : undefined;
}
