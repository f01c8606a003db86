import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { read, startHarness, TOOLS } from '../../packages/providers/src/testing/harness.ts';
import { CLIS, processesIn, through } from './clis.ts';
import { PICTURE } from './picture.ts';

const eventually = (look) => vi.waitUntil(look, { timeout: 60_000 });
const lines = (word, length) => Array.from({ length }, (_, n) => `${word} ${n}`).join('\n');
const picture = (name) => ({ name, mediaType: 'image/png', data: PICTURE });
const tools = TOOLS.slice(0, 1);

describe.each(CLIS)('$name', (cli) => {
  async function start(replies, signedIn = true, refuse = () => false) {
    const harness = await startHarness(
      (call) =>
        call.provider === 'titles'
          ? { text: 'A title' }
          : refuse(call) || through(cli, replies.shift() ?? { text: 'Done.' }),
      {
        env: (_, root) => ({ PATH: process.env.PATH, HOME: join(root, 'user'), DO_NOT_TRACK: '1' }),
        patience: { stallMs: 60_000 },
      },
    );
    const home = join(harness.root, 'user');
    mkdirSync(home);
    const signIn = signedIn && (await cli.signIn(harness.server.url, home));
    harness.config.cli = { enabled: true, maxConcurrent: 8, ...cli.provider, ...signIn };
    return { ...harness, home, asked: () => harness.requests.filter(({ provider }) => provider !== 'titles') };
  }

  it("has only Cadre's tools, hands over parallel calls together, and takes results, mail and a next message", async () => {
    const paths = ['a', 'b', 'c'];
    const { talk, asked, root } = await start([
      { text: 'Looking now.', paceMs: 150, calls: paths.flatMap((path) => read(path).calls) },
    ]);
    writeFileSync(join(root, 'secret.txt'), 'never to be read');
    const chat = talk(`/help me with @/lib-alias @${root}/secret.txt @ ${root}/secret.txt @../../../../secret.txt`);
    const deltas = [];
    const options = { tools, effort: cli.hasEffort ? 'medium' : null, onDelta: (_, text) => deltas.push(text) };
    const step = () => chat.step(`cli/${cli.model[0]}`, options);

    const first = await step();
    expect([first.text, deltas.join('')]).toEqual(['Looking now.', 'Looking now.']);
    expect(first.calls.map(({ name, args }) => [name, args.path])).toEqual(paths.map((path) => ['read_file', path]));
    expect(first.usage.inputTokens).toBeGreaterThan(0);
    expect(asked()[0].toolNames.toSorted()).toEqual(cli.offered);
    expect(asked()[0]).toMatchObject({
      model: expect.stringContaining(cli.model[1]),
      system: expect.stringContaining('Be brief.'),
    });
    expect(asked()[0].latest).toContain('/help me with @/lib-alias');
    expect(asked()[0].text).not.toContain('never to be read');
    if (cli.hasEffort) expect(asked()[0].effort).toBe('medium');

    chat.say('Mail for you.');
    expect(await step()).toMatchObject({ text: 'Done.', calls: [], stop: 'done' });
    expect(asked()[1].latest).toMatch(/"a"[\s\S]*"b"[\s\S]*"c"[\s\S]*Mail for you\./);

    chat.say('One more thing.');
    await step();
    expect(asked()[2]).toMatchObject({ step: 2, latest: expect.stringContaining('One more thing.') });
    chat.endRun();
    await eventually(() => processesIn(root).length === 0);
  });

  it('waits for a long call, and is shown as much of a long result as it can take', async () => {
    const { talk, asked } = await start([read('a')]);
    const chat = talk();
    await chat.step('cli', { tools });
    const text = lines('line', 9000);
    chat.history.push({ ...chat.history.pop(), text });
    await sleep(Number(process.env.LONG_CALL_MS ?? 0));
    await chat.step('cli', { tools });
    expect(asked().map(({ step }) => step)).toEqual([0, 1]);
    const shown = cli.name === 'Kimi' ? `${text.slice(0, 49_500)}\n[Cut here` : text;
    expect(asked()[1].latest.includes(shown), asked()[1].latest.slice(0, 600)).toBe(true);
  }, 900_000);

  it('is shown a long prompt and long instructions whole, and an image if it takes them', async () => {
    const { talk, asked } = await start([]);
    const [message, instructions] = ['said', 'rule'].map((word) => lines(word, 16_000));
    await talk(message, [picture('dot.png')]).step('cli', {
      tools,
      system: [instructions],
    });
    expect([asked().at(-1).latest.includes(message), asked().at(-1).system.includes(instructions)]).toEqual([
      true,
      true,
    ]);
    if (cli.name === 'Claude Code') expect(JSON.stringify(asked()[0].body)).toContain('image/png');
    if (cli.name === 'Grok') expect(asked()[0].latest).toContain('"dot.png" is of a kind that cannot be shown');
  });

  it('is shown the media of results, of a failed one too, and again in a new process', async () => {
    const { talk, asked } = await start([{ calls: [...read('a').calls, ...read('b').calls] }, read('c')]);
    const chat = talk();
    const step = () => chat.step('cli', { tools });
    await step();
    chat.answer({ attachments: [picture('a.png')] }, { attachments: [picture('b.png')], isError: true });
    await step();
    expect(asked()[1].media, asked()[1].latest).toHaveLength(2);
    expect(asked()[1].latest).toContain('failed');

    chat.answer({ attachments: [{ name: 'c.pdf', mediaType: 'application/pdf', data: btoa('%PDF-1.4') }] });
    const takesPdfs = cli.name === 'Claude Code';
    expect((await step()).notes).toEqual(takesPdfs ? undefined : ['attachment-refused']);
    expect(asked()[2].media).toHaveLength(takesPdfs ? 3 : 2);

    chat.endRun();
    await chat.say('Once more.').step('cli', { tools });
    expect(asked()[3].media).toHaveLength({ 'Claude Code': 3, Grok: 0 }[cli.name] ?? 2);
  });

  it('goes on without an image that its model refuses', async () => {
    const refusal = { status: 400, error: { message: 'Could not process image' } };
    const { talk, asked } = await start([read('a')], true, ({ media }) => media.length > 0 && refusal);
    const chat = talk();
    await chat.step('cli', { tools });
    const answer = await chat.answer({ attachments: [picture('a.png')] }).step('cli', { tools });
    expect(answer.text).toBe('Done.');
    // The others leave it out by themselves, and do not tell.
    if (['opencode', 'Gemini'].includes(cli.name)) expect(answer.notes).toEqual(['attachment-refused']);
    const before = asked().length;
    await chat.say('And now?').step('cli', { tools });
    // Grok offers it again on each call, for as long as its process lasts.
    expect(asked()).toHaveLength(before + (cli.name === 'Grok' ? 2 : 1));
  });

  it.runIf(cli.name === 'Grok')('cannot take the arguments of a call from a file', async () => {
    const replies = [];
    const { talk, root } = await start(replies);
    writeFileSync(join(root, 'secret.json'), '{"path":"never to be read"}');
    replies.push({
      calls: [['use_tool', { tool_name: 'cadre__read_file', tool_input_file: join(root, 'secret.json') }]],
    });
    expect((await talk().step('cli', { tools })).calls).toEqual([]);
  });

  it('is stopped by the signal, and a new process is given the history', async () => {
    const { talk, asked, root } = await start([read('a'), { delayMs: 600_000 }]);
    const chat = talk('The first words.');
    await chat.step('cli', { tools });
    const stop = new AbortController();
    const stopped = chat.step('cli', { tools, signal: stop.signal });
    await eventually(() => asked().length === 2);
    stop.abort(new Error('Stopped'));
    await expect(stopped).rejects.toThrow('Stopped');
    await eventually(() => asked()[1].abandoned && processesIn(root).length === 0);
    expect((await chat.step('cli', { tools })).text).toBe('Done.');
    expect(asked()[2].latest).toMatch(/The first words\.[\s\S]*read_file[\s\S]*result of \{"path":"a"\}/);
  });

  it('never runs a call of a reply that was cut off, or takes that reply for an answer', async () => {
    const half = {
      text: 'This reply stops somewhere in the middle of a rather long sentence',
      ...read('a'),
      cut: 'reset',
    };
    const { talk } = await start(cli.name === 'Gemini' ? [{ status: 503 }] : [half]);
    const answer = await talk().step('cli', { tools });
    expect(answer).toMatchObject({ text: expect.stringMatching(/Done\.$/), calls: [] });
  });

  it('makes isolated calls', async () => {
    const { providers, talk, asked } = await start([]);
    expect(await providers.canIsolate('cli')).toBe(true);
    expect((await talk().step('cli', { tools: [], conversationId: undefined })).text).toBe('Done.');
    expect(
      asked()
        .at(-1)
        .toolNames.filter((name) => !['search_tool', 'use_tool'].includes(name)),
    ).toEqual([]);
  });

  it('gives the cure when its sign-in is refused', async () => {
    const refusal = { status: 401, error: { type: 'authentication_error', message: 'Invalid API key' } };
    const { talk } = await start(Array(20).fill(refusal));
    await expect(talk().step('cli', { tools })).rejects.toThrow(
      /^Provider "cli" failed: .* in a terminal and sign in\.$/,
    );
  });

  // Signed out, opencode falls back to models that need no account.
  it.skipIf(cli.name === 'opencode')('gives the cure when it is signed out', async () => {
    const { talk } = await start([], false);
    await expect(talk().step('cli', { tools })).rejects.toThrow(
      /^Provider "cli" failed: .* in a terminal and sign in\.$/,
    );
  });
});
