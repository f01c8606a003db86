import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

function chatMessages({ systemInstruction, contents }) {
  const textOf = (parts) => parts.map(({ text = '' }) => text).join('\n');
  const messages = [{ role: 'system', content: textOf(systemInstruction?.parts ?? []) }];
  for (const [turn, { role, parts }] of contents.entries()) {
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
    const results = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    const tool_calls = calls.map(({ name, args }, n) => ({
      id: `c${turn}_${n}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    if (role === 'model') messages.push({ role: 'assistant', content: textOf(parts), tool_calls });
    else if (!results.length) messages.push({ role: 'user', content: textOf(parts) });
    for (const [n, { response }] of results.entries())
      messages.push({ role: 'tool', tool_call_id: `c${turn - 1}_${n}`, content: response.output ?? response.error });
    const images = [...results.flatMap((result) => result.parts ?? []), ...parts].flatMap(({ inlineData }) =>
      inlineData
        ? { type: 'image_url', image_url: { url: `data:${inlineData.mimeType};base64,${inlineData.data}` } }
        : [],
    );
    if (images.length) messages.push({ role: 'user', content: images });
  }
  return messages;
}

/** Puts Gemini's own wire format in front of the scripted model's Chat endpoint, and gives its address. */
export async function startGeminiGateway(chatUrl: string) {
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (request.url.includes(':countTokens')) return response.end('{"totalTokens":1000}');
    const declared = (body.tools ?? []).flatMap(({ functionDeclarations = [] }) => functionDeclarations);
    const tools = declared.map(({ name, parametersJsonSchema }) => ({
      function: { name, parameters: parametersJsonSchema },
    }));
    const chat = { model: /models\/([^:]+)/.exec(request.url)?.[1], messages: chatMessages(body), tools };
    const stop = new AbortController();
    response.on('close', () => stop.abort());
    const answer = await fetch(`${chatUrl}/chat/completions`, {
      method: 'POST',
      body: JSON.stringify(chat),
      signal: stop.signal,
    }).catch(() => undefined);
    if (!answer?.ok) return response.writeHead(answer?.status ?? 502).end(await answer?.text());
    const { content, tool_calls = [] } = (await answer.json()).choices[0].message;
    const calls = tool_calls.map(({ function: made }) => ({
      functionCall: { name: made.name, args: JSON.parse(made.arguments) },
    }));
    const parts = [...(content ? [{ text: content }] : []), ...calls];
    const reply = JSON.stringify({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] });
    response.end(request.url.includes('alt=sse') ? `data: ${reply}\n\n` : reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}
