/** How a calendar has words read by the one grammar of times. Each throws a `Problem` with the fix. */

/** Days are those of the calendar, and the rest is exact. */
export interface Length {
  readonly days: number;
  readonly exact: number;
}

export interface Slot {
  /** If no time of day was named, a midnight in the person's zone. */
  readonly start: number;
  /** Only if the words name an end or a length. */
  readonly end?: number;
  readonly allDay: boolean;
  /** If the words name one. */
  readonly zone?: string;
}

interface Present {
  readonly now: number;
  readonly zone: string;
}

export interface EventTimes {
  /** "Friday 2-4pm", "3 to 5 March". What is left out is as in `old`, the event being moved. */
  slot(words: string, present: Present, old?: Slot): Slot;
  /** "next week", "tomorrow afternoon", "March", "the last 10 days". */
  period(words: string, present: Present): readonly [from: number, to: number];
  length(words: string): Length;
  /** "every other Tuesday until June", as an RRULE and the instant at which it is over. */
  repeat(words: string, present: Present): { readonly rule: string; readonly ends?: number };
}
