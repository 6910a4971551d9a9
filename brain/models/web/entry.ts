export { openai as web } from "../openai/entry.ts";
