import { defineConfig } from "vite";
import { serviceWorker } from "./build/service-worker.ts";
import { singleFile } from "./build/single-file.ts";

export default defineConfig({
  base: "./",
  appType: "mpa",
  publicDir: "generated/public",
  build: { assetsInlineLimit: 0, modulePreload: false, reportCompressedSize: false },
  plugins: [serviceWorker(), singleFile()],
});
