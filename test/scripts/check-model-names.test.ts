import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../fixtures/scratch.ts";

const SCRIPT = join(import.meta.dirname, "../../scripts/check-model-names.js");
const MODELS = ["gpt-4o", "claude-sonnet-4-6", "Llama 3", "qwen3.5:9b", "newcomer:7b", "whisper-1"];
const OTHERS = ["ollama", "127.0.0.1:11434", "whisper.cpp", "CLAUDE.md", "api.mistral.ai", "opus"];

test("a model's name fails the check anywhere but among the defaults", () => {
  const cwd = scratchFolder();
  const check = () => spawnSync(process.execPath, [SCRIPT], { cwd, encoding: "utf8" });
  mkdirSync(join(cwd, "brain/models"), { recursive: true });
  writeFileSync(join(cwd, "brain/models/defaults.ts"), MODELS.join("\n"));
  writeFileSync(join(cwd, "main.ts"), OTHERS.join("\n"));
  expect(check()).toMatchObject({ status: 0, stderr: "" });
  writeFileSync(join(cwd, "brain/loop.ts"), MODELS.join("\n"));
  const { status, stderr } = check();
  expect(status).toBe(1);
  expect(stderr.match(/^\S+/gm)).toEqual(MODELS.map((_, at) => `brain/loop.ts:${at + 1}`));
});
