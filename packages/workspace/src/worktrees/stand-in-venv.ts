import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { withPathsMoved } from '../disk/paths.ts';
import { namesIn } from '../disk/walk.ts';

const LARGEST_SCRIPT = 64_000;

export function isVenv(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg'));
}

/**
 * Makes a venv that imports all that `venv` has, and keeps what is installed into it to itself. It is made in
 * `draft`, to be moved to `home`.
 */
export function makeStandIn(venv: string, draft: string, home: string): void {
  mkdirSync(join(draft, 'bin'), { recursive: true });
  copyFileSync(join(venv, 'pyvenv.cfg'), join(draft, 'pyvenv.cfg'));
  for (const name of namesIn(join(venv, 'bin'))) {
    const [program, copy] = [join(venv, 'bin', name), join(draft, 'bin', name)];
    const stats = statSync(program, { throwIfNoEntry: false });
    const content = stats?.isFile() && stats.size <= LARGEST_SCRIPT ? readFileSync(program) : undefined;
    if (!content || content.includes(0)) symlinkSync(program, copy);
    else writeFileSync(copy, startedFrom(content.toString(), venv, home), { mode: stats?.mode });
  }
  for (const version of namesIn(join(venv, 'lib'))) {
    const packages = join('lib', version, 'site-packages');
    const link = join(draft, packages, 'inherited.pth');
    mkdirSync(dirname(link), { recursive: true });
    // Unlike a plain path, this also follows the venv's editable installs.
    writeFileSync(link, `import site; site.addsitedir(${JSON.stringify(join(venv, packages))})\n`);
  }
}

/** A script's first line names its interpreter, and can hold no space. */
function startedFrom(script: string, venv: string, home: string): string {
  const moved = [venv, realpathSync(venv)].reduce((text, from) => withPathsMoved(text, from, home), script);
  return moved.startsWith(`#!${home}/`) && /\s/.test(home)
    ? moved.replace(/^#!(.*)/, `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''`)
    : moved;
}
