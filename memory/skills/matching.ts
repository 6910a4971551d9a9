/** Which skills a request may call for. Only these are mentioned, so the others cost no tokens. */
import { soughtIn, termsOf } from "../search/terms.ts";
import type { SkillText } from "./skill.ts";

const MENTIONED = 3;
const READ = 2000;
/** Nearly every description has these. */
const EMPTY = new Set(termsOf("use user person skill ask want need help make say"));

interface Terms {
  readonly name: readonly string[];
  /** Of its name and its description. */
  readonly own: ReadonlySet<string>;
}

const TERMS = new WeakMap<SkillText, Terms>();

/** Best first. It takes two words in common, or the whole name, or one word of it in a short request. */
export function matching<Skill extends SkillText>(
  skills: readonly Skill[],
  words: string,
): Skill[] {
  const { sought, vague } = soughtIn(words.slice(0, READ).replace(/\w+:\/\/\S+/g, ""));
  const asked = [...new Set(sought.map(({ term }) => term))].filter((term) => !EMPTY.has(term));
  const said = new Set(termsOf(words.slice(0, READ)));
  return skills
    .map((skill) => {
      const { name, own } = termsOfSkill(skill);
      const isNamed = name.every((term) => said.has(term));
      if (skill.unlisted || vague) return { skill, score: isNamed && !vague ? 1 : 0 };
      const common = asked.filter((term) => own.has(term)).length;
      const inName = asked.filter((term) => name.includes(term)).length;
      const fits = isNamed || common >= 2 || (inName > 0 && asked.length <= 2);
      return { skill, score: fits ? common + inName + Number(isNamed) : 0 };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MENTIONED)
    .map(({ skill }) => skill);
}

function termsOfSkill(skill: SkillText): Terms {
  const known = TERMS.get(skill);
  if (known) return known;
  const name = termsOf(skill.name);
  const terms = { name, own: new Set([...name, ...termsOf(skill.description)]) };
  TERMS.set(skill, terms);
  return terms;
}
