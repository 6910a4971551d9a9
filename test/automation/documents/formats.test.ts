import { constants, deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { kindOf } from "../../../automation/documents/kinds.ts";
import parse from "../../../automation/documents/parse.ts";
import { assemble } from "../../../automation/documents/scans.ts";
import {
  compound,
  docx,
  paragraph,
  pdf,
  run,
  words,
  xlsx,
  zip,
} from "../../../fixtures/documents.ts";

const MB = 1024 * 1024;

/** What the worker does, without the cost of a process for each file. */
async function read(content, name = "file") {
  const bytes = Buffer.from(content);
  const parsed = await kindOf({ name, bytes }).then(
    (kind) => parse({ ...kind, bytes, timezone: "Europe/Lisbon", canDraw: false }),
    (error) => error.message,
  );
  return typeof parsed === "string" ? { why: parsed } : assemble(parsed);
}

const lines = (...each) => each.join("\n");
const row = (y, ...cells) =>
  cells.map((cell, at) => (cell ? words(cell, 50 + 120 * at, y) : "")).join("");

test("a PDF keeps its pages, headings, columns and filled-in fields", async () => {
  const first =
    words("Statement", 50, 30, 20) +
    row(60, "Date", "Item", "Debit", "Credit") +
    row(75, "1 May", "Wages", "", "900.00") +
    row(90, "2 May", "Tar and") +
    row(104, "", "rope") +
    row(90, "", "", "3.50") +
    row(140, "", "", "3.50");
  const file = pdf([first, "", { draws: words("Caf\xe9"), field: ["Name", "Ana"] }]);
  expect(await read(file, "photo.jpg")).toEqual({
    kind: "text",
    what: "A PDF of 3 pages",
    text: lines(
      "[Page 1]\n# Statement",
      "| Date | Item | Debit | Credit |",
      "| 1 May | Wages |  | 900.00 |",
      "| 2 May | Tar and rope | 3.50 |  |",
      "|  |  | 3.50 |  |",
      "\n[Page 2]\n\n[Page 3]\nCafé\n[Field Name: Ana]",
    ),
  });
});

test("a PDF opens with only an owner's password, and one bad page costs only itself", async () => {
  expect((await read(pdf([words("Open")], { password: "" }))).text).toBe("[Page 1]\nOpen");
  const partly = await read(
    pdf([words("Sound"), { packed: Buffer.from("x\x01\xff\xffnonsense nonsense") }]),
  );
  expect(partly.text).toContain("Sound");
  expect(partly.gaps).toContain("Part of it is damaged");
});

test("stamped scans past the thirtieth are counted as unread", async () => {
  const scan = { width: 8, height: 8, data: Buffer.alloc(64) };
  const file = pdf(Array(33).fill({ scan, draws: words("Scanned with CamScanner") }));
  const { text, gaps } = await read(file);
  expect(text).toMatch(/\[Page 33\]\nScanned with CamScanner\n\n\[A scan, not read\.\]$/);
  // With no OCR, only the eight that are shown count as read.
  expect(gaps).toContain("25 scanned pages unread");
});

const math = (name, ...inner) =>
  `<m:${name}>${inner.map((it) => (it.startsWith("<") ? it : run(it))).join("")}</m:${name}>`;
const symbol = (font, char) => `<w:r><w:sym w:font="${font}" w:char="${char}"/></w:r>`;

test.each([
  [math("f", math("num", "1"), math("den", "2")), "(1)/(2)"],
  [math("sSup", math("e", math("d", math("e", "a+b"))), math("sup", "n+1")), "(a+b)^(n+1)"],
  [math("rad", math("deg"), math("e", math("sSub", math("e", "x"), math("sub", "1")))), "√(x_1)"],
  [math("nary", math("sub", "0"), math("sup", "9"), math("e", "x")), "∫_0^9 x"],
  [`<v:formulas><v:f eqn="sum @0 1 0"/></v:formulas>${run("Logo")}`, "Logo"],
  [
    symbol("Wingdings", "F0FE") + symbol("Wingdings", "F0A8") + symbol("Wingdings 2", "0052"),
    "☑☐☑",
  ],
  [symbol("Webdings", "F021") + symbol("Arial", "00B1"), "[Symbol]±"],
])("Word's equations and symbols are written out: %#", async (xml, text) => {
  expect((await read(docx(paragraph(xml)))).text).toBe(text);
});

test("a page embedded in a Word document is read, and any other part is reported", async () => {
  const embed = (name, content) => read(docx(`<w:altChunk r:id="${name}"/>`, { [name]: content }));
  expect(await embed("a.html", "<h1>Bill</h1>Tar")).toEqual({
    kind: "text",
    what: "A Word document",
    text: "# Bill\n\nTar",
  });
  expect((await embed("a.rtf", "{\\rtf1 Tar}")).gaps).toContain("Open it in Word");
});

test("the person is told when plain text is cut", async () => {
  expect((await read("x".repeat(1_000_000))).gaps).toBeUndefined();
  expect((await read("x".repeat(1_000_001))).gaps).toContain("after 1,000,000 characters");
});

test("a PDF is found after a preamble, and a text that only begins like one is text", async () => {
  const kind = (text) => kindOf({ name: "file", bytes: Buffer.from(text) });
  expect(await kind("x\n%PDF-1.4\r\n% a % b\r\n\r\n1 0 obj\n%%EOF")).toEqual({ format: "pdf" });
  for (const filler of ["% ", "% \n ", "%\r\n"]) {
    expect((await kind(`x%PDF-1.4 ${filler.repeat(200)}x`)).format).toBe("text");
  }
});

test.each([
  ["Betrag\n1,50\n22,75\n-1.200,00 €\n7", "Betrag\n1,50\n22,75\n-1.200,00 €\n7"],
  ["Day,Count\n1,50\n22,75", "| Day | Count |\n| 1 | 50 |\n| 22 | 75 |"],
  ["Title\nDay,Count\n1,50", "Title\n| Day | Count |\n| 1 | 50 |"],
])("a comma is decimal only in a CSV of one column: %j", async (content, text) => {
  expect((await read(content, "file.csv")).text).toBe(text);
});

test("a Word document reads as it would print with its changes accepted", async () => {
  const item = (text, level) =>
    paragraph(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
  const level = (at, format, text) =>
    `<w:lvl w:ilvl="${at}"><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const cell = (text, properties = "") =>
    `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(run(text))}</w:tc>`;
  const note = (id) => `<w:r><w:footnoteReference w:id="${id}"/></w:r>`;
  const body = [
    paragraph(run("Terms"), '<w:pStyle w:val="berschrift2"/>'),
    paragraph(
      `${run("Rent is ")}<w:del>${run("900")}${note(2)}</w:del><w:ins>${run("950")}</w:ins>` +
        `${run(" hidden", "<w:vanish/>")}${run(" styled away", '<w:rStyle w:val="Quiet"/>')}` +
        `${run(" &amp; due", '<w:vanish w:val="0"/>')}<w:moveFrom>${run(" moved")}</w:moveFrom>${note(1)}`,
    ),
    ...[item("Pets", 0), item("Cats", 1), item("Dogs", 1), item("Keys", 0), item("Two", 1)],
    `<w:tbl><w:tr>${cell("Both", '<w:gridSpan w:val="2"/>')}${cell("a|b")}</w:tr>`,
    `<w:tr><w:trPr><w:del/></w:trPr>${cell("Struck")}</w:tr></w:tbl>`,
  ];
  const file = docx(body.join(""), {
    styles: `<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>
      <w:style w:styleId="Quiet"><w:basedOn w:val="Gone"/></w:style>
      <w:style w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>`,
    numbering: `<w:abstractNum w:abstractNumId="7">${level(0, "upperRoman", "%1.")}${level(1, "lowerLetter", "(%2)")}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>`,
    footnotes: ["Monthly", "Weekly"]
      .map((text, at) => `<w:footnote w:id="${at + 1}">${paragraph(run(text))}</w:footnote>`)
      .join(""),
  });
  expect(await read(file)).toMatchObject({
    what: "A Word document, read with its tracked changes accepted",
    text: lines(
      "## Terms\nRent is 950 & due[Footnote 1]",
      "I. Pets\n  (a) Cats\n  (b) Dogs\nII. Keys\n  (a) Two",
      "\n| Both |  | a\\|b |\n\n[Footnote 1] Monthly",
    ),
  });
});

test("a workbook's cells read as Excel showed them", async () => {
  const cell = (place, value, more = "") => `<c r="${place}" ${more}><v>${value}</v></c>`;
  const rows = [
    cell("A1", 0, 't="s"'),
    cell("A3", 46054, 's="1"') + cell("B3", 0.256, 's="2"') + cell("C3", 1234.5, 's="3"'),
    `${cell("A4", 46054, 's="4"')}<c r="C4"><f>0.1+0.2</f><v>0.30000000000000004</v></c>`,
    `${cell("A5", 1234567890123)}${cell("B5", "#DIV/0!", 't="e"')}<c r="C5"><f>A5*2</f></c>`,
  ];
  const sheets = { Budget: rows.map((each) => `<row>${each}</row>`).join(""), Spare: "" };
  const strings = ["<r><t>Our </t></r><r><t>year</t></r><rPh><t>guide</t></rPh>"];
  const formats = [14, "0.0%", "#,##0.00 [$€-816]", "dd/mm/yyyy"];
  expect((await read(xlsx(sheets, { strings, formats }))).text).toBe(
    lines(
      "[Sheet: Budget]\n[Dates are written dd/mm/yyyy.]\nOur year",
      "| 2026-02-01 | 25.6% | 1,234.50 € |",
      "| 01/02/2026 |  | 0.3 |",
      "| 1234567890123 | #DIV/0! | [not calculated: =A5*2] |",
      "\n[Sheet: Spare]\n[Empty.]",
    ),
  );
  const mac = xlsx(
    { A: `<row>${cell("A1", 44592, 's="1"')}</row>` },
    { formats, settings: 'date1904="1"' },
  );
  expect((await read(mac)).text).toContain("| 2026-02-01 |");
});

const CSV = 'Item;Cost\r\n"Café\r\nnoir";1,50\r\nTar;3,00\r\n';
const TABLE = "| Item | Cost |\n| Café ⏎ noir | 1,50 |\n| Tar | 3,00 |";
const PROSE = "Dear Ana, hello.\nWell, it rains.\nYours, Bo\n";
const EVENT =
  "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20260601T090000Z\nSUMMARY:Sail\nEND:VEVENT\nEND:VCALENDAR";

test.each([
  ["semicolons", CSV, TABLE],
  ["a byte-order mark and a sep= line", `\ufeffsep=;\r\n${CSV}`, TABLE],
  ["UTF-16 and tabs", Buffer.from(`\ufeff${CSV.replaceAll(";", "\t")}`, "utf16le"), TABLE],
  ["Windows-1252", Buffer.from(CSV.replace("Tar", "\x80"), "latin1"), TABLE.replace("Tar", "€")],
  ["a title row", `Costs, in full;\r\n\r\n${CSV}`, `Costs, in full\n${TABLE}`],
  ["a stray zero byte", CSV.replace("Tar", "T\0ar"), TABLE],
  ["a quotation mark left open", 'a,b\n"1,2\n3,4\n5,6', 'a,b\n"1,2\n3,4\n5,6'],
  ["commas in prose", PROSE, PROSE],
  ["HTML", "<!-- x --><html><h1>Bill</h1><script>no</script><ul><li>Tar", "# Bill\n\n- Tar"],
  ["an event", EVENT, expect.stringMatching(/Sail.*10:00/s)],
])("a file with %s reads correctly", async (_name, content, text) => {
  expect((await read(content)).text).toEqual(text);
});

const WORD = docx(paragraph(run("Words ".repeat(100))));
const megabyte = deflateRawSync(Buffer.alloc(MB, " "), { finishFlush: constants.Z_FULL_FLUSH });
const bomb = Buffer.concat([Buffer.from("x\x01"), ...Array(201).fill(megabyte)]);

test.each([
  ["a PDF with a password", pdf([words("x")], { password: "tar" }), "password"],
  ["an Office file with a password", compound("EncryptedPackage"), "password"],
  ["an old Word file", compound("WordDocument"), "old format (.doc)"],
  ["an old Excel file", compound("Workbook"), "old format (.xls)"],
  ["half a PDF", pdf([words("x")]).subarray(0, 300), "cut off"],
  ["half a Word document", WORD.subarray(0, 300), "cut off"],
  ["a PDF of nonsense", "%PDF-1.4\nnonsense\nstartxref\n0\n%%EOF", "damaged"],
  ["a Word document with a changed byte", Buffer.from(WORD).fill(0, 200, 204), "damaged"],
  ["an archive that holds a Word document", zip({ "a.docx": WORD }), "zip archive"],
  ["binary data named as a PDF", Buffer.alloc(99), "isn't what its name says"],
  [
    "a presentation",
    zip({
      "_rels/.rels":
        '<Relationships><Relationship Type="x/officeDocument" Target="ppt/a.xml"/></Relationships>',
    }),
    "Save it as PDF",
  ],
  ["a PDF of 501 pages", pdf(Array(501).fill("")), "501 pages, and I read up to 500"],
  [
    "a Word document of 501 pages",
    docx(paragraph('<w:r><w:br w:type="page"/></w:r>').repeat(500)),
    "501 pages",
  ],
  ["a PDF that unpacks to 201 MB", pdf([{ packed: bomb }]), "more than 200 MB"],
  ["a zip that claims 201 MB", docx("", {}, { "word/document.xml": 201 * MB }), "more than 200 MB"],
  [
    "a zip that claims too little",
    docx(" ".repeat(MB), {}, { "word/document.xml": 99 }),
    "more than it claims",
  ],
])("%s is refused, and the cause is named", async (_name, content, cause) => {
  expect(await read(content, "file.pdf")).toEqual({ why: expect.stringContaining(cause) });
});
