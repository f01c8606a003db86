import type { ProviderPreset } from '@cadre/protocol';

/** How a provider departs from the usual. */
export interface Quirks {
  /** Its id in the price catalogue. */
  catalogue?: string;
  /** The family of its best general models. */
  prefer?: RegExp;
  /** Reasoning goes back as it came, unless every reply must carry some or none may. */
  reasoning?: 'required' | 'refused';
  /** It reports usage unasked, and refuses `stream_options`. */
  noStreamOptions?: true;
  /** It refuses to summarise its reasoning, as OpenAI does for an organisation that is not verified. */
  noSummaries?: true;
  structuredOutput?: true;
  /** It takes PDFs as Chat `file` parts. */
  pdf?: true;
  /** Call ids are nine letters or digits, and a user message may not follow a tool result. */
  strictHistory?: true;
  /** What stands in for the thought signature on a call that another model made. */
  foreignSignature?: string;
  /** The models that cache a prompt only when asked to. */
  cachesOnRequest?: RegExp;
  /** It refuses `eager_input_streaming` on a tool. */
  noEagerInput?: true;
  /** It takes only the plainest tool schemas. */
  plainSchemas?: true;
  /** It has no list of models to ask for, and usually offers these. */
  usualModels?: string[];
}

export interface Preset extends ProviderPreset {
  quirks: Quirks;
}

function server(id: string, name: string, baseUrl: string, keyVariable: string | undefined, quirks: Quirks): Preset {
  return { id, name, type: 'openai-compatible', baseUrl, ...(keyVariable && { keyVariable }), quirks };
}

const local = (id: string, name: string, port: number): Preset =>
  server(id, name, `http://localhost:${port}/v1`, undefined, { structuredOutput: true });

const acp = (id: string, name: string, command: string): Preset => ({ id, name, type: 'acp', command, quirks: {} });

const CLAUDE_MODELS = ['claude-sonnet-5-6', 'claude-opus-5-6'];

export const KNOWN_PROVIDERS: Preset[] = [
  {
    id: 'anthropic',
    name: 'Anthropic',
    type: 'anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    quirks: { catalogue: 'anthropic', prefer: /^claude-sonnet-/ },
  },
  {
    id: 'openai',
    name: 'OpenAI',
    type: 'openai',
    keyVariable: 'OPENAI_API_KEY',
    quirks: { catalogue: 'openai', prefer: /^gpt-[\d.]+(-sol)?$/ },
  },
  {
    id: 'bedrock',
    name: 'Amazon Bedrock',
    type: 'bedrock',
    keyVariable: 'AWS_BEARER_TOKEN_BEDROCK',
    signIn: 'Run `aws sso login` or `aws configure`, or set AWS_PROFILE.',
    quirks: {
      catalogue: 'aws',
      noEagerInput: true,
      usualModels: CLAUDE_MODELS.map((id) => `global.anthropic.${id}`),
    },
  },
  {
    id: 'vertex',
    name: 'Google Vertex',
    type: 'vertex',
    signIn: 'Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.',
    quirks: { catalogue: 'google', usualModels: CLAUDE_MODELS },
  },
  {
    id: 'azure',
    name: 'Azure OpenAI',
    type: 'azure',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    signIn: 'Run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.',
    quirks: { catalogue: 'azure' },
  },
  { id: 'claude-code', name: 'Claude Code', type: 'claude-code', command: 'claude', quirks: {} },
  acp('grok', 'Grok CLI', 'grok'),
  acp('kimi-code', 'Kimi Code', 'kimi'),
  acp('gemini-cli', 'Gemini CLI', 'gemini'),
  acp('opencode', 'opencode', 'opencode'),
  local('ollama', 'Ollama', 11434),
  local('llama-cpp', 'llama.cpp', 8080),
  local('vllm', 'vLLM', 8000),
  local('lm-studio', 'LM Studio', 1234),
  server('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY', {
    catalogue: 'openrouter',
    prefer: /^anthropic\/claude-sonnet-[\d.]+$/,
    pdf: true,
    cachesOnRequest: /^anthropic\//,
  }),
  server('gemini', 'Gemini', 'https://generativelanguage.googleapis.com/v1beta/openai', 'GEMINI_API_KEY', {
    catalogue: 'google',
    prefer: /^(models\/)?gemini-\d(?!.*lite)/,
    structuredOutput: true,
    plainSchemas: true,
    foreignSignature: 'skip_thought_signature_validator',
  }),
  server('xai', 'xAI', 'https://api.x.ai/v1', 'XAI_API_KEY', {
    catalogue: 'x-ai',
    prefer: /^grok-\d+(\.\d)?$/,
    structuredOutput: true,
  }),
  server('deepseek', 'DeepSeek', 'https://api.deepseek.com', 'DEEPSEEK_API_KEY', {
    catalogue: 'deepseek',
    prefer: /-pro$/,
    reasoning: 'required',
  }),
  server('kimi', 'Kimi', 'https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY', {
    catalogue: 'moonshotai',
    prefer: /^kimi-k[\d.]+$/,
    reasoning: 'required',
  }),
  server('mistral', 'Mistral', 'https://api.mistral.ai/v1', 'MISTRAL_API_KEY', {
    catalogue: 'mistral',
    prefer: /^mistral-medium-latest$/,
    structuredOutput: true,
    noStreamOptions: true,
    strictHistory: true,
  }),
  server('groq', 'Groq', 'https://api.groq.com/openai/v1', 'GROQ_API_KEY', {
    catalogue: 'groq',
    prefer: /gpt-oss-120b$/,
    reasoning: 'refused',
  }),
];

export const PRESETS: ProviderPreset[] = KNOWN_PROVIDERS.map(({ quirks: _, ...preset }) => preset);
