import { type Attachment, CadreError, type McpServerConfig } from '@cadre/protocol';

export interface Server<Config = McpServerConfig> {
  name: string;
  config: Config;
  /** Where its program runs. */
  folder: string;
}

export type RemoteServer = Server<Extract<McpServerConfig, { url: string }>>;

export interface ServedTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  isReadOnly: boolean;
}

export interface ToolResult {
  text: string;
  isError?: boolean;
  attachments?: Attachment[];
}

export interface Connection {
  tools: ServedTool[];
  /** What the server tells a model about its tools. */
  instructions: string;
  call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult>;
}

/** What a server has said of the sign-in that it wants. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
}

export class NeedsSignIn extends CadreError {
  readonly challenge: Challenge;

  constructor(server: string, challenge: Challenge, itsWords = '') {
    const cure = `It needs you to sign in, with \`cadre mcp login ${server}\`.`;
    super('provider-error', itsWords ? `${cure} It says: ${itsWords}` : cure);
    this.challenge = challenge;
  }
}

/** One that is reached by its address, and whose settings hold no credential of their own. */
export function takesSignIn(server: Server): server is RemoteServer {
  const { config } = server;
  return config.type !== 'stdio' && !Object.keys(config.headers).some((name) => /^authorization$/i.test(name));
}
