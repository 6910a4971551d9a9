/** Import and export. A file is read and checked whole before anything of it is stored. */
import type { Services } from "../../core/feature.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { ArchivePart } from "../archive-part.ts";
import { type Arrival, Arrivals } from "../history/arrivals.ts";
import type { StoredHistory } from "../history/history.ts";
import { isGroupScope, type Scope } from "../scope.ts";
import { ExportFile, HEADING, type Listed, MESSAGE, recordsOf } from "./export-file.ts";
import { type Fields, readJsonLines, refusal } from "./json-lines.ts";
import { Transcript } from "./transcript.ts";

export interface Progress {
  readonly phase: "Reading" | "Storing" | "Indexing";
  readonly share: number;
}

interface Importer {
  /** For times that name no zone. */
  readonly timeZone: string;
  mask(text: string): string;
  /** Whose a transcript becomes. */
  owner(): Person;
  /** Who each of an export's people is in this home, by their id in the export. */
  place(people: readonly Listed[]): ReadonlyMap<string, Person>;
  /** If it rejects before the lines are accepted, nothing is imported. */
  onProgress(progress: Progress): Promise<unknown>;
}

export interface Imported {
  /** How many records of each type were new. */
  readonly added: Record<string, number>;
  /** How many were here already. */
  readonly skipped: number;
}

export class Archive {
  readonly #arrivals: Arrivals;

  constructor(
    private readonly services: Pick<Services, "store" | "home" | "people">,
    private readonly history: StoredHistory,
    private readonly parts: readonly ArchivePart[],
  ) {
    this.#arrivals = new Arrivals(services, history);
  }

  /** Finishes or undoes an import that was cut off. */
  settle(): Promise<void> {
    return this.#arrivals.settle();
  }

  /** Everyone's, apart from what people who have been removed left behind. */
  records() {
    const groups = this.history.scopes().filter(isGroupScope);
    const linesOf = (scope: Scope) => this.history.linesOf(scope);
    return recordsOf(this.services.people.all(), groups, linesOf, this.parts);
  }

  async import(bytes: Uint8Array, importer: Importer): Promise<Imported> {
    const file = await this.#read(bytes, importer);
    if (file instanceof ExportFile) return this.#restore(file, importer);
    const lines = file.lines(importer.owner().id, importer.mask);
    const added = await this.#bring(lines, file.size, importer, () => {});
    return { added: { [MESSAGE]: added }, skipped: file.size - added };
  }

  async #read(bytes: Uint8Array, { timeZone, onProgress }: Importer) {
    let file: ExportFile | Transcript | undefined;
    const take = (fields: Fields, number: number) => {
      file ??= fields.type === HEADING ? new ExportFile(this.parts) : new Transcript(timeZone);
      file.take(fields, number);
    };
    await readJsonLines(bytes, take, (share) => onProgress({ phase: "Reading", share }));
    if (!file) throw refusal("The file is empty.");
    file.check();
    return file;
  }

  async #restore({ people, lines, records }: ExportFile, importer: Importer): Promise<Imported> {
    const placed = importer.place(people);
    // An author who is not listed must not be taken for someone here who has the same id.
    const personOf = (id: string) =>
      placed.get(id)?.id ?? (this.services.people.get(id) ? `former ${id}` : id);
    function* moved(): Iterable<Arrival> {
      for (const { scope, label, ...line } of lines) {
        yield {
          ...line,
          scope: personOf(scope),
          label: { ...label, author: personOf(label.author) },
        };
      }
    }
    const others: Record<string, number> = {};
    const messages = await this.#bring(moved(), lines.length, importer, () => {
      // What was forgotten there is kept out of search here too.
      const barred = lines.filter((line) => line.barred && !this.history.get(line.key)?.barred);
      if (barred.length > 0) this.history.bar(barred.map(({ key }) => key));
      for (const part of this.parts) {
        for (const { scope, record, number } of records.filter((each) => each.part === part)) {
          try {
            if (!part.restore(personOf(scope), record, personOf)) continue;
          } catch (error) {
            if (!(error instanceof Problem)) throw error;
            throw refusal(`Line ${number} can't be stored. ${error.message}`);
          }
          others[part.type] = (others[part.type] ?? 0) + 1;
        }
      }
    });
    const added = { [MESSAGE]: messages, ...others };
    const total = Object.values(added).reduce((sum, amount) => sum + amount);
    return { added, skipped: lines.length + records.length - total };
  }

  #bring(lines: Iterable<Arrival>, total: number, { onProgress }: Importer, alongside: () => void) {
    return this.#arrivals.bring(lines, {
      onStored: (done) => onProgress({ phase: "Storing", share: done / total }),
      alongside,
      onIndexed: (share) => onProgress({ phase: "Indexing", share }),
    });
  }
}
