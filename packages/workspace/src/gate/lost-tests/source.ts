export interface Test {
  name: string;
  isSkipped: boolean;
  /** Stands for the tests that an `.only` shuts out. */
  isFocus?: boolean;
}

// Each also matches when it is left open, so that no text is scanned twice.
export const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
export const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?/;
export const TRIPLE_QUOTED = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/;

/** Blanks comments and the insides of strings. Every offset stays as it was. */
export function codeOf(text: string, prose: RegExp[]): string {
  return text.replace(new RegExp(prose.map(({ source }) => source).join('|'), 'g'), (found) =>
    /^['"`]./s.test(found) ? `"${' '.repeat(found.length - 2)}"` : ' '.repeat(found.length),
  );
}
