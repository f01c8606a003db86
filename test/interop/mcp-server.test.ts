import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { openGitHub } from '../support/forges/github/stand-in.ts';
import { CADRE_BIN } from '../support/process.ts';
import { after, plan, say, sh, task, write } from '../support/script.ts';
import { openWorld, READER, type World } from '../support/world.ts';

async function connect(world: World, cwd = world.project) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CADRE_BIN, 'mcp', '--cwd', cwd];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: world.env as Record<string, string> }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const { text } = content[0] as { text: string };
    return isError ? { refused: text } : JSON.parse(text);
  };
  return { client, call };
}

test('asks a colleague, whose work lands, and follows up in the same conversation', async () => {
  let isLetGo = false;
  const world = await openWorld({
    agents: { api: READER },
    script: { lead: [write('a.txt', 'a'), after(() => isLetGo, say('Written.')), say('You are welcome.')] },
  });
  const { call } = await connect(world);
  expect(await call('list_colleagues')).toEqual({ colleagues: [{ id: 'lead', name: 'lead', role: 'Does lead work' }] });
  const { status, requestId, conversationId } = await call('ask_colleague', { message: 'Write.', waitSeconds: 0 });
  expect(status).toBe('running');
  isLetGo = true;
  const changes = [{ status: 'landed', files: ['a.txt'] }];
  expect(await call('follow_up', { requestId })).toMatchObject({ status: 'completed', text: 'Written.', changes });
  expect(await call('follow_up', { requestId, message: 'Thanks.' })).toMatchObject({
    conversationId,
    text: 'You are welcome.',
  });
  expect((await call('follow_up', { requestId })).text).toBe('Written.');
  const { contests } = await call('ask_colleague', { message: 'Again.', attempts: ['gpt/medium', 'local/tiny'] });
  expect(contests).toMatchObject([{ attempts: [{ model: 'gpt/medium' }, { model: 'local/tiny' }] }]);
});

test('turns an issue into a pull request once the user approves, and passes comments on its branch', async () => {
  const github = await openGitHub();
  const script = { lead: [write('a.txt', 'one\n'), say('Written.'), write('b.txt', 'b'), say('Mended.')] };
  const world = await openWorld({ config: { forges: github.config() }, script });
  github.adopt(world);
  const { call } = await connect(world);
  const issue = await github.openIssue('kim', 'Add a', 'It is missing.');
  const { requestId, branch: name, approvals } = await call('work_on_issue', { issue, pr: true });
  const server = await world.serve();
  await server.answer(approvals[0].id, 'deny');
  expect(await call('follow_up', { requestId })).not.toHaveProperty('pullRequest');
  const again = await call('act_on_branch', { name, action: 'pull-request' });
  expect(again.status).toBe('needs_approval');
  await server.answer(again.approvals[0].id, 'once');
  const { pullRequest } = await call('follow_up', { requestId: again.requestId });
  expect(await call('list_branches')).toMatchObject({ branches: [{ name, issue, pullRequest }] });
  expect((await call('comment_on_branch', { name, comments: ['a.txt:1 Add b.'] })).text).toBe('Mended.');
  expect([(await call('show_branch', { name })).commits.length, github.file(name, 'b.txt')]).toEqual([2, 'b']);
  expect(await call('sync_pull_requests')).toEqual({ repairs: [], waiting: [], problems: [] });
  expect(await call('act_on_branch', { name, action: 'apply' })).toMatchObject({ status: 'completed' });
  expect(world.file('b.txt')).toBe('b');
});

test('a team starts only once the user has accepted it, and shows on the board', async () => {
  const world = await openWorld({
    agents: { api: READER },
    script: { 'job:plan': plan(['api'], [task('t1', 'api')]) },
  });
  const { call } = await connect(world);
  const { requestId, ...waiting } = await call('start_team', { goal: 'Build it' });
  expect(waiting).toMatchObject({ status: 'needs_approval', next: expect.stringContaining('cadre attach') });
  expect(await call('read_board')).toEqual({ tasks: [] });

  await (await world.serve()).answer(waiting.approvals[0].id, 'once');
  expect(await call('follow_up', { requestId })).toMatchObject({ status: 'completed' });
  expect(await call('read_board')).toMatchObject({ tasks: [{ title: 'Task t1', status: 'completed', member: 'api' }] });
});

test('no tool or argument approves, and what waits outlives the client', async () => {
  const world = await openWorld({ script: { lead: [sh('touch made'), say('Done.')] } });
  const { client, call } = await connect(world);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.join(' ')).toBe(
    'ask_colleague start_team work_on_issue follow_up list_colleagues read_board list_branches show_branch act_on_branch comment_on_branch take_up_pull_request sync_pull_requests',
  );
  const { requestId } = await call('ask_colleague', { message: 'Go.', approveAll: true, yes: true });
  expect((await call('follow_up', { requestId, message: 'yes' })).status).toBe('needs_approval');
  expect(world.file('made')).toBeUndefined();

  await client.close();
  expect(await world.json('resume', '--yes')).toMatchObject({ status: 'completed' });
  expect(world.file('made')).toBe('');
});

test('refuses bad input and other projects’ requests, and goes on serving', async () => {
  const world = await openWorld();
  const { requestId } = await world.run();
  const { call } = await connect(world, world.env.HOME);
  expect((await call('follow_up', { requestId })).refused).toContain('another project');
  expect((await call('follow_up', { requestId: 'nothing' })).refused).toContain('nothing');
  expect((await call('ask_colleague', { message: 'Hi.', agentId: 'nobody' })).refused).toContain('lead');
  expect((await call('ask_colleague', { message: ' ' })).refused).toContain('message');
  expect((await call('ask_colleague', { message: '/clear' })).refused).toContain('Only the user');
  expect((await call('ask_colleague', { message: 'Hi.' })).status).toBe('completed');
});

test('ends when its input does', async () => {
  const server = (await openWorld()).start('mcp');
  server.child.stdin.end();
  expect(await server.ended).toEqual({ code: 0, stdout: '', stderr: '' });
});
