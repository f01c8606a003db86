import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import type { Locator } from 'playwright-core';
import { launchChromium } from '../../test/browser/chromium.ts';
import type { Task } from '../task.ts';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Todos</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="index.css">
<section class="todoapp">
  <h1>todos</h1>
  <input class="new-todo" placeholder="What is next?">
  <section class="main"><ul class="todo-list"></ul></section>
</section>
<template>
  <li><div class="view"><input class="toggle" type="checkbox"><label></label><button class="destroy"></button></div></li>
</template>
<script src="app.js"></script>
</html>
`;

const APP = `function addTodo(title) {
  const row = document.querySelector('template').content.firstElementChild.cloneNode(true);
  row.querySelector('label').textContent = title;
  row.querySelector('.toggle').onchange = ({ target }) => row.classList.toggle('completed', target.checked);
  row.querySelector('.destroy').onclick = () => row.remove();
  document.querySelector('.todo-list').append(row);
}

document.querySelector('.new-todo').onkeydown = ({ key, target }) => {
  if (key !== 'Enter' || !target.value) return;
  addTodo(target.value);
  target.value = '';
};

for (const title of ['Water the plants', 'Post the letter', 'Mend the gate', 'Buy tea']) addTodo(title);
`;

const SERVER = `import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

const TYPES = { 'index.html': 'text/html', 'index.css': 'text/css', 'app.js': 'text/javascript' };
const port = process.env.PORT ?? 4173;

createServer(async (request, response) => {
  const file = request.url.slice(1) || 'index.html';
  if (!TYPES[file]) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': TYPES[file] }).end(await readFile(file));
}).listen(port, '127.0.0.1', () => console.log('Listening on http://127.0.0.1:' + port));
`;

const [ANCHORED, ADRIFT] = ['.todo-list li {\n\tposition: relative;', '.todo-list li {'];

/** Clicks whatever is drawn halfway down a row, `inset` pixels from its left edge, or from its right if negative. */
async function clickIn(row: Locator, inset: number): Promise<void> {
  const box = await row.boundingBox();
  assert.ok(box, 'A todo is not shown');
  const [x, y] = [box.x + (inset < 0 ? box.width : 0) + inset, box.y + box.height / 2];
  await row.page().mouse.move(x, y);
  await row.page().mouse.click(x, y);
}

export const VISUAL: Task = {
  name: 'visual',
  package: { client: 'npm', name: 'todomvc-app-css', version: '2.4.3' },
  setUp: {
    files: { 'index.html': PAGE, 'app.js': APP, 'server.mjs': SERVER },
    command: `npm pkg set scripts.start='node server.mjs' scripts.test='node --check app.js'`,
  },
  fault: { edits: [['index.css', ANCHORED, ADRIFT]] },
  gate: 'npm test',
  message: `On the demo page (npm start), the × that appears when I point at a todo is in the wrong place, and I cannot \
tick the first todo. Please fix that, and look at the page to make sure.`,
  writers: { least: 1, most: 2 },
  async check({ result }) {
    const found = await result.run('command -v chromium || command -v chromium-browser || command -v google-chrome');
    const browser = await launchChromium(found.trim());
    try {
      for (const width of [1000, 360]) {
        const page = await browser.newPage({ viewport: { width, height: 800 } });
        await page.goto(pathToFileURL(`${result.path}/index.html`).href);
        const rows = page.locator('.todo-list li');
        await clickIn(rows.first(), 20);
        const ticked = await page.locator('.completed label').allTextContents();
        assert.deepEqual(ticked, ['Water the plants'], 'The first circle does not tick the first todo');
        await clickIn(rows.last(), -30);
        const left = await rows.locator('label').allTextContents();
        assert.deepEqual(left, ['Water the plants', 'Post the letter', 'Mend the gate'], 'The last × is out of place');
      }
    } finally {
      await browser.close();
    }
  },
  solution: { parts: [{ edits: [['index.css', ADRIFT, ANCHORED]] }] },
};
