// Prints each name that the SDK exports, with its members, options and words, for tests/surface.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

// An import would first scan all of the compiler for the names that it exports.
const ts = createRequire(import.meta.url)("typescript");

const inSource = (path) => fileURLToPath(new URL(`../src/${path}`, import.meta.url));
const index = inSource("index.ts");
// Only the modules that the index names are read: following their imports would take seconds.
const modules = ts
    .preProcessFile(readFileSync(index, "utf8"))
    .importedFiles.map(({ fileName }) => inSource(fileName.replace(/\.js$/, ".ts")));
const program = ts.createProgram([index, ...modules], { noLib: true, noResolve: true, types: [] });
const checker = program.getTypeChecker();

function printWithin(node, path) {
    ts.forEachChild(node, (child) => {
        const isMember = ts.isTypeElement(child) || ts.isParameterPropertyDeclaration(child, node);
        if (isMember && child.name) {
            const member = `${path}.${child.name.text}`;
            console.log(member, child.questionToken ? "optional" : "defined");
            printWithin(child, member);
        } else if (ts.isStringLiteral(child) && ts.isLiteralTypeNode(node)) {
            console.log(`${path}=${child.text} defined`);
        } else if (!ts.isBlock(child)) {
            printWithin(child, path);
        }
    });
}

const entry = checker.getSymbolAtLocation(program.getSourceFile(index));
for (const exported of checker.getExportsOfModule(entry)) {
    const isAlias = exported.flags & ts.SymbolFlags.Alias;
    const { declarations = [] } = isAlias ? checker.getAliasedSymbol(exported) : exported;
    for (const declaration of declarations) {
        console.log(exported.name, "defined");
        // The fields of a scene's types are the schema's, which is held apart.
        if (!declaration.getSourceFile().fileName.includes("/src/generated/")) {
            printWithin(declaration, exported.name);
        }
    }
}
