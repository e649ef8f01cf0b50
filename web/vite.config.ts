import { defineConfig } from "vite";

// The mode names the page: "play" for players, or "console" for operators.
export default defineConfig(({ mode }) => ({
  root: mode === "test" ? "." : `src/${mode}`,
  base: "./",
  build: {
    outDir: `../../../services/jiule/gateway/page/${mode}`,
    emptyOutDir: true,
    target: ["safari15.4", "chrome100", "firefox100"],
    modulePreload: { polyfill: false },
  },
  server: { proxy: { "/v1": { target: "http://127.0.0.1:8080", ws: true } } },
}));
