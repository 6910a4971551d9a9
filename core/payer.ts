import type { RunContext } from "./person.ts";

/** Whom a model call is booked to. No call can be made without one. */
export interface Payer {
  /** Absent for work that serves the whole household. */
  readonly person?: string;
  /** "chat", a task's id such as "job 3", or a word for Reeve's own work such as "learning". */
  readonly purpose: string;
  /** Nobody is waiting for it, so it gives way to chat, to a tight budget and to a halt. */
  readonly background: boolean;
  readonly run?: number;
  /** It is an owner's, and nobody else sees the answer. Some models serve nothing else. */
  readonly owner?: boolean;
}

export function payerOf({ person, task, attended, audience }: RunContext, run: number): Payer {
  const owner = person.role === "owner" && audience === "private";
  return { person: person.id, purpose: task?.id ?? "chat", background: !attended, run, owner };
}
