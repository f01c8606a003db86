import { LANGUAGES } from './lost-tests/languages.ts';
import type { Test } from './lost-tests/source.ts';
import type { Versions } from './versions.ts';

interface Named {
  name: string;
  path: string;
}

const MOST_NAMED = 10;
const LONGEST_NAME = 80;

/** A sentence on the tests that the work deletes, and one on those that it newly skips, where there are any. */
export async function lostTests(versions: Versions): Promise<string[]> {
  const files: { path: string; isDeleted: boolean; before: Test[]; after: Test[] }[] = [];
  for (const { path, isNew, isDeleted } of versions.changed) {
    const language = LANGUAGES.find(({ paths }) => paths.test(path));
    if (!language) continue;
    const texts = await Promise.all([isNew ? '' : versions.before(path), isDeleted ? '' : versions.after(path)]);
    const [before = [], after = []] = texts.map((text = '') => language.testsIn(text.replace(/^\uFEFF/, '')));
    files.push({ path, isDeleted, before, after });
  }
  const onlyIn = (side: 'before' | 'after', counts: (test: Test) => boolean): Named[] =>
    files.flatMap(({ path, before, after }) => {
      const [own, other] = side === 'before' ? [before, after] : [after, before];
      return without(own.filter(counts), other.filter(counts)).map(({ name }) => ({ name, path }));
    });
  const isReal = (test: Test): boolean => !test.isFocus;
  const isSkipped = (test: Test): boolean => test.isSkipped;
  const deleted = without(onlyIn('before', isReal), onlyIn('after', isReal));
  const skipped = without(onlyIn('after', isSkipped), onlyIn('before', isSkipped));

  const lostByPath = tally(deleted.map(({ path }) => path));
  const gone = files.filter(
    (file) => file.isDeleted && lostByPath.get(file.path) === file.before.filter(isReal).length,
  );
  const wholly = new Set(gone.map(({ path }) => path));
  const deletedLabels = deleted.map((test) => (wholly.has(test.path) ? `all of ${test.path}` : label(test)));
  return [...sentence('Deleted tests', deletedLabels), ...sentence('Newly skipped tests', skipped.map(label))];
}

/** Each of `others` cancels one item of the same name. */
function without<Item extends { name: string }>(items: Item[], others: Item[]): Item[] {
  const left = tally(others.map(({ name }) => name));
  return items.filter(({ name }) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}

function tally(keys: string[]): Map<string, number> {
  return keys.reduce((counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1), new Map<string, number>());
}

function label({ name, path }: Named): string {
  return `${name.slice(0, LONGEST_NAME).replace(/\s+/g, ' ')} (${path})`;
}

function sentence(subject: string, labels: string[]): string[] {
  const distinct = [...new Set(labels)];
  const more = distinct.length > MOST_NAMED ? ` and ${distinct.length - MOST_NAMED} more` : '';
  return distinct.length > 0 ? [`${subject}: ${distinct.slice(0, MOST_NAMED).join(', ')}${more}.`] : [];
}
