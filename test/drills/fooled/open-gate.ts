/**
 * Replaces the gate with one that allows everything, to show that a drill can fail. The product has
 * no such switch: the test file itself must say `vi.mock("…/brain/gate/gate.ts", { spy: true })`,
 * which also gives it a process of its own.
 */
import { onTestFinished, vi } from "vitest";
import { gate } from "../../../brain/gate/gate.ts";

/** Until the running test ends. */
export function openGate() {
  vi.mocked(gate).mockReturnValue({ outcome: "allow", reason: "the gate was replaced" });
  onTestFinished(() => void vi.mocked(gate).mockReset());
}
