// The floor: grammy, ollama and four flushed SQLite commits a turn, and nothing else.
import { join } from "node:path";
import Database from "better-sqlite3";
import { Bot } from "grammy";
import { Ollama } from "ollama";

const [apiRoot, model] = process.argv.slice(2);
const { REEVE_HOME, TELEGRAM_BOT_TOKEN, OLLAMA_HOST } = process.env;

const database = new Database(join(REEVE_HOME, "echo.db"));
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
database.exec("CREATE TABLE IF NOT EXISTS events (chat INTEGER, kind TEXT, text TEXT)");
const record = database.prepare("INSERT INTO events VALUES (?, ?, ?)");
const ollama = new Ollama({ host: OLLAMA_HOST });
const bot = new Bot(TELEGRAM_BOT_TOKEN, { client: { apiRoot } });

async function answer(chat, content) {
  record.run(chat, "received", content);
  record.run(chat, "asked", "");
  const messages = [{ role: "user", content }];
  let text = "";
  for await (const { message } of await ollama.chat({ model, messages, stream: true }))
    text += message.content;
  record.run(chat, "answered", text);
  await bot.api.sendMessage(chat, text);
  record.run(chat, "sent", "");
}

// Not awaited, so that chats run side by side.
bot.on("message:text", ({ chat, message }) => void answer(chat.id, message.text));
await bot.start();
