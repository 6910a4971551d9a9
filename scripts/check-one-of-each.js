// Fails on a second cron parser, model caller or way out to the network, and on a module that nobody
// has classed. It catches a slip, not a disguise, and cannot see what a child process does.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import ts from "typescript";
import { HARMLESS, RULES } from "./one-of-each.js";
import { importOf, nodesIn, productFiles } from "./source.js";

const TABLE = "scripts/one-of-each.js";
const GLOBALS = ["fetch", "WebSocket", "EventSource", "XMLHttpRequest"];
const OPENS_NOTHING = /^(isIP(v[46])?|BlockList|STATUS_CODES)$/;
const MODEL_PATH =
  /\/(api\/(chat|generate|embed(dings)?)|(chat|v1)\/completions|v1\/(messages|responses)|embeddings|audio\/(speech|transcriptions))($|\?)|:generateContent/;
const CLASSED = [...HARMLESS, ...RULES.flatMap(({ uses }) => uses)];

const covers = (name, used) => used === name || used.startsWith(`${name}/`);
const isIn = (place, file) => (place.endsWith("/") ? file.startsWith(place) : file === place);

function fail(words) {
  console.error(words);
  process.exitCode = 1;
}

function modulesUsed({ from, names }) {
  if (from.startsWith(".")) return [];
  if (!isBuiltin(from)) return names.length > 0 ? [from] : [];
  const module = from.replace(/^(node:)?/, "node:");
  return names
    .filter((name) => !OPENS_NOTHING.test(name))
    .map((name) => (name === "createServer" ? "a listener" : module));
}

/** The global itself: not a type, a member of something else, or a local of the same name. */
function isGlobal(node) {
  const { parent, text } = node;
  if (
    !GLOBALS.includes(text) ||
    ts.findAncestor(node, ts.isTypeNode)?.kind === ts.SyntaxKind.TypeQuery
  ) {
    return false;
  }
  const theGlobal = (owner) => /^(globalThis|global|window|self)$/.test(owner?.getText());
  if (parent.name === node && ts.isPropertyAccessExpression(parent))
    return theGlobal(parent.expression);
  if (parent.argumentExpression === node) return theGlobal(parent.expression);
  if (ts.isBindingElement(parent)) return theGlobal(parent.parent.parent.initializer);
  if (!ts.isIdentifier(node) || ts.isTypeReferenceNode(parent)) return false;
  if (parent.name === node && !ts.isShorthandPropertyAssignment(parent)) return false;
  return !ts.findAncestor(node, (scope) => declares(scope, text));
}

function declares(scope, name) {
  const binds = (node) => {
    if (ts.isVariableStatement(node)) return node.declarationList.declarations.some(binds);
    if (ts.isImportDeclaration(node))
      return node.importClause?.namedBindings?.elements?.some(binds);
    return node.name?.text === name || node.name?.elements?.some(binds);
  };
  return [...(scope.statements ?? []), ...(scope.parameters ?? [])].some(binds);
}

/** A string method on something named after cron, or five fields taken from any split. */
function splitsCron(node) {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
  const { name, expression } = node.expression;
  if (!/^(split|match|matchAll)$/.test(name.text)) return false;
  return (
    /cron/i.test(expression.getText()) ||
    /\bmin\w*.*\bhour.*,.*,.*,/is.test(node.parent.name?.getText() ?? "")
  );
}

function usesOf(node) {
  const imported = importOf(node);
  if (imported) return new Set(modulesUsed(imported));
  if (splitsCron(node)) return ["a hand-split cron line"];
  if (isGlobal(node)) return [node.text];
  const isText = ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node);
  return isText && MODEL_PATH.test(node.text) ? ["a model's HTTP path"] : [];
}

function check(file, node, used) {
  if (HARMLESS.some((name) => covers(name, used))) return;
  const rules = RULES.filter(({ uses }) => uses.some((name) => covers(name, used)));
  if (rules.some(({ by }) => Object.keys(by).some((place) => isIn(place, file)))) return;
  const { line } = node.getSourceFile().getLineAndCharacterOfPosition(node.getStart());
  fail(`${file}:${line + 1} uses ${used}. ${rules[0]?.instead ?? `Class it in ${TABLE}.`}`);
}

for (const file of productFiles().filter((name) => /(?<!\.config)\.[cm]?[jt]s$/.test(name))) {
  for (const node of nodesIn(file)) for (const used of usesOf(node)) check(file, node, used);
}

const { dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
  if (!CLASSED.includes(name)) fail(`package.json depends on ${name}. Class it in ${TABLE}.`);
}
