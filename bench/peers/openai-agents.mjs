import { readFile } from 'node:fs/promises';
import { Agent, OpenAIChatCompletionsModel, Runner, tool } from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';

const model = new OpenAIChatCompletionsModel(new OpenAI({ baseURL: process.argv[2], apiKey: 'none' }), 'm');
const runner = new Runner({ tracingDisabled: true });

function agent(id, name, parameters, execute) {
  const self = new Agent({
    name: id,
    instructions: `[[agent:${id}]]`,
    model,
    tools: [tool({ name, description: name, parameters, execute })],
  });
  return async (prompt) => {
    const stream = await runner.run(self, prompt, { stream: true, maxTurns: 1000 });
    for await (const _ of stream);
    return stream.finalOutput;
  };
}

const reader = agent('reader', 'read_file', z.object({ path: z.string() }), ({ path }) => readFile(path, 'utf8'));
const lead = agent('lead', 'run_specialist', z.object({ agentId: z.string(), task: z.string() }), ({ task }) =>
  reader(task),
);
console.log(await lead('Go.'));
