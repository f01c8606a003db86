import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** The server sends these as they are, so that no page load waits for compression. */
const precompress: Plugin = {
  name: 'precompress',
  writeBundle({ dir = '' }, bundle): void {
    for (const name of Object.keys(bundle).filter((file) => /\.(js|css)$/.test(file)))
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name)), { level: 9 }));
  },
};

export default defineConfig({
  plugins: [react(), tailwind(), precompress],
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The server's content security policy refuses inlined fonts.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
  },
});
