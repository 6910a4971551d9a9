/** A project's notes, for its workers and for `recall`, and the lessons that are proposed for them. */
import type { Services } from "../../core/feature.ts";
import { type Label, type Outside, outside } from "../../core/label.ts";
import { block, code } from "../../core/markdown.ts";
import { abilitiesOf, type Person, type RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { within } from "../../core/tokens.ts";
import type { Ground, Reader, Workbench } from "../../core/workbench.ts";
import { shareIn, topicsOf } from "../../memory/memories/likeness.ts";
import type { Piece } from "../../memory/recall/piece.ts";
import type { Project, Register } from "./register.ts";

export const LESSON_LENGTH = 500;
const PASSAGES = 4;
const PASSAGE_TOKENS = 150;
/** Notes are outside content, so a stray word in common is not enough to bring one in. */
const WORTH_EXPOSURE = 0.5;
const SAME_LESSON = 0.85;
const DENIAL = /\b(?:not|never|no|without)\b|n['’]t\b/i;

interface Lesson {
  readonly project: string;
  readonly text: string;
}

const readerOf = (person: Person): Reader => ({ person, abilities: abilitiesOf(person) });
const passagesIn = (text: string) => text.split(/\n\s*\n|\n(?=\s*(?:[-*+]|\d+\.) )/);

export class Notes {
  readonly #ask;

  constructor(private readonly parts: Services & { register: Register; bench: Workbench }) {
    this.#ask = parts.decisions.define<Lesson>("project lesson", (lesson, ending) => {
      if (ending.state !== "answered") this.#release(lesson);
      else if (ending.choice === "keep") this.#keep(lesson, ending.by);
    });
  }

  of({ name: project }: Project, ground: Ground, reader: Reader): Outside[] {
    const sql = "SELECT text FROM project_lessons WHERE project = ? AND kept";
    const kept = this.parts.store.all<{ text: string }>(sql, project);
    const lessons = { name: "lessons", text: kept.map(({ text }) => `- ${text}`).join("\n") };
    return [...this.parts.bench.notes(ground, reader), lessons]
      .filter(({ text }) => text.trim())
      .map(({ name, text }) => ({
        source: { kind: "project notes", name: `${project}/${name}` },
        content: text,
      }));
  }

  /** A group sees only the project that an owner has bound it to. */
  recall(context: RunContext, topics: readonly string[]): Piece[] {
    const { register, people } = this.parts;
    const inGroup = context.audience === "group";
    const projects = inGroup ? [register.boundAt(context.address) ?? []].flat() : register.all();
    const readers = inGroup ? people.owners().map(readerOf) : [context];
    if (!inGroup && !context.abilities.includes("files")) return [];
    const passages = projects.flatMap((project) => {
      const reader = readers.find((each) => !project.archived && register.reachable(project, each));
      if (!reader) return [];
      const ground = register.ground(project, reader);
      return this.of(project, ground, reader).flatMap(({ source, content }) =>
        passagesIn(content).map((text) => {
          // The project's name helps a passage along, and is not enough by itself.
          const match = shareIn(text, topics) && shareIn(`${project.name} ${text}`, topics);
          return { text, source, match, localOnly: ground.localOnly };
        }),
      );
    });
    return passages
      .filter(({ match }) => match >= WORTH_EXPOSURE)
      .sort((one, other) => other.match - one.match)
      .slice(0, PASSAGES)
      .map(({ text, source, localOnly }) => ({
        text: `[project notes ${source.name}] ${within(text.trim(), PASSAGE_TOKENS)}`,
        label: { ...outside(source), localOnly },
        source,
      }));
  }

  /** Returns why not, if no card was raised. Only an owner decides what a project's notes say. */
  propose(project: Project, written: string, label: Label, by: Person): string | undefined {
    const { store, register, people } = this.parts;
    const text = written.replace(/\s+/g, " ").trim();
    const ground = register.reachable(project, readerOf(by));
    if (!ground) return "Its folder can't be read.";
    if (label.localOnly && !ground.localOnly)
      return "I've read something that is local only, and its notes are not.";
    const topics = topicsOf(text);
    const isSame = (known: string) =>
      DENIAL.test(known) === DENIAL.test(text) && shareIn(known, topics) >= SAME_LESSON;
    const noted = this.of(project, ground, readerOf(by)).some(({ content }) =>
      passagesIn(content).some(isSame),
    );
    const proposed = store
      .all<Lesson>("SELECT * FROM project_lessons WHERE project = ?", project.name)
      .some((lesson) => isSame(lesson.text));
    const sql = "INSERT OR IGNORE INTO project_lessons VALUES (?, ?, 0)";
    if (noted || proposed || !store.run(sql, project.name, text))
      return "That is in its notes already, or was proposed before.";
    const where = project.writable
      ? "It would be added to the notes in its folder, which coding agents follow."
      : "The project is read-only, so I would keep it myself, for its workers.";
    this.#ask({
      people: (by.role === "owner" ? [by] : people.owners()).map(({ id }) => id),
      markdown: `**Keep this lesson for ${project.name}?**\n\n${block(text)}\n\n${where}`,
      gist: `a lesson for the project ${project.name}`,
      choices: [
        { id: "keep", label: "Keep", outcome: "Kept" },
        { id: "discard", label: "Discard", outcome: "Discarded" },
      ],
      data: { project: project.name, text },
    });
    return undefined;
  }

  #keep(lesson: Lesson, by: Person): void {
    const { store, register, bench, audit, notify } = this.parts;
    const { project: name, text } = lesson;
    const project = register.get(name);
    try {
      if (!project?.writable) {
        const sql = "UPDATE project_lessons SET kept = 1 WHERE project = ? AND text = ?";
        store.run(sql, name, text);
      } else {
        const reader = readerOf(by);
        const ground = register.ground(project, reader, "write");
        // A crash may have come between the writing and the storing of the press.
        if (!bench.notes(ground, reader).some((notes) => notes.text.includes(text)))
          bench.addNote(ground, reader, text);
      }
      audit.record({ actor: by.id, action: "project lesson", target: name, outcome: "kept" });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.#release(lesson);
      const markdown = `I couldn't keep the lesson ${code(text)} after all. ${error.message}`;
      notify(by.id, { markdown }, true);
    }
  }

  #release({ project, text }: Lesson): void {
    const sql = "DELETE FROM project_lessons WHERE project = ? AND text = ?";
    this.parts.store.run(sql, project, text);
  }
}

/** The lines of a worker's report that begin with "Lesson:". */
export function lessonsIn(report: string): string[] {
  return [...report.matchAll(/^[ *_-]*Lesson[*_]*:[*_ ]*(.{10,})$/gim)]
    .flatMap(([, text = ""]) => (text.length <= LESSON_LENGTH ? text : []))
    .slice(0, 3);
}
