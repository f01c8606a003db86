/**
 * How often an answering fact is among the first ten: `npx tsx bench/recall.ts FILE [BASE_URL MODEL]`.
 * The file is `{ facts: string[], questions: { question, answers: number[] }[] }`.
 */
import { readFileSync } from 'node:fs';
import OpenAI from 'openai';
import type { Embedder } from '../packages/memory/src/meanings.ts';
import { withMemory } from './scratch-memory.ts';

const BATCH = 64;

/** Everything is embedded first, so that no search goes ahead without the model. */
async function embedderFor(baseURL: string, model: string, texts: string[]): Promise<Embedder> {
  const client = new OpenAI({ baseURL, apiKey: process.env.EVAL_API_KEY ?? 'none' });
  const vectors = new Map<string | undefined, Float32Array>();
  for (let at = 0; at < texts.length; at += BATCH) {
    const input = texts.slice(at, at + BATCH).map((text) => text.trim());
    const { data } = await client.embeddings.create({ model, input, encoding_format: 'float' });
    for (const { index, embedding } of data) vectors.set(input[index], Float32Array.from(embedding));
  }
  const vectorOf = (text: string): Float32Array => {
    const vector = vectors.get(text.trim());
    if (vector) return vector;
    process.exitCode = 1;
    throw new Error(`Cadre changed a text before embedding it: ${text}`);
  };
  return { model, embed: async (asked) => asked.map(vectorOf) };
}

const [file, baseUrl, model] = process.argv.slice(2);
if (!file) throw new Error('Usage: npx tsx bench/recall.ts FILE [BASE_URL MODEL]');
const { facts, questions }: { facts: string[]; questions: { question: string; answers: number[] }[] } = JSON.parse(
  readFileSync(file, 'utf8'),
);
const texts = [...facts, ...questions.map(({ question }) => question)];
const embedder = baseUrl && model ? await embedderFor(baseUrl, model, texts) : undefined;

await withMemory(async (memory) => {
  await memory.import(facts.map((text) => ({ text })));
  let hits = 0;
  for (const { question, answers } of questions) {
    const found = await memory.list({ q: question, limit: 10 });
    if (found.some(({ text }) => answers.some((at) => facts[at] === text))) hits += 1;
  }
  console.log(`hit@10 ${(hits / questions.length).toFixed(3)} on ${questions.length} questions`);
}, embedder);
