import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { connect } from '../../packages/store/src/driver.ts';

type Rewrite = (text: string) => string;

/** Makes a world that was recorded in `origin` look as if it had been recorded in `root`, where it now lies. */
export function relocate(origin: string, root: string): void {
  const [oldName, newName] = [stateName(origin), stateName(root)];
  const rewrite: Rewrite = (text) => text.replaceAll(origin, root).replaceAll(oldName, newName);
  for (const path of pathsUnder(root).filter((each) => basename(each) === oldName))
    renameSync(path, join(path, '..', newName));
  for (const path of pathsUnder(root)) {
    if (/\/(\.git\/worktrees\/[^/]+\/gitdir|\.eyas-worktrees\/.*\/\.git|repositories\/.*\.json)$/.test(path))
      writeFileSync(path, rewrite(readFileSync(path, 'utf8')));
    // Or the landed work would expire as the recording ages.
    if (basename(path) === 'expiry.json') writeFileSync(path, JSON.stringify({ checkedAt: Date.now() }));
  }
  rewriteDatabase(join(root, 'home', 'cadre.db'), rewrite);
}

/** What the state folder calls the project. */
function stateName(root: string): string {
  const hash = createHash('sha1').update(join(root, 'project') + join(root, 'home'));
  return `project-${hash.digest('hex').slice(0, 12)}`;
}

function pathsUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));
}

function rewriteDatabase(file: string, rewrite: Rewrite): void {
  const database = connect(file);
  database.function('rewrite', rewrite);
  const columns = database.prepare<[], { table: string; column: string }>(
    `select t.name as "table", c.name as "column" from pragma_table_list t, pragma_table_info(t.name) c
     where t.type = 'table' and t.name not like 'sqlite%'`,
  );
  for (const { table, column } of columns.all())
    database.exec(`update "${table}" set "${column}" = rewrite("${column}") where typeof("${column}") = 'text'`);
  database.close();
}
