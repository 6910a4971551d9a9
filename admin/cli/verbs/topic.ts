/** What a file of verbs is given. Each is one entry in the list in `cli.ts`. */
import { type Command, InvalidArgumentError } from "commander";
import type { CheckChannel } from "../../../core/channel-check.ts";
import type { Migration } from "../../../core/database.ts";
import type { Open } from "../reeve.ts";
import type { Streams } from "../screen.ts";

export interface Printing {
  readonly json?: boolean;
}

export interface Cli {
  readonly program: Command;
  readonly open: Open;
  readonly io: Streams;
  /** For a verb that works on the database without opening Reeve. */
  migrations(): Promise<readonly Migration[]>;
  readonly checkChannel: CheckChannel;
  /** Prints `data` under `--json`, and otherwise the lines of Markdown. Exits 1 unless `fine`. */
  print(options: Printing, data: object, lines: readonly string[], fine?: boolean): void;
  exit(code: number): void;
}

/** A verb that prints, and so takes `--json`. */
export function verb(parent: Command, usage: string, summary: string): Command {
  return parent.command(usage).description(summary).option("--json", "print JSON");
}

/** `list`, which is also what its topic does when no verb is given. */
export function listVerb(topic: Command, summary: string): Command {
  return topic
    .command("list", { isDefault: true })
    .description(summary)
    .option("--json", "print JSON");
}

export function upTo(most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}
