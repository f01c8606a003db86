import { execFile } from 'node:child_process';
import { appendFileSync, chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CADRE_BIN } from '../support/process.ts';
import { eventually } from '../support/script.ts';
import type { World } from '../support/world.ts';

interface Block {
  heading: string;
  language: string;
  code: string;
}

function blocksOf(page: string): Block[] {
  return page.split(/^## /m).flatMap((section) =>
    [...section.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language = '', code = '']) => ({
      heading: section.slice(0, section.indexOf('\n')),
      language,
      code,
    })),
  );
}

/** The lines in this order, with any spacing. An ellipsis stands for anything. */
function patternOf(shown: string): RegExp {
  const literal = shown.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(
    literal
      .replace(/\s*\n\s*/g, '[^]*')
      .replace(/ +/g, '\\s+')
      .replaceAll('…', '.*'),
  );
}

/**
 * Follows a guide as its reader would: saves each `yaml` block in the file that its first line names, types each `sh`
 * block, and looks for each `text` block in what that printed. The test fails if it leaves a block out.
 */
export class Reader {
  readonly #world: World;
  readonly #standIns: Record<string, string>;
  readonly #home: string;
  #unread: Block[];
  #printed = '';

  /** `standIns` has a local address for each one in the guide. */
  constructor(guide: string, world: World, standIns: Record<string, string> = {}) {
    this.#world = world;
    this.#standIns = standIns;
    this.#home = join(world.root, 'user');
    this.#unread = blocksOf(readFileSync(`docs/guides/${guide}.md`, 'utf8'));
    onTestFinished(() => expect(this.#unread).toEqual([]));

    world.put('../bin/cadre', `#!/bin/sh\nexec "${process.execPath}" "${CADRE_BIN}" "$@"\n`);
    chmodSync(join(world.root, 'bin/cadre'), 0o755);
    world.env.PATH = `${join(world.root, 'bin')}:${world.env.PATH}`;
    mkdirSync(join(this.#home, 'code'));
    symlinkSync(world.project, join(this.#home, 'code/shop'));
  }

  async follow(heading: string, exitCode = 0): Promise<void> {
    expect(this.#unread[0]?.heading).toBe(heading);
    const blocks = this.#unread.filter((block) => block.heading === heading);
    this.#unread = this.#unread.slice(blocks.length);
    for (const { language, code } of blocks) {
      if (language === 'yaml') this.#save(code);
      else if (language === 'text') expect(this.#printed).toMatch(patternOf(code));
      else this.#printed = await (code === 'cadre serve\n' ? this.#serve() : this.#type(code, exitCode));
    }
  }

  #save(code: string): void {
    const named = /^# (\S+)\n/.exec(code)?.[1] ?? expect.unreachable('A yaml block begins with its path.');
    const file = resolve(this.#world.project, named.replace('~', this.#home));
    mkdirSync(dirname(file), { recursive: true });
    const local = (url: string): string => this.#standIns[url] ?? expect.unreachable(`${url} has no stand-in.`);
    appendFileSync(file, code.replace(/https?:\S+/g, local));
  }

  async #type(lines: string, exitCode: number): Promise<string> {
    const { project: cwd, env } = this.#world;
    const [code, printed] = await new Promise<[unknown, string]>((done) =>
      execFile('bash', ['-ec', `exec 2>&1 </dev/null\n${lines}`], { cwd, env }, (error, stdout) =>
        done([error ? error.code : 0, stdout]),
      ),
    );
    expect(code, `${lines}${printed}`).toBe(exitCode);
    return printed;
  }

  /** On a free port, since the usual one may be taken. */
  async #serve(): Promise<string> {
    const { output } = await this.#world.serve();
    return eventually(() => output.stderr.includes('Automations') && output.stderr);
  }
}
