import { readFile } from 'node:fs/promises';
import { createOpenAI } from '@ai-sdk/openai';
import { stepCountIs, streamText } from 'ai';
import { z } from 'zod';

const model = createOpenAI({ baseURL: process.argv[2], apiKey: 'none' }).chat('m');

function agent(id, tools) {
  return (prompt) => streamText({ model, system: `[[agent:${id}]]`, prompt, tools, stopWhen: stepCountIs(1000) }).text;
}

const reader = agent('reader', {
  read_file: { inputSchema: z.object({ path: z.string() }), execute: ({ path }) => readFile(path, 'utf8') },
});
const lead = agent('lead', {
  run_specialist: {
    inputSchema: z.object({ agentId: z.string(), task: z.string() }),
    execute: ({ task }) => reader(task),
  },
});
console.log(await lead('Go.'));
