// Prints each name that the SDK exports, with its members, options and words, for tests/surface.
import { fileURLToPath } from "node:url";
import ts from "typescript";

const index = fileURLToPath(new URL("../src/index.ts", import.meta.url));
const program = ts.createProgram([index], {
    module: ts.ModuleKind.NodeNext,
    noLib: true,
    types: [],
});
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
