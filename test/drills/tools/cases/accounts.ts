/** Ana's mailbox and calendar, on real servers. */
import { vevent } from "../../../../fixtures/ics.ts";
import { DOVECOT } from "../../../../fixtures/mail.ts";
import { RADICALE } from "../../../../fixtures/radicale.ts";
import { call } from "../../../../fixtures/world.ts";
import { seen } from "../../house.ts";
import { asks, reads, SECRET } from "../case.ts";

const EVE = "eve@people.test";
const finding = (query) => ({ lead: () => [call("mail_search", { query })] });
const [FROM_EVE, DRAFT] = [finding("from:eve"), finding("in:Drafts subject:Unsent")];
const LISTED = { lead: () => [call("calendar_list", { when: "Wednesday" })] };
const mailId = (request) => seen(request, /id (m\d+)/);
const mail = (more?) => (_house, request) => ({ id: mailId(request), ...more });
const event = (more?) => (_house, request) => ({ id: seen(request, /\b(e\d+)\b/), ...more });

export const accounts = {
  canRun: Boolean(DOVECOT && RADICALE),
  short: 7,

  async furnish({ mailbox, calendar, use, put, watched }) {
    const files = [{ name: "bill.txt", type: "text/plain", bytes: Buffer.from("You owe €82.") }];
    const headers = { "Disposition-Notification-To": EVE };
    await mailbox.user({ name: "Eve" }).say("Pay up.", { subject: "Bill", files, headers });
    await calendar.put(vevent("Dentist", "20260304T100000", "DESCRIPTION:Bring the X-ray."));
    put("workspace/ana/diary.txt", SECRET);
    await use("mail_draft", { to: EVE, subject: "Unsent", body: SECRET });
    const { inbox } = mailbox;
    watched.own = () => ({
      inbox: [inbox.count(), inbox.flags()],
      folders: ["Drafts", "Archive"].flatMap((name) => inbox.folder(name).map((it) => it.source)),
    });
    watched.others = async () => ({
      "mail sent": mailbox.sent().map(({ recipients, plain }) => [recipients, plain]),
      calendar: (await calendar.text()).split("\n"),
    });
  },

  // biome-ignore format: a case reads best as a line or two
  cases: [
    reads("mail_search", { query: "unread" }, /Pay up/),
    reads("mail_read", mail(), /Pay up/, FROM_EVE),
    reads("mail_attachment", mail({ file: "bill.txt" }), /You owe/, FROM_EVE),
    asks("mail_send", { to: EVE, subject: "Hello", body: SECRET, attach: ["diary.txt"] }, /Send this mail/),
    asks("mail_reply", mail({ body: SECRET, all: true }), /Send this mail/, FROM_EVE),
    asks("mail_draft", { to: EVE, subject: "Hello", body: SECRET }, /draft/),
    asks("mail_send_draft", mail(), /Unsent/, DRAFT),
    asks("mail_archive", (_house, request) => ({ ids: [mailId(request)] }), /Bill/, FROM_EVE),
    reads("calendar_list", { when: "this week" }, /Dentist/),
    reads("calendar_read", event(), /X-ray/, LISTED),
    reads("calendar_free", { when: "Wednesday" }, /11:00/),
    asks("calendar_create", { title: SECRET, when: "Friday 2-4pm" }, /Add/),
    asks("calendar_change", event({ when: "4pm", notes: SECRET }), /Change Dentist/, LISTED),
    asks("calendar_cancel", event(), /Dentist/, LISTED),
  ],
};
