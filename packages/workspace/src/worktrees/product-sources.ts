import { basename, dirname, extname, parse } from 'node:path';

/** A file is made from one with its own extension, or with another of the same family. */
const FAMILIES = [
  /\.([cm]?[jt]sx?|vue|svelte|coffee|res|elm)$/,
  /\.(css|s[ac]ss|less|styl)$/,
  /\.(class|java|kt|scala|groovy|clj)$/,
  /\.(o|obj|so|pyd|c|cc|[ch]pp|cxx|m|s|cu|f\d*|pyx?)$/i,
  /\.(beam|erl)$/,
  /\.(html|md|mdx|rst)$/,
];
/** Builds seldom take these in. */
const ASIDE = /(^|\/)(_*tests?_*|spec|docs?|examples?|bench(marks?)?|scripts|fixtures)\//;

export interface Source {
  path: string;
  isMissing: boolean;
}

/** By their names, less the extension. Those that the worktree has come first. */
type Sources = Map<string, Source[]>;

export function byName(present: string[], missing: string[]): Sources {
  const sources: Sources = new Map();
  for (const [at, path] of [...present, ...missing].entries()) {
    const { name } = parse(path);
    if (!sources.has(name)) sources.set(name, []);
    sources.get(name)?.push({ path, isMissing: at >= present.length });
  }
  return sources;
}

function areRelated(product: string, source: string): boolean {
  const made = product.replace(/\.map$/, '');
  return extname(made) === extname(source) || FAMILIES.some((family) => family.test(made) && family.test(source));
}

/** By the longest name, and then by how alike their folders are. It is not sought unless it may be missing. */
export function sourceOf(
  product: string,
  sources: Sources,
  mayBeSource: (source: Source) => boolean,
): Source | undefined {
  const parts = basename(product).split('.');
  const names = parts.length > 1 ? parts.slice(1).map((_, dropped) => parts.slice(0, -1 - dropped).join('.')) : parts;
  const namesakes = names.map((name) => sources.get(name) ?? []);
  if (!namesakes.some((named) => named.at(-1)?.isMissing)) return undefined;
  const fits = (source: Source): boolean => areRelated(product, source.path) && mayBeSource(source);
  const candidates = namesakes.map((named) => named.filter(fits)).find((named) => named.length > 0);
  const its = dirname(product).split('/');
  const likeness = ({ path, isMissing }: Source): number[] => {
    const folders = dirname(path).split('/');
    const others = 1 + folders.findLastIndex((name, at) => name !== its.at(at - folders.length));
    // In doubt the product goes: a build makes it again, but nothing would notice a stale one.
    return [folders.length - others, Number(!ASIDE.test(path)), -others, Number(isMissing)];
  };
  const byLikeness = (a: Source, b: Source): number => {
    const theirs = likeness(b);
    return (
      likeness(a)
        .map((mark, at) => (theirs[at] ?? 0) - mark)
        .find(Boolean) ?? 0
    );
  };
  return candidates?.toSorted(byLikeness)[0];
}
