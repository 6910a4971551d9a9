/** An error written for the person who will read it: what is wrong, and what to do next. */
export class Problem extends Error {
  constructor(
    message: string,
    /** 1 is a problem, 2 is wrong usage, 3 is a second process on the same home. */
    readonly exitCode: 1 | 2 | 3 = 1,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as `ECONNREFUSED`, found under any wrapping. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  if ("code" in error && typeof error.code === "string") return error.code;
  return "cause" in error ? codeOf(error.cause) : undefined;
}

/** What `work` gives, or nothing if it throws a `Problem`. Any other error is a fault, and passes on. */
export function unlessProblem<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}
