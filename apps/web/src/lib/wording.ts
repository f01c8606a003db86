/** The engine's messages name the keys and commands of a terminal's user. Here each has the word that a screen shows. */
const SCREEN_WORDS: [RegExp, string][] = [
  [/Set ANTHROPIC_API_KEY .* config\.yaml\./g, 'Add a provider.'],
  [/ \((budget\.\w+|security\.sandbox)\)/g, ''],
  [/maxTurns in its file/g, 'the limit in its settings'],
  [/with `cadre trust`/g, 'in the project’s settings'],
  [/Add it to the config\.yaml of Cadre's home: forges: .*/g, 'Add it in the settings, under Forges.'],
  [/with `cadre mcp login .*?`/g, 'under MCP in the settings'],
];

export function inScreenWords(message: string): string {
  return SCREEN_WORDS.reduce((text, [key, word]) => text.replace(key, word), message);
}

/** For a place that cannot set commands and names in type of their own. */
export function inPlainText(message: string): string {
  return inScreenWords(message).replace(/`([^`\n]+)`/g, '“$1”');
}
