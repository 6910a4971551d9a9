/** Joins the parts of a person's own agents. */
import type { Brain } from "../../brain/brain.ts";
import type { Feature } from "../../core/feature.ts";
import type { Scheduling } from "../jobs.ts";
import { Drafting } from "./drafting.ts";
import { Notebook } from "./notebook.ts";
import { notebookTools } from "./notebook-tools.ts";
import { keptTo } from "./policy.ts";
import { Registry } from "./registry.ts";
import { SetupFiles } from "./setup-file.ts";
import { Steering } from "./steering.ts";
import { agentTools } from "./tools.ts";
import { Wakes } from "./wakes.ts";

const IN_A_CHAT = "agent_journal has your subgoals, notes and what you have done.";

export function createAgents(brain: Brain, scheduling: Scheduling) {
  const given = { ...brain.parts, ...scheduling };
  const { people, personas, dispatch } = given;
  const files = new SetupFiles(given);
  const registry = new Registry({ ...given, files });
  const notebook = new Notebook(given);
  const parts = { ...given, files, registry, notebook };
  const steering = new Steering(parts);
  dispatch.keeper = new Wakes(parts);

  brain.memory.forgetting.on("unsaid", (person, repeats) => {
    for (const { job } of registry.of(person.id))
      for (const entry of notebook.matching(job.id, repeats)) notebook.remove(entry);
  });

  // A talk has the agent's limits and its notebook, but not its grant: the person is there to be asked.
  personas.policyOf = ({ scope, name }) => {
    const agent = registry.named(scope, name);
    if (!agent) return undefined;
    return (context) => {
      const kept = keptTo(
        { ...context, abilities: [...context.abilities, "agent"] },
        name,
        agent.setup,
      );
      return { ...kept, instructions: `${kept.instructions}\n\n${IN_A_CHAT}` };
    };
  };

  const feature: Feature = {
    tools: [
      ...agentTools({ ...parts, steering, drafting: new Drafting(given) }),
      ...notebookTools(parts),
    ],
    start() {
      for (const { job, name, setup } of people.all().flatMap(({ id }) => registry.of(id)))
        files.ensure(job.person, name, setup);
    },
  };
  return { feature, steering };
}
