type PathMatcher = (path: string) => boolean;

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&');
}

export async function globMatcher(globs: string[], options?: { nocase: boolean }): Promise<PathMatcher> {
  if (globs.length === 0) return () => false;
  const { default: picomatch } = await import('picomatch');
  // Picomatch never returns from some runs of backslashes, so an escaped one is spelled as a class.
  const anchored = globs.map((glob) => glob.replace(/^\.?\//, '').replaceAll('\\\\', '[\\\\]') || '.');
  // It would also take `app/(shop)` for a group.
  const literal = anchored.map((glob) => glob.replace(/(?<![@?*+!\\])\(([^()|]*)\)/g, '\\($1\\)'));
  const isMatch = picomatch(literal, { dot: true, nonegate: true, ...options });
  return (path) => isMatch(path);
}

/** Reads globs as `.gitignore` does: a bare name matches at any depth, and a folder covers what it holds. */
export function denyMatcher(globs: string[]): Promise<PathMatcher> {
  const widened = globs.map(placedGlob).flatMap((glob) => [glob, `${glob}/**`]);
  return globMatcher(widened, { nocase: true });
}

/** A bare name, as the glob that finds it at any depth. */
export function placedGlob(glob: string): string {
  const trimmed = glob.replace(/\/$/, '');
  return trimmed.includes('/') ? trimmed : `**/${trimmed}`;
}

/** For globs that are placed already: a folder covers what it holds, and an absolute one nothing in the repository. */
export function deniedMatcher(globs: string[]): Promise<PathMatcher> {
  return denyMatcher(globs.map((glob) => `/${glob}`));
}
