const VENDORS =
  'ANTHROPIC|CLAUDE_CODE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|XAI|GROK|GROQ|MISTRAL|DEEPSEEK|' +
  'OPENROUTER|TOGETHER|FIREWORKS|CEREBRAS|MOONSHOT|KIMI|DASHSCOPE|ZAI|COHERE|PERPLEXITY|OLLAMA';
const KEY_VARIABLE = new RegExp(
  `^(CADRE_TOKEN|AWS_BEARER_TOKEN_BEDROCK|(${VENDORS})_((API|ADMIN)_KEY|O?AUTH_TOKEN|CUSTOM_HEADERS))$`,
  'i',
);

/** Local servers take stand-in keys such as `ollama` or `lm-studio`, which also occur in paths and ordinary text. */
const SHORTEST_REAL_SECRET = 10;

export const SECRET_MASK = '[secret]';

const isReal = (secret: string): boolean => secret.length >= SHORTEST_REAL_SECRET;

export function scrubEnvironment(env: NodeJS.ProcessEnv, secrets: string[]): Record<string, string> {
  const real = secrets.filter(isReal);
  const scrubbed: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || KEY_VARIABLE.test(name) || real.some((secret) => value.includes(secret))) continue;
    if (/key|token|secret/i.test(name) && secrets.includes(value)) continue;
    scrubbed[name] = value;
  }
  return scrubbed;
}

/** Hides secrets in a stream of text, wherever its chunks divide them. */
export class SecretMask {
  readonly #secrets: string[];
  #held = '';

  constructor(secrets: string[]) {
    this.#secrets = secrets.filter(isReal).sort((a, b) => b.length - a.length);
  }

  /** Holds back an ending that the next chunk could turn into a secret. */
  push(chunk: string): string {
    const text = this.#secrets.reduce((masked, secret) => masked.replaceAll(secret, SECRET_MASK), this.#held + chunk);
    let safe = Math.max(0, text.length - (this.#secrets[0]?.length ?? 0));
    while (safe < text.length && !this.#secrets.some((secret) => secret.startsWith(text.slice(safe)))) safe += 1;
    this.#held = text.slice(safe);
    return text.slice(0, safe);
  }

  end(): string {
    const rest = this.#held;
    this.#held = '';
    return rest;
  }
}
