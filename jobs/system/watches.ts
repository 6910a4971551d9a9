/** Each agent's standing with each person, and the history of its passes. */
import type { Clock } from "../../core/clock.ts";
import type { Store, Value } from "../../core/store.ts";
import type { AgentName, Faults, Settings } from "./agent.ts";

interface State {
  /** The rest follows the agent's defaults. */
  readonly chosen: Partial<Settings>;
  readonly cursor?: unknown;
  /** Its schedule is counted from here. */
  readonly since: number;
  readonly lastPass?: number;
  /** Takes the place of its schedule, for one pass. */
  readonly retry?: number;
  readonly faults: Faults;
}

export interface Watch extends State {
  readonly id: number;
  readonly person: string;
  readonly agent: AgentName;
  readonly subject: string;
}

export interface PassRecord {
  readonly id: number;
  readonly watch: number;
  readonly at: number;
  readonly asked: number;
  readonly run: number | null;
  readonly outcome: "running" | "reported" | "silent" | "failed";
  /** Markdown. */
  readonly summary: string;
}

type Row = Omit<Watch, keyof State> & { state: string };

export class Watches {
  constructor(private readonly parts: { store: Store; clock: Clock }) {}

  get(id: number): Watch | undefined {
    return this.#select("id = ?", id)[0];
  }

  of(person: string): Watch[] {
    return this.#select("person = ?", person);
  }

  find(person: string, agent: AgentName, subject = ""): Watch | undefined {
    return this.#select("person = ? AND agent = ? AND subject = ?", person, agent, subject)[0];
  }

  ensure(person: string, agent: AgentName, subject: string): void {
    if (this.find(person, agent, subject)) return;
    const state: State = { chosen: {}, since: this.parts.clock.now(), faults: {} };
    const sql = "INSERT INTO watches VALUES (NULL, ?, ?, ?, ?)";
    this.parts.store.run(sql, person, agent, subject, JSON.stringify(state));
  }

  change(watch: Watch, change: Partial<State>): void {
    const { id, person, agent, subject, ...state } = { ...watch, ...change };
    this.parts.store.run("UPDATE watches SET state = ? WHERE id = ?", JSON.stringify(state), id);
  }

  remove({ id }: Watch): void {
    this.parts.store.run("DELETE FROM watches WHERE id = ?", id);
  }

  /** Newest first. */
  history({ id }: Watch, limit: number): PassRecord[] {
    const sql = "SELECT * FROM passes WHERE watch = ? ORDER BY id DESC LIMIT ?";
    return this.parts.store.all(sql, id, limit);
  }

  running(run: number): PassRecord | undefined {
    return this.parts.store.get("SELECT * FROM passes WHERE run = ? AND outcome = 'running'", run);
  }

  open({ id }: Watch, asked: boolean, run: number | null): number {
    const sql = "INSERT INTO passes VALUES (NULL, ?, ?, ?, ?, 'running', '')";
    return this.parts.store.insert(sql, id, this.parts.clock.now(), Number(asked), run);
  }

  close(pass: number, outcome: PassRecord["outcome"], summary: string): void {
    const sql = "UPDATE passes SET outcome = ?, summary = ? WHERE id = ?";
    this.parts.store.run(sql, outcome, summary, pass);
  }

  #select(where: string, ...values: Value[]): Watch[] {
    return this.parts.store
      .all<Row>(`SELECT * FROM watches WHERE ${where} ORDER BY id`, ...values)
      .map(({ state, ...row }) => ({ ...(JSON.parse(state) as State), ...row }));
  }
}
