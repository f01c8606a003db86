import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gate, LINES, meanwhile, openProject } from '../support/landing.ts';
import { having, like, resultsOf } from '../support/results.ts';
import { delegate, edit, inOneReply, read, say, use, write } from '../support/script.ts';

test('an agent is told where it is, and later only what has changed', async () => {
  const world = await openProject({
    config: gate('make check'),
    files: { 'src/billing/invoice.py': '', 'node_modules/dep/index.js': '' },
    script: { lead: [say('One.'), say('Two.')] },
  });
  world.git('switch', '-c', 'topic');
  await world.run();
  world.put('notes.txt', 'mine');
  await world.run();
  const [first = '', second] = world.calls('lead').map(({ latest }) => latest);
  for (const fact of [world.project, 'Branch: topic', '`make check`', 'src/billing/: invoice.py'])
    expect(first).toContain(fact);
  expect(first).not.toContain('index.js');
  expect(second).toMatch(/^<git>\nBranch: topic\n\?\? notes.txt\n<\/git>\nGo.$/);
});

test('arguments are understood as other agents write them, and one that is not is named', async () => {
  const edits = [
    { oldText: 'line 1;', newText: 'one;' },
    { old_string: 'line 2;', new_string: 'two;' },
  ];
  const world = await openProject({
    files: { 'f.txt': LINES, 'src/a.ts': 'Needle\nafter\n' },
    script: {
      lead: [
        use('edit_file', { filePath: 'f.txt', edits }),
        use('read_file', { file_path: 'f.txt', offset: '2', limit: '2', numbered: 'true' }),
        use('grep', {
          pattern: 'needle',
          '-i': true,
          '-A': '1',
          '-n': true,
          output_mode: 'content',
          include: '*.{ts,js}',
        }),
        use('grep', { pattern: 'e', output_mode: 'files_with_matches', glob: '!*.md' }),
        use('run_command', { cmd: 'sleep 0.1; basename "$PWD"', workdir: 'src', timeout: 5, description: 'Look' }),
        use('glob', { pattern: '*.ts', path: 'src', depth: 1 }),
        use('edit_file', {
          path: 'f.txt',
          edits: [
            { oldText: 'line 3;', newText: 'x' },
            { oldText: 'nowhere', newText: 'y' },
          ],
        }),
      ],
    },
  });
  await world.run();
  expect(resultsOf(world)).toEqual([
    'Edited f.txt in 2 places.',
    '2\tone;\n3\ttwo;\n[Lines 2-3. Use offset 4 for more.]',
    'src/a.ts:1:Needle\nsrc/a.ts-2-after',
    'f.txt\nsrc/a.ts',
    'src\n',
    '[Not understood, so ignored: depth. glob takes pattern, path.]\nsrc/a.ts',
    having('edit 2; none was made'),
  ]);
  expect(world.file('f.txt')).toBe(LINES.replace('line 1;', 'one;').replace('line 2;', 'two;'));
});

