import { CadreError, type McpServerConfig } from '@cadre/protocol';
import { secretsAmong } from '@cadre/workspace';

const HIDDEN = '••••';

function targetOf(server: McpServerConfig): string[] {
  return server.type === 'stdio' ? [server.command, ...server.args] : [server.url];
}

/** A secret is known by its look, by the flag before it, or by the name in `name=value`. */
function secretsIn(word: string, previous = ''): string[] {
  const pairs = Array.from(word.matchAll(/([\w-]+)=([^&]+)/g), ([, name = '', value = '']) => ({ name, value }));
  return [{ name: previous.startsWith('-') ? previous : '', value: word }, ...pairs].flatMap(({ name, value }) =>
    secretsAmong({ [name.replaceAll('-', '_')]: value }),
  );
}

/** A text less what looks like a secret in the server's arguments or address. */
export function withoutSecretsOf(server: McpServerConfig, text: string): string {
  return targetOf(server)
    .flatMap((word, at, words) => secretsIn(word, words[at - 1]))
    .filter((secret) => !secret.includes('${'))
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

/** A server's program and arguments, or its address. */
export function shownTarget(server: McpServerConfig): string[] {
  return targetOf(server).map((word) => withoutSecretsOf(server, word));
}

/** Gives their secrets back to the words that have come back as they were shown. */
export function restoredTarget(given: string[], before: McpServerConfig): string[] {
  const written = targetOf(before);
  const unused = shownTarget(before).map((shown, at) => ({ shown, word: written[at] ?? '' }));
  return given.map((word) => {
    if (!word.includes(HIDDEN)) return word;
    const at = unused.findIndex(({ shown }) => shown === word);
    if (at < 0)
      throw new CadreError('invalid-input', `In a line that you change, type the secret again in place of ${HIDDEN}.`);
    return unused.splice(at, 1)[0]?.word ?? '';
  });
}
