import { createReadStream } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { CadreError, Fact, messageOf } from '@cadre/protocol';
import * as z from 'zod';
import type { Context } from '../installation.ts';
import { print, printJson, printTable, tell } from '../terminal/output.ts';

type Action = 'list' | 'search' | 'add' | 'forget' | 'export' | 'import';

const Imported = Fact.partial().required({ text: true });
const Items = z.array(z.union([z.string().transform((text) => ({ text })), Imported]));
const Export = z.union([Items, z.object({ memories: Items }).transform(({ memories }) => memories)]);

/** What `export` writes, a JSON list, or plain text with one fact on each line. */
async function readFacts(file: string): Promise<z.infer<typeof Imported>[]> {
  try {
    const content = (await readAll(file === '-' ? process.stdin : createReadStream(file))).trim();
    if (/^[[{]/.test(content)) return Export.parse(JSON.parse(content));
    return content.split(/\r?\n/).flatMap((line) => (line.trim() ? { text: line.replace(/^\s*[-*] /, '') } : []));
  } catch (error) {
    throw new CadreError(
      'invalid-input',
      `Cannot import ${file}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
    );
  }
}

export async function memory(
  { cadre }: Context,
  action: Action,
  words: string[],
  { scope, limit, cwd, json }: { scope?: Fact['scope']; limit: number; cwd: string; json?: boolean },
): Promise<void> {
  const text = words.join(' ');
  if (!text && action !== 'list' && action !== 'export')
    throw new CadreError('invalid-input', `Say what to ${action}. See cadre memory --help.`);
  const project = cadre.projects.pathOf(cwd);
  if (action === 'export') return printJson({ memories: await cadre.memory.export() });
  if (action === 'forget') {
    for (const id of words) await cadre.memory.forget(id);
    return json ? printJson({ forgotten: words }) : print('Forgotten.');
  }
  if (action === 'add' || action === 'import') {
    const facts =
      action === 'import'
        ? await readFacts(text)
        : [{ text, scope, project: scope === 'project' ? project : null, source: 'user' as const }];
    const counts = await cadre.memory.import(facts);
    const skipped =
      counts.skipped > 0 ? ` Skipped ${counts.skipped}: already known, empty, too long or holding a secret.` : '';
    return json ? printJson(counts) : print(`Remembered ${counts.imported}.${skipped}`);
  }
  const memories = await cadre.memory.list({ q: action === 'search' ? text : undefined, project, limit });
  if (json) printJson({ memories });
  else if (memories.length === 0) tell('Nothing found.');
  else printTable(memories.map((fact) => [fact.id, fact.scope, `from ${fact.source}`, fact.text]));
}
