// An ACP agent with no model. Its prompt has a line with a JSON list of things to do, and it replies with what came of them.
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const mcp = new Client({ name: 'agent', version: '1' });
let server;

async function openSession({ params }) {
  [server] = params.mcpServers;
  if (server) {
    const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
    await mcp.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
    await mcp.listTools();
  }
  const availableModels = ['a', 'b'].map((modelId) => ({ modelId }));
  return { sessionId: 's', models: { currentModelId: 'b', availableModels } };
}

async function answer({ params, client }) {
  const prompt = params.prompt[0].text;
  const update = (fields) => client.notify('session/update', { sessionId: 's', update: fields });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
  const actions = {
    describe: () => ({ pid: process.pid, cwd: process.cwd(), env: process.env, server, prompt }),
    call: (call) => mcp.callTool(call),
    callAndGiveUp: (name) =>
      prompt.includes('<tool-result>') ||
      mcp.callTool({ name, arguments: { pid: process.pid } }, { timeout: 2000 }).catch(() => mcp.callTool({ name })),
    permit: (toolCall) => client.request('session/request_permission', { sessionId: 's', toolCall, options }),
    exit: () => process.exit(3),
    hang: () => new Promise(() => setInterval(() => {}, 1000)),
  };
  const outcomes = [];
  for (const [name, given] of JSON.parse(/^\[\[.*$/m.exec(prompt)?.[0] ?? '[]'))
    outcomes.push(await actions[name](given));
  if (process.env.USES_TOOLS) await update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Read' });
  await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: JSON.stringify(outcomes) } });
  return { stopReason: 'end_turn' };
}

acp
  .agent({ name: 'agent' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }))
  .onRequest('session/new', openSession)
  .onRequest('session/prompt', answer)
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
