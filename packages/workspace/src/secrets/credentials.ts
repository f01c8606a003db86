import querystring from 'node:querystring';

const VENDORS =
  'ANTHROPIC|CLAUDE_CODE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|XAI|GROK|GROQ|MISTRAL|DEEPSEEK|' +
  'OPENROUTER|TOGETHER|FIREWORKS|CEREBRAS|MOONSHOT|KIMI|DASHSCOPE|ZAI|COHERE|PERPLEXITY|OLLAMA';
const KEY_VARIABLE = new RegExp(
  `^(CADRE_TOKEN|AWS_BEARER_TOKEN_BEDROCK|(${VENDORS})_((API|ADMIN)_KEY|O?AUTH_TOKEN|CUSTOM_HEADERS))$`,
  'i',
);

const CREDENTIAL_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|PRIVATEKEY|SSHPASS|CREDENTIAL)S?($|[^A-Z])|(^|_)(KEY|PASS|AUTH|PAT|DSN|COOKIE|WEBHOOK|SALT)S?($|_)|_(PWD|PW|JWT)$|^(OP|BW)_SESSION/i;
/** Git's own way to pass a setting, whose name is in the value. */
const NO_CREDENTIAL = /^GIT_CONFIG_KEY_\d+$/;
const EMBEDDED_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@|\b(?:password|pwd|AccountKey)=([^\s;&]+)/gi;
const TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_(?=\w{30})|pypi-A|hf_(?=\w{30})|[sr]k_(?:live|test)_|sk-(?=[\w-]{20})|AKIA|AIza|eyJ)[\w.-]{12,}/g;
const KEY_LINE = /^[A-Za-z0-9+/=]{40,}$/gm;

/** Local servers take stand-in keys such as `ollama` or `lm-studio`, which also occur in paths and ordinary text. */
const SHORTEST_KEY = 10;

export const isRealKey = (key: string): boolean => key.length >= SHORTEST_KEY;

/** The environment less provider keys and Cadre's token, which no program that Cadre starts may see. */
export function withoutKeys(env: NodeJS.ProcessEnv, keys: string[]): Record<string, string> {
  const real = keys.filter(isRealKey);
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || KEY_VARIABLE.test(name) || real.some((key) => value.includes(key))) continue;
    if (!CREDENTIAL_NAME.test(name) || !keys.includes(value)) kept[name] = value;
  }
  return kept;
}

/** The environment less all that looks like a credential, unless `passed` names it. */
export function withoutCredentials(env: Record<string, string>, passed: string[]): Record<string, string> {
  const isKept = ([name, value]: [string, string]): boolean =>
    passed.includes(name) || !(hasCredentialName(name) || embeddedIn(value).length > 0);
  return Object.fromEntries(Object.entries(env).filter(isKept));
}

/** The values that are worth masking. */
export function secretsAmong(variables: NodeJS.Dict<string>): string[] {
  const found = Object.entries(variables).flatMap(([name, value = '']) => [
    ...(hasCredentialName(name) && !isReference(value) ? [value] : []),
    ...embeddedIn(value),
  ]);
  return found.filter(isWorthMasking);
}

/** A password such as `postgres` is not: it would hide that word everywhere. */
export function isWorthMasking(value: string): boolean {
  return value.length >= 16 || (value.length >= 6 && /\p{L}/u.test(value) && /[^\p{L}_-]/u.test(value));
}

/** A path, a bare origin or another variable. A key in base 64 may begin with a slash too. */
function isReference(value: string): boolean {
  const isBase64 = /^(?=.*\d)(?=.*[A-Z])[A-Za-z0-9/]{32,}$/.test(value);
  return !isBase64 && /^((~?\/|\.\/)[\w ./@-]*|https?:\/\/[\w.-]+(:\d+)?\/?|\$\{\w+\})$/.test(value);
}

/** The lines of the private keys in a text, each of which may be printed alone. */
export function privateKeyLines(text: string): string[] {
  return text.includes('PRIVATE KEY-----') ? (text.replace(/\r|\\n/g, '\n').match(KEY_LINE) ?? []) : [];
}

function hasCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !NO_CREDENTIAL.test(name);
}

function embeddedIn(value: string): string[] {
  const passwords = Array.from(value.matchAll(EMBEDDED_PASSWORD), ([, inUrl, inList = '']) => inUrl ?? inList);
  return [
    ...passwords,
    ...passwords.map((password) => querystring.unescape(password)),
    ...(value.match(TOKEN) ?? []),
    ...privateKeyLines(value),
  ];
}
