import { describe, expect, test } from 'vitest';
import { after, eventually, hang, plan, read, say, sh, task, use, write } from '../support/script.ts';
import { openWorld, READER } from '../support/world.ts';
import { COLOUR, hasTmux, inTerminal } from './tmux.ts';

describe.skipIf(!hasTmux)('cadre chat', () => {
  test('streams a reply, takes a paste as one message, and gives the terminal back', async () => {
    const steering = '\x1b]0;taken\x07\x1b[2JSecond **answer**.&#27;[2J';
    const stalling = { text: `Begun. ${'word '.repeat(40)}Ended.`, cut: 'stall' } as const;
    const world = await openWorld({ script: { lead: [read(), say('First answer.'), say(steering), stalling] } });
    const chat = inTerminal(world, ['chat'], { env: { CI: 'true' }, columns: 80, rows: 24 });
    await chat.shows('Write to lead');
    chat.type('Wörld 世界');
    chat.press('C-a');
    chat.enter('Hello ');
    expect(await chat.shows('First answer.')).toMatch(/> Hello Wörld 世界\n· read_file README.md/);

    chat.paste('one\n\ttwo\nthree');
    await chat.shows(/lead> one\n +two\nthree/);
    chat.press('Enter');
    expect(await chat.shows('Second answer.')).toContain('First answer.');
    expect(world.calls('lead')[2]?.latest).toContain('one\n\ttwo\nthree');
    expect(chat.tmux('display', '-p', '#{pane_title}')).not.toContain('taken');

    chat.enter('More.');
    expect(await chat.shows(/Begun\.[\s\S]*writing/)).not.toContain('Ended.');
    chat.press('Escape');
    await chat.shows(/Begun\.[\s\S]*Interrupted\.[\s\S]*idle/);
    chat.press('C-d');
    expect(await chat.shows('exit 0')).not.toContain('First answer.');
  });

  test('names the work that a killed process left in another conversation', async () => {
    const world = await openWorld({ script: { lead: [hang] } });
    const running = world.start('run', '--new', 'Count the quinces.');
    await eventually(() => world.calls('lead')[0]);
    await running.kill('SIGKILL');
    await inTerminal(world, ['chat'], { columns: 120, rows: 24 }).shows(
      /"Count the quinces\.?" is unfinished.*cadre attach \w+/,
    );
  });

  test('completes a path, attaches a file, and has commands for the work, the model and the history', async () => {
    const reply = '# Plan\n\n- see [the docs](https://example.com)\n\n|a|b|\n|-|-|\n|世界|`x`|';
    let isRefusing = true;
    const world = await openWorld({
      files: {
        'src/cart.ts': 'the cart',
        '.claude/commands/shop/again.md': '---\nargument-hint: [why]\n---\nOnce more.',
      },
      script: { lead: [write('a.txt', 'one\n'), say(reply), () => (isRefusing ? { status: 401 } : say('Mended.'))] },
    });
    const chat = inTerminal(world, ['chat', '--new'], { columns: 100, rows: 50 });
    const answers = async (line: string, shown: string | RegExp) => {
      chat.enter(line);
      await chat.shows(shown);
    };
    await chat.shows('lead>');
    await answers('/nonsense now', /not a command.*\nlead> \/nonsense now/);
    chat.press('C-c');
    await answers('/attach src/cart.ts', '[file: cart.ts, 1 kB]');
    chat.type('/tmp is full, see @CAR\t');
    await chat.shows('lead> /tmp is full, see @src/cart.ts');
    await answers('', /Plan\n\n• see the docs \(https:\/\/example.com\)\n\na {5}b\n─+ {2}─\n世界 {2}x\n.*landed a.txt/);
    expect(world.calls('lead')[0]?.text).toMatch(/the cart.*\/tmp is full, see @src\/cart.ts/s);
    await answers('/diff', /\+\+\+ b\/a.txt\n.*\n\+one/);
    await answers('/undo', 'Undone.');
    expect(world.file('a.txt')).toBeUndefined();

    await answers('/model', 'gpt/medium');
    await answers('/model claude/small', /^lead · project · claude\/small/);
    await answers('Again.', /“Again.” has stopped[\s\S]*\/retry goes on from the same step/);
    isRefusing = false;
    await answers('/retry', /> Again.\n\nMended.[\s\S]*idle/);
    await answers('/rewind', /2 {2}\/tmp is full.*\n +1 {2}Again/);
    await answers('/fork 1', /This is a copy.*\nlead> Again\./s);
    await chat.hides('Mended.');
    chat.press('C-c');
    chat.type('/aga');
    await chat.shows(/\/shop:again \[why\] +Once more/);
    chat.type('\t');
    await chat.shows('lead> /shop:again');
    await answers('please', /> \/shop:again please\n\nMended.[\s\S]*idle/);
    await answers('/rename The copy', 'now called');
    expect((await world.cadre('conversations')).stdout).toMatch(/idle +The copy\n.*idle +\/tmp is full/);
    await answers('/delete', 'gone for good');
    await answers('/delete yes', /has been deleted.\nexit 0/);
  });

  test('a line that was begun before a question appeared does not answer it', async () => {
    let hasTyped = false;
    const steps = [after(() => hasTyped, use('ask_user', { question: 'Which?' })), say('Done.')];
    const world = await openWorld({ script: { lead: steps } });
    const chat = inTerminal(world, ['chat']);
    await chat.shows('lead>');
    chat.type('Go.\rAlso');
    await chat.shows('lead> Also');
    hasTyped = true;
    await chat.shows('Your answer');
    chat.enter(' this.');
    await chat.shows(/before the question above.*\n.*Your answer.*\nlead> Also this/);
    chat.press('C-c');
    chat.enter('That one.');
    await chat.shows(/You answered: That one.\n\nDone/);
  });

  test('scrolls, follows the window’s size, and honours NO_COLOR', async () => {
    const lines = Array.from({ length: 60 }, (_, index) => `line ${index} of the answer`).join('\n');
    const world = await openWorld({ script: { lead: say(lines) } });
    await world.run('The question.');
    const chat = inTerminal(world, ['chat'], { env: { NO_COLOR: '1' }, rows: 24 });
    expect(await chat.shows('line 59')).not.toContain('The question.');
    expect(chat.screen('-e')).not.toMatch(COLOUR);
    chat.press('PPage', 'PPage', 'PPage', 'PPage');
    await chat.shows(/The question[\s\S]*more below/);
    chat.press('Enter');
    await chat.shows('line 59');
    chat.tmux('resize-window', '-x', '30', '-y', '12');
    expect(
      (await chat.shows(/^lead · project[\s\S]*line 59 of the answer\n─{30}\nlead>/)).match(/lead>/g),
    ).toHaveLength(1);
  });

  test('asks for approvals, and a pasted word answers none', async () => {
    const world = await openWorld({ script: { lead: [sh('touch first'), sh('touch second'), say('Done.')] } });
    const chat = inTerminal(world, ['chat']);
    await chat.shows('lead>');
    chat.enter('Go.');
    await chat.shows(/touch first[\s\S]*\[y\]es, \[a\]lways/);
    expect(chat.screen('-e')).toMatch(COLOUR);
    chat.paste('yes');
    chat.press('Enter');
    await chat.shows('not read yet');
    expect(world.file('first')).toBeUndefined();
    chat.enter('y');
    await chat.shows(/wants to use run_command:\n +touch second/);
    chat.enter('no, not today');
    await chat.shows(/Done\.\nlead: landed first/);
    expect([world.file('first'), world.file('second')]).toEqual(['', undefined]);
    expect(world.calls('lead').at(-1)?.results[0]).toContain('not today');
  });

  test('Shift+Tab takes the writing tools from the lead, and Ctrl+C stops before it leaves', async () => {
    const world = await openWorld({ script: { lead: hang } });
    const chat = inTerminal(world, ['chat']);
    await chat.shows('lead>');
    chat.press('BTab');
    await chat.shows('lead · delegate mode');
    chat.enter('Go.');
    expect((await eventually(() => world.calls('lead')[0])).toolNames).not.toContain('write_file');
    await chat.shows('thinking');
    chat.press('BTab');
    await chat.hides('delegate mode');
    chat.press('C-c');
    await chat.shows('Interrupted.');
    chat.press('C-c');
    await chat.shows('exit 0');
  });

  test('edits a team card in the user’s editor', async () => {
    const world = await openWorld({
      agents: { api: READER },
      script: { 'job:plan': plan(['api'], [task('t1', 'api')]) },
      files: { 'edit.sh': 'read -r word && sed -i.bak "s/job_t1/$word/" "$1"' },
    });
    const chat = inTerminal(world, ['chat', '--teammate-mode', 'in-process'], { env: { EDITOR: 'sh edit.sh' } });
    await chat.shows('lead>');
    chat.enter('/team Build it');
    await chat.shows('[e]dit');
    chat.enter('e');
    await chat.hides('lead>');
    chat.enter('edited_job');
    await chat.shows('lead has finished.');
    expect(world.calls('api')[0]?.text).toContain('Do edited_job.');
  });

  test('attach answers what a run left waiting, and says when not all of it is in view', async () => {
    const world = await openWorld({ script: { lead: [sh(`touch made${'\ntrue'.repeat(50)}`), say('Done.')] } });
    expect((await world.json('run', 'Go.')).code).toBe(3);
    const attached = inTerminal(world, ['attach']);
    await attached.shows(/scroll up to read all of it.\n\[y\]es/);
    attached.enter('yes');
    await attached.shows(/Done\.\nlead: landed made/);
    expect(world.file('made')).toBe('');
  });

  test('says what to do without a terminal or a conversation', async () => {
    const world = await openWorld();
    expect(await world.cadre('chat')).toMatchObject({ code: 2, stderr: expect.stringContaining('cadre run') });
    expect(await world.cadre('attach')).toMatchObject({ code: 2, stderr: expect.stringContaining('cadre chat') });
  });
});
