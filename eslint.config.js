import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "**/dist/",
    "target/",
    "release/",
    "test-results/",
    "playwright-report/",
  ]),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      // Playwright and Vitest read a fixture's needs from this pattern.
      "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
    },
  },
  {
    files: ["app/src/**", "emulator/console/src/**"],
    languageOptions: { globals: globals.browser },
    plugins: { "react-hooks": reactHooks },
    rules: reactHooks.configs.recommended.rules,
  },
  {
    files: ["app/src/**"],
    ignores: ["app/src/app/**", "app/src/main.tsx"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "^@/(features|app)/|^\\.\\./\\.\\./",
              message:
                "Only routes combine features. Move what is shared to api/, components/ or lib/.",
            },
          ],
        },
      ],
    },
  },
);
