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

export function mapValues<From, To>(
  map: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
