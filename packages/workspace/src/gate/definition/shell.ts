import { posix } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { ROOT } from './reach.ts';

export interface Call {
  words: string[];
  dir: string;
}

const LONGEST_WORD = 4096;

/** The simple commands of a shell text, each with the folder that it runs in. */
export function callsOf(text: string, startDir: string, script = ''): Call[] {
  const calls: Call[] = [];
  const variables = new Map([['0', script]]).set('BASH_SOURCE', script);
  const pushed: string[] = [];
  let dir = startDir;
  const expand = (word: string): string =>
    word
      .replace(/\$\{(?:0|BASH_SOURCE(?:\[0\])?)%\/\*\}/g, posix.dirname(script))
      .replace(/\$\{(\w+)(?:\[0\]|:?[-=]([^{}]*))?\}|\$(\w+)/g, (all, braced, fallback, bare) =>
        (braced ?? bare) === 'PWD' ? dir : (variables.get(braced ?? bare) ?? fallback ?? all),
      )
      .replaceAll('$(pwd)', dir)
      .replaceAll('$(git rev-parse --show-toplevel)', ROOT)
      .replace(/\$\((?:realpath|readlink -f) "?([^"()]*)"?\)/g, '$1')
      .replace(/(?:\$\(|`)dirname (?:-- )?"?([^"()`]*)"?[)`]/g, (_, path: string) => posix.dirname(path))
      .replace(/\$\( ?cd (?:-- )?(\S+)[^()]*pwd[^()]*\)/g, (_, path: string) => path.replace(/[";]/g, ''))
      .slice(0, LONGEST_WORD);
  const visit = (node: SyntaxNode): void => {
    const outer = dir;
    forEachChild(node, visit);
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') dir = outer;
    if (node.type === 'Assignment' && node.value.type === 'Word') variables.set(node.name, expand(node.value.value));
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) =>
      word.text.startsWith('$') ? expand(word.text).split(' ') : expand(word.type === 'Word' ? word.value : word.text),
    );
    const destination = words.at(-1) ?? '';
    if (words[0] === 'popd' || words.join(' ') === 'cd -') dir = pushed.pop() ?? dir;
    else if (words[0] !== 'cd' && words[0] !== 'pushd') calls.push({ words, dir });
    else if (!destination.includes('$')) {
      pushed.push(dir);
      dir = posix.resolve(dir, destination);
    }
  };
  visit(parse(text));
  return calls;
}
