import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const BROWSER = ["**/static/**/*.js"];

export default defineConfig([
  // Hidden folders such as .venv, and the data folder, hold other people's JavaScript.
  globalIgnores(["**/.*/", "build/", "data/", "dist/"]),
  js.configs.recommended,
  // Pages load ES modules. Everything else (the Node kit, the starters) runs in Node.
  { files: BROWSER, languageOptions: { globals: globals.browser } },
  { files: ["**/*.js"], ignores: BROWSER, languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  // The kit's base class has empty methods, whose parameters show authors what to override.
  { files: ["**/hotel-bot/*.js"], rules: { "no-unused-vars": ["error", { args: "none" }] } },
]);
