import { Command, InvalidArgumentError, Option } from 'commander';
import type { Endpoint } from './scratch.ts';
import { TASKS } from './tasks/index.ts';

interface Options {
  model?: string;
  baseUrl?: string;
  price?: Endpoint['price'];
  task?: string[];
  timeout: number;
  keep?: boolean;
  checkTasks?: boolean;
}

function parseMinutes(text: string): number {
  if (Number(text) > 0 && Number(text) <= 10_000) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes, up to 10000.');
}

function parsePrice(text: string): Endpoint['price'] {
  const [, input, output] = /^(\d*\.?\d+),(\d*\.?\d+)$/.exec(text) ?? [];
  if (!output) throw new InvalidArgumentError('Give two numbers, as in 3,15.');
  return { input: Number(input), output: Number(output) };
}

export function readOptions(): Options {
  const command = new Command('npm run eval --')
    .description('Measures a real model, at your cost.')
    .option('--model <provider/model>', 'one of your providers’ models; with --base-url, that server’s id for it')
    .option('--base-url <url>', 'an openai-compatible server, whose key is in EVAL_API_KEY')
    .option('--price <input,output>', 'that server’s USD per million tokens', parsePrice)
    .addOption(new Option('--task <names...>', 'only these').choices(TASKS.map(({ name }) => name)))
    .option('--timeout <minutes>', 'for each task', parseMinutes, 30)
    .option('--keep', 'keep each task’s project and home, with its transcripts')
    .option('--check-tasks', 'use no model: show that each check fails the untouched task and passes its solution')
    .parse();
  const options = command.opts<Options>();
  if (!options.model && !options.checkTasks) command.error('Say which model: npm run eval -- --model provider/model');
  return options;
}
