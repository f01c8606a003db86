#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { main } from '../dist/cli/main.mjs';

await main(fileURLToPath(new URL('..', import.meta.url)));
