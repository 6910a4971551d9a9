/** People's own calendars, on CalDAV servers and in feeds. Nothing heavy loads until one is read. */
import type { Calendars } from "../../core/connector.ts";
import type { Feature, Services } from "../../core/feature.ts";
import type { Agenda, AgendaParts } from "./agenda.ts";
import { calendarCommand, calendarTools } from "./tools.ts";

export function createCalendar(
  { store, clock, people }: Services,
  parts: Omit<AgendaParts, keyof Services>,
): { feature: Feature; calendars: Calendars } {
  let loaded: Promise<Agenda> | undefined;
  function agenda(): Promise<Agenda> {
    loaded ??= import("./agenda.ts").then(
      (module) => new module.Agenda({ store, clock, people, ...parts }),
    );
    return loaded;
  }
  return {
    feature: { tools: calendarTools(agenda, parts.connectors), commands: [calendarCommand] },
    calendars: {
      check: async (...given) => (await import("./accounts.ts")).check(await agenda(), ...given),
      news: async (...given) => (await import("./news.ts")).news(await agenda(), ...given),
      between: async (connector, from, to, signal) =>
        (await import("./accounts.ts")).between(await agenda(), connector, [from, to], signal),
    },
  };
}