test('a very long line can be searched, and read to its end', async () => {
  const line = `${'é'.repeat(100_000)}needle${'x'.repeat(50_000)}`;
  let shown = '';
  const world = await openProject({
    files: { 'min.js': `${line}\nnext\n` },
    script: {
      lead: ({ step, results: [result = ''] }) => {
        if (step < 2) return step ? read('min.js') : use('grep', { pattern: 'needle' });
        const [, text = result, column] = /^(.*)\n\[Line 1 goes on.*column (\d+)/s.exec(result) ?? [];
        shown += text;
        return column ? use('read_file', { path: 'min.js', offset: 1, column }) : undefined;
      },
    },
  });
  await world.run();
  expect(resultsOf(world)[0]).toMatch(/^min\.js:1:\[from column 199901\] é{50}needlex{144}$/);
  expect(shown === `${line}\nnext\n`).toBe(true);
});

test('a whole file is not written over a part that was not read, or over a later change', async () => {
  const part = (offset: number, limit: number) => use('read_file', { path: 'f.txt', offset, limit });
  const world = await openProject({
    files: { 'f.txt': LINES, 'g.txt': 'old\n' },
    script: {
      lead: [
        inOneReply(part(1, 5), read('g.txt')),
        meanwhile(() => world.put('g.txt', 'the user’s\n'), write('g.txt', 'mine\n')),
        edit('f.txt', 'line 0;', 'zero;'),
        write('f.txt', 'short\n'),
        inOneReply(part(11, 10), part(1, 10)),
        write('f.txt', 'new\n'),
        write('f.txt', 'newer\n'),
      ],
    },
  });
  await world.run();
  const [, , stale, , partial] = resultsOf(world);
  expect([stale, partial]).toEqual([having('has changed since'), having('only been read in part')]);
  expect([world.file('f.txt'), world.file('g.txt')]).toEqual(['newer\n', 'the user’s\n']);
});

test('neither a summary nor a read in the same reply lets a stale write through', async () => {
  const overflow = { status: 400, error: { message: 'prompt is too long: 201000 tokens > 200000 maximum' } };
  const replies = [
    read('f.txt'),
    use('git_status'),
    use('git_log'),
    overflow,
    write('f.txt', 'mine\n'),
    inOneReply(read('f.txt'), write('f.txt', 'mine too\n')),
  ];
  const lead = () => {
    if (replies[0] === overflow) world.put('f.txt', 'the user’s\n');
    return replies.shift();
  };
  const world = await openProject({ files: { 'f.txt': 'old\n' }, script: { lead } });
  await world.run();
  expect([world.calls('job:compact').length, world.file('f.txt')]).toEqual([1, 'the user’s\n']);
  expect(resultsOf(world).filter((text) => text.includes('has changed since'))).toHaveLength(2);
});

test('an edit forgives quotation marks and line ends, never indentation, and shows the nearest text', async () => {
  const code = 'def f():\n    say("He said “hi”")  \n    return total_price(items)\n';
  const world = await openProject({
    files: { 'a.py': code, 'b.py': "x = 'a'\n" },
    script: {
      lead: [
        edit('a.py', 'def f():\n  say(', 'def g():\n  say('),
        edit('a.py', 'return total_price(things)', 'return 0'),
        edit('a.py', 'said "hi"")\n    return', 'said "bye"")\n    yield'),
        edit('b.py', 'x = ‘a’', 'x = ‘a’ + ‘b’'),
      ],
    },
  });
  await world.run();
  expect(resultsOf(world).slice(0, 2)).toEqual([
    like(/line 1:\ndef f\(\):\n {4}say\("He said “hi/),
    having('line 3:\n    return total_price(items)'),
  ]);
  expect([world.file('a.py'), world.file('b.py')]).toEqual([
    'def f():\n    say("He said “bye”")\n    yield total_price(items)\n',
    "x = 'a' + 'b'\n",
  ]);
});

test('a file that is not UTF-8 keeps its encoding, or the change is refused', async () => {
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const world = await openProject({
    script: {
      lead: [
        ...[read('latin'), write('latin', 'x'), edit('latin', 'n = 1', 'ñ'), edit('latin', '1', '2')],
        ...[read('little'), edit('little', 'é\n', '€\n'), write('big', 'new\n')],
      ],
    },
  });
  const files = {
    latin: Buffer.from('n = 1\ncafé\n', 'latin1'),
    little: utf16('café\r\n'),
    big: utf16('old\n').swap16(),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(world.project, name), bytes);
  await world.run();
  expect(resultsOf(world).slice(0, 5)).toEqual([...Array(3).fill(having('not UTF-8')), 'Edited latin.', 'café\n']);
  expect(Object.keys(files).map((name) => readFileSync(join(world.project, name)))).toEqual([
    Buffer.from('n = 2\ncafé\n', 'latin1'),
    utf16('caf€\r\n'),
    utf16('new\n').swap16(),
  ]);
});

test('a skill’s own files can be read and searched, and no link leads on from there', async () => {
  const at = (name: string) => join(world.root, 'user/.claude/skills/paint', name);
  const world = await openProject({
    script: {
      lead: [
        () =>
          inOneReply(
            read(at('guide.md')),
            use('grep', { pattern: 'coats', path: at('') }),
            read(at('out')),
            write(at('guide.md'), 'x'),
          ),
      ],
    },
  });
  world.put(at('SKILL.md'), '---\nname: paint\ndescription: Paints\n---\nRead guide.md.\n');
  world.put(at('guide.md'), 'Two coats.\n');
  world.put('../user/diary', 'Private.');
  symlinkSync(join(world.root, 'user/diary'), at('out'));
  await world.run();
  expect(resultsOf(world)).toEqual([
    'Two coats.\n',
    `${at('guide.md')}:1:Two coats.`,
    having('outside'),
    having('outside'),
  ]);
});

test('going round in circles is pointed out, and then stopped', async () => {
  const world = await openProject({ script: { lead: ({ step }) => (step % 2 ? read() : use('git_status')) } });
  const { error } = await world.run();
  expect(world.calls('lead').map(({ latest }) => latest.includes('repeating'))).toEqual(
    [...Array(9).keys()].map((step) => step === 4),
  );
  expect(error?.code).toBe('repeated-failure');
});

test('a specialist runs on the model that its brief names, and its report survives a repair', async () => {
  const brief = (model: string) => use('run_specialist', { subagent_type: 'b', prompt: 'Look.', model });
  const world = await openProject({
    config: gate('! grep -qs bad a.txt'),
    script: {
      lead: [brief('quick'), brief('gpt/medium'), brief('nonesuch'), delegate('a')],
      a: [write('a.txt', 'bad'), say('I chose a queue.'), write('a.txt', 'good'), say('Fixed.')],
    },
  });
  await world.run();
  expect(world.calls('b').map(({ model }) => model)).toEqual(['small', 'medium']);
  expect(resultsOf(world).slice(2)).toEqual([
    having('no model nonesuch'),
    having('I chose a queue.\n\nAfter its work was sent back: Fixed.'),
  ]);
});
