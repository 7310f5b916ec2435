// The rules for the console's JavaScript.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-duplicate-imports": "error",
      "no-var": "error",
      "prefer-const": "error",
      // A name such as close, open or name would otherwise mean the window's where an import or a parameter is missing.
      "no-restricted-globals": ["error", "close", "event", "find", "length", "name", "open", "parent", "status", "stop", "top"],
      // Users' text must stay text.
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
