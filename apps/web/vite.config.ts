import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react(), tailwind()],
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The server's content security policy refuses inlined fonts.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
  },
});
