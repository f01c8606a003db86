const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export function hasVariable(text: string): boolean {
  return text.search(VARIABLE) >= 0;
}

/** Fills in `${NAME}` and `${NAME:-default}`. An unset one stays as written, and is reported. */
export function expand(text: string, env: NodeJS.ProcessEnv, onUnset: (name: string) => void): string {
  return text.replace(VARIABLE, (written: string, name: string, fallback: string | undefined) => {
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (fallback !== undefined) return value || fallback;
    if (value === undefined) onUnset(name);
    return value ?? written;
  });
}

/** The same, but nothing if any is unset. `onUnset` is then told all their names. */
export function expandFully(
  text: string,
  env: NodeJS.ProcessEnv,
  onUnset?: (names: string) => void,
): string | undefined {
  const unset: string[] = [];
  const value = expand(text, env, (name) => unset.push(name));
  if (unset.length === 0) return value;
  onUnset?.(unset.join(', '));
  return undefined;
}

export function mapValues<From, To>(
  map: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
