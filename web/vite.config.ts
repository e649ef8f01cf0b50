import { viteSingleFile } from "vite-plugin-singlefile";
import { defineConfig } from "vitest/config";

// The mode names the page: "play" for players, "console" for operators, or the offline "verifier".
export default defineConfig(({ mode }) => ({
  root: mode === "test" ? "." : `src/${mode}`,
  base: "./",
  plugins: mode === "verifier" ? [viteSingleFile()] : [],
  build: {
    outDir: `../../../services/jiule/gateway/page/${mode}`,
    emptyOutDir: true,
    target: ["safari15.4", "chrome100", "firefox100"],
    modulePreload: { polyfill: false },
    rolldownOptions: mode === "verifier" ? { input: "src/verifier/verify.html" } : {},
  },
  // tests/web/test_histories.py starts a stack, and runs the tests that need one.
  test: { include: [process.env.JIULE_STACK ? "test/*.stack.ts" : "test/*.test.ts"] },
  server: { proxy: { "/v1": { target: "http://127.0.0.1:8080", ws: true } } },
}));
