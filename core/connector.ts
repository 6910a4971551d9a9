/** The contract for a person's own mailboxes and calendars. All that they hold is outside content. */
import type { EmailConfig } from "./config-schema.ts";

/** A credential in any of these is a `secret:` reference that code chose. */
export type ConnectorSettings =
  | ({ readonly kind: "mailbox" } & Pick<EmailConfig, "address" | "imap" | "smtp" | "oauth">)
  | {
      readonly kind: "caldav";
      /** Of the server, of an account on it, or of one calendar. */
      readonly url: string;
      readonly user: string;
      readonly password: string;
    }
  /** The address of a private feed is itself its credential. */
  | { readonly kind: "feed"; readonly url: string; readonly host: string };

export type ConnectorKind = ConnectorSettings["kind"];

export type Connector<Kind extends ConnectorKind = ConnectorKind> = {
  /** Never used again once it is removed. It is 0 for one that is only being tried. */
  readonly id: number;
  readonly person: string;
  /** The person's own word for it, such as "work". No two of theirs have the same. */
  readonly name: string;
  /** Whatever comes from it must carry this in its label. */
  readonly localOnly: boolean;
} & Extract<ConnectorSettings, { kind: Kind }>;

export type CalendarConnector = Connector<"caldav" | "feed">;

/** A new mail, or an event that was added, changed or cancelled. */
export interface Happening {
  readonly kind: "mail" | "event";
  /** By which `mail_read`, or the calendar's tools, know it. Code chose it. */
  readonly id: string;
  /** The sender's or organiser's address, in one spelling. Empty if there is none. */
  readonly from: string;
  readonly fromName: string;
  /** A subject, or an event's title and what became of it. One line. */
  readonly title: string;
  /** The opening of a mail, or an event's time and place. A few hundred characters. */
  readonly text: string;
  /** It went to a list, or a program sent it. */
  readonly bulk?: boolean;
}

export interface News {
  readonly happenings: readonly Happening[];
  /** Just past those that are returned. */
  readonly cursor: string;
  /** More are waiting beyond the cursor. */
  readonly more?: boolean;
  /** Markdown on a part of the account that couldn't be read, and whose news comes once it can. */
  readonly trouble?: string;
}

export interface Appointment {
  readonly title: string;
  readonly start: number;
  readonly end: number;
  readonly allDay: boolean;
  readonly place: string;
}

/** Each of these throws a `Problem` that says what is wrong and how to mend it. None changes anything. */
export interface Connection<Kind extends ConnectorKind> {
  /** Signs in before it is saved. Returns a sentence of Markdown on what was found. */
  check(
    connector: Connector<Kind>,
    resolve: (reference: string) => string,
    signal: AbortSignal,
  ): Promise<string>;
  /** Without a cursor nothing is new yet, and only the cursor for the next look comes back. */
  news(connector: Connector<Kind>, cursor: string | undefined, signal: AbortSignal): Promise<News>;
}

export interface Mailboxes extends Connection<"mailbox"> {
  /** What came to the inbox since then and is still unread: the newest 50, newest first. */
  unread(
    connector: Connector<"mailbox">,
    since: number,
    signal: AbortSignal,
  ): Promise<{ happenings: Happening[]; older: number }>;
}

export interface Calendars extends Connection<"caldav" | "feed"> {
  /**
   * In order, with repeats expanded, and all-day events placed in the person's own zone. `trouble`
   * is Markdown on a part of the account that couldn't be read.
   */
  between(
    connector: CalendarConnector,
    from: number,
    to: number,
    signal: AbortSignal,
  ): Promise<{ appointments: Appointment[]; trouble?: string }>;
}
