/** The contract by which a file's bytes become text, wherever the file came from. */

export interface Sheaf {
  /** Someone else's word. What the file is, is told from its bytes. */
  readonly name: string;
  readonly bytes: Buffer;
  /** Its media type with any charset, as its sender gave it. */
  readonly type?: string;
}

export interface Picture {
  readonly type: string;
  readonly bytes: Uint8Array;
}

/** The lines by which a document's text says where one is in it. */
export const LANDMARK = /^\[(Page \d+|Sheet: .*)\]$/;

export type Reading =
  /** `what` is code's own few words for it, such as "A PDF of 3 pages". `text` is outside content. */
  | {
      readonly kind: "text";
      readonly what: string;
      readonly text: string;
      /** Its first scanned pages, for a model that can see. */
      readonly scans?: readonly Picture[];
      /** OCR could not be used, so the words of those pages are not in the text. */
      readonly needsEyes?: boolean;
      /** Reeve's own sentences for the person, on any part that could not be read. */
      readonly gaps?: string;
    }
  /** `text` is what OCR found in it, for a model that can't see. */
  | { readonly kind: "image"; readonly type: string; readonly text?: string }
  /** Reeve's own sentences on the cause and the remedy, which quote nothing from the file. */
  | { readonly kind: "refused"; readonly why: string }
  /** Of no kind that holds text. */
  | { readonly kind: "other" };

/** Never throws. `timezone` is the reader's, for times in a calendar file. */
export type ReadDocument = (
  file: Sheaf,
  reader: {
    readonly timezone: string;
    readonly signal: AbortSignal;
    /** Only this page of a PDF, with its picture. */
    readonly page?: number;
    /** HTML, CSV and calendars as they are saved, for someone who means to edit them. */
    readonly raw?: boolean;
  },
) => Promise<Reading>;
