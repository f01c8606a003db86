import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { fetchPackage } from './fetch-package.ts';
import { Folder } from './folder.ts';
import type { Outcome, Task } from './task.ts';

const INIT = `git init --quiet --initial-branch=main && git config user.name Eval && \
git config user.email eval@example.com && git config commit.gpgsign false`;

export interface Project {
  checkout: Folder;
  /** Why the checkout fails the task's check as it is now, if it does. */
  faultIn(told: Omit<Outcome, 'result'>): Promise<string | undefined>;
}

async function filesUnder(checkout: Folder, paths: string[] = []): Promise<Map<string, Buffer>> {
  const listed = paths.length > 0 ? await checkout.run(`git ls-files -z --others -- '${paths.join("' '")}'`) : '';
  const files = listed.split('\0').filter(Boolean);
  return new Map(files.map((file) => [file, readFileSync(join(checkout.path, file))]));
}

/** Leaves the task's repository at `path`, as the model is to find it. */
export async function createProject(task: Task, path: string, env: NodeJS.ProcessEnv): Promise<Project> {
  const checkout = new Folder(path, env);
  if (task.package) await fetchPackage(task.package, checkout);
  checkout.write('.cadre/config.yaml', stringify({ agent: { verifyCommands: [task.gate], landing: 'auto' } }));
  await checkout.run(INIT);
  await checkout.apply(task.setUp);
  const originals = await filesUnder(checkout, task.restored);
  await checkout.run(task.gate);
  await checkout.apply(task.fault);
  await checkout.run('git add --all && git commit --quiet --no-verify -m Begin');
  await checkout.apply(task.uncommitted);

  return {
    checkout,
    async faultIn(told) {
      const result = new Folder(mkdtempSync(join(tmpdir(), 'cadre-check-')), env);
      try {
        cpSync(path, result.path, { recursive: true, verbatimSymlinks: true });
        for (const [file, content] of originals) {
          rmSync(join(result.path, file), { recursive: true, force: true });
          result.write(file, content);
        }
        await task.check({ ...told, result });
        return undefined;
      } catch (error) {
        return error instanceof Error ? error.message : String(error);
      } finally {
        rmSync(result.path, { recursive: true, force: true });
      }
    },
  };
}
