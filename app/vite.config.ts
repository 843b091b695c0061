import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react(), tailwindcss()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  // e2e/budget.spec.ts holds the landing page to its real budget, which is in gzipped bytes.
  build: {
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
    rollupOptions: {
      onwarn(warning, warn) {
        // Zod's comments mention annotations, and Rollup takes them for misplaced ones.
        if (warning.code !== "INVALID_ANNOTATION") warn(warning);
      },
    },
  },
  test: { include: ["src/**/*.test.ts"] },
});
