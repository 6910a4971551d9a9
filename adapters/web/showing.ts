/** Messages as the page shows them. A file can be fetched only by a chat in which it has been shown. */
import { existsSync } from "node:fs";
import { escapeUTF8 } from "entities";
import type { Body, Outgoing, Part, Upload } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import type { OwnLine, SentLines, Shown } from "../../core/web-chat.ts";
import { renderWeb } from "./markup.ts";

export function renderWithFiles(body: Body): Part[] {
  if (!body.files?.length) return renderWeb(body);
  const parts = body.markdown.trim() ? renderWeb(body) : [{ rich: "", plain: "" }];
  return parts.map((part, at) => (at === parts.length - 1 ? { ...part, files: body.files } : part));
}

export function showOwn({ id, text, files }: OwnLine): Shown {
  return { id, kind: "own", html: escapeUTF8(text), buttons: [], files };
}

export class Showing {
  readonly #offered = new Map<string, { chat: string; file: Upload }>();

  live(chat: string, id: string, message: Omit<Outgoing, "key" | "last">): Shown {
    const { kind, part, buttons = [], note } = message;
    const files = (part.files ?? [])
      .filter(({ voice, path }) => !voice || existsSync(path))
      .map((file) => this.#offer(chat, file));
    return { id, kind, html: part.rich, buttons, note, files };
  }

  stored(chat: string, line: OwnLine | SentLines): Shown[] {
    if (line.kind === "own") return [showOwn(line)];
    const { kind, buttons, note, redacted } = line;
    return renderWithFiles(line).flatMap((part, at, { length }) => {
      const id = line.ids[at];
      const end = at === length - 1 && { buttons, note };
      return id ? { ...this.live(chat, id, { kind, part, ...end }), redacted } : [];
    });
  }

  file(chat: string, token: string): Upload | undefined {
    const offer = this.#offered.get(token);
    return offer?.chat === chat ? offer.file : undefined;
  }

  withdrawFiles(): void {
    this.#offered.clear();
  }

  #offer(chat: string, file: Upload): Shown["files"][number] {
    const { name, size, path } = file;
    if (!existsSync(path)) return { name, size };
    const speech = file.voice && true;
    const token = digestOf(chat, path, name);
    this.#offered.set(token, { chat, file });
    return { name, size, token, speech };
  }
}
