import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

/** A block that keeps some files from importing the paths that a pattern matches. */
function keepFeaturesApart(files, regex) {
  const message =
    "Only the app's top level combines features. Move what is shared out of the feature.";
  return {
    files: [files],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
    },
  };
}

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
    files: ["**/*.cjs"],
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  {
    files: ["**/*.jest.cjs"],
    languageOptions: { globals: { ...globals.jest, sandbox: "readonly" } },
  },
  keepFeaturesApart("app/src/!(app)/**", "^@/(features|app)/|^\\.\\./\\.\\./"),
  keepFeaturesApart("app/src/features/*/*", "^@/(features|app)/|^\\.\\./"),
  keepFeaturesApart("emulator/console/src/!(app)/**", "/(features|app)/"),
  keepFeaturesApart(
    "emulator/console/src/features/*/*",
    "/(features|app)/|^\\.\\./\\w",
  ),
);
