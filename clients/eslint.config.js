// The lint rules for every TypeScript package here.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
    { ignores: ["**/generated/", "**/dist/"] },
    {
        files: ["**/*.ts"],
        extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
        languageOptions: { parserOptions: { projectService: true } },
        rules: {
            eqeqeq: "error",
            "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
            // Node's test runner waits for its own tests.
            "@typescript-eslint/no-floating-promises": [
                "error",
                {
                    allowForKnownSafeCalls: [
                        { from: "package", package: "node:test", name: "test" },
                    ],
                },
            ],
        },
    },
);
