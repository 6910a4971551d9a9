// Reads the product's source for the checks that `npm run lint` runs.
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";

const NOT_PRODUCT = /^(\..*|node_modules|dist|coverage|docs|fixtures|scripts|test)$/;

/** Every file of the product, in whatever folder, with "/" in its path on any system. */
export function productFiles(folder = "") {
  return readdirSync(folder || ".", { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (NOT_PRODUCT.test(path)) return [];
    return entry.isDirectory() ? productFiles(`${path}/`) : path;
  });
}

export function nodesIn(file) {
  const nodes = [];
  const visit = (node) => {
    nodes.push(node);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true));
  return nodes;
}

/** What a node imports, if anything. `names` are the values that it takes, with "*" for all. */
export function importOf(node) {
  const from = (specifier, names) =>
    specifier && ts.isStringLiteralLike(specifier) ? { from: specifier.text, names } : undefined;
  if (ts.isImportTypeNode(node)) return from(node.argument.literal, []);
  if (ts.isExportDeclaration(node)) {
    return from(node.moduleSpecifier, node.isTypeOnly ? [] : namesIn(node.exportClause));
  }
  if (ts.isImportDeclaration(node)) {
    const { isTypeOnly, name, namedBindings } = node.importClause ?? {};
    return from(node.moduleSpecifier, isTypeOnly ? [] : name ? ["*"] : namesIn(namedBindings));
  }
  const loads = /^(import|require|createRequire\(.*\)|process\.getBuiltinModule)$/s;
  if (ts.isCallExpression(node) && loads.test(node.expression.getText())) {
    return from(node.arguments[0], ["*"]);
  }
}

function namesIn(bindings) {
  const values = bindings?.elements?.filter(({ isTypeOnly }) => !isTypeOnly);
  return values?.map(({ propertyName, name }) => (propertyName ?? name).text) ?? ["*"];
}
