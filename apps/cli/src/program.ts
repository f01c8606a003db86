import { EFFORTS, MODES } from '@cadre/protocol';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { HELP } from './help.ts';
import { type Context, installationAt, withEngine } from './installation.ts';

function oneOf(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, `${description}: ${values.join(', ')}`).argParser((given) => {
    if (!values.includes(given.toLowerCase())) throw new InvalidArgumentError(`Use one of ${values.join(', ')}.`);
    return given.toLowerCase();
  });
}

function between(least: number, most: number): (given: string) => number {
  return (given) => {
    if (!/^\d+$/.test(given) || Number(given) < least || Number(given) > most)
      throw new InvalidArgumentError(`Use a whole number ${least > 0 ? `from ${least} ` : ''}up to ${most}.`);
    return Number(given);
  };
}

function forgeNumber(given: string): number {
  if (!/^#?[1-9]\d{0,9}$/.test(given)) throw new InvalidArgumentError('Use its number, such as 12.');
  return Number(given.replace('#', ''));
}

const collect = (given: string, earlier: string[] = []): string[] => [...earlier, given];

const agent = (): Option => new Option('--agent <id>', 'the colleague (default: the first of `cadre agents list`)');
const cwd = (): Option => new Option('--cwd <dir>', 'the project’s folder').default('.', 'this one');
const json = (): Option => new Option('--json', 'print JSON, and nothing else, on standard output');
const yes = (): Option => new Option('-y, --yes', 'accept every card and approval; it does not grant trust');

function withConversationOptions(command: Command): Command {
  return command
    .addOption(agent())
    .addOption(cwd())
    .addOption(oneOf('--mode <mode>', 'how much it delegates', MODES))
    .addOption(oneOf('--effort <level>', 'how hard the model thinks', EFFORTS))
    .option('--model <provider/model>', 'the model, or auto to pick a tier for each request')
    .option('--delegate', 'the colleague only coordinates and reads')
    .option('--no-delegate', 'the colleague may write again')
    .option('--new', 'start a new conversation instead of writing to its home thread')
    .option('--branch <name>', 'land the work as commits on this branch, in a new conversation')
    .option('--base <ref>', 'where a new branch begins (default: HEAD)')
    .option('--pr', 'work on a branch, then push it and open a pull request')
    .option('--issue <n>', 'take the goal from this issue, on a branch of its own', forgeNumber);
}

/** The commands and their help. Each one's code, and the engine, load only when it is run. */
export function createProgram(packageRoot: string): Command {
  const installation = installationAt(packageRoot);
  const run =
    <Args extends unknown[]>(load: () => Promise<(context: Context, ...args: Args) => Promise<void>>) =>
    async (...args: Args): Promise<void> => {
      const command = await load();
      await withEngine(installation, (context) => command(context, ...args));
    };

  const program = new Command('cadre')
    .description(
      'A self-hosted workplace of AI colleagues. Start with `cadre serve`, or see it work with `cadre tour`.',
    )
    .version(installation.version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();

  program
    .command('serve')
    .description('serve the web app and the API, and resume interrupted work')
    .option('--port <n>', 'the port; 0 picks a free one', between(0, 65_535), 4717)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--allow-host <names...>', 'further names by which it may be addressed, such as a reverse proxy’s')
    .action(run(async () => (await import('./commands/serve.ts')).serve));

  withConversationOptions(program.command('run'))
    .description('write to a colleague, and return when the whole request has settled')
    .argument('[message...]', 'what to ask; - reads it from standard input, /team GOAL proposes a team')
    .option('--attach <file>', 'send a text, an image or a document along; may be repeated', collect)
    .option('--plan', 'change nothing and run no command until you have approved a plan')
    .option('--attempts <n|models>', 'do it n times, or once on each of these models (a/b,c/d), and land the best')
    .option('--skip-gate', 'land this request’s work without running agent.verifyCommands')
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/run.ts')).run));

  withConversationOptions(program.command('chat'))
    .description('chat with a colleague and its team in the terminal')
    .addOption(oneOf('--teammate-mode <mode>', 'how a team is shown', ['auto', 'tmux', 'in-process']))
    .action(run(async () => (await import('./commands/chat.ts')).chat));

  program
    .command('attach')
    .description('watch any conversation in the terminal, write to it and answer its approvals')
    .argument('[conversation]', 'its id, or the name of a member of the latest team (default: the latest conversation)')
    .addOption(cwd())
    .action(run(async () => (await import('./commands/attach.ts')).attach));

  program
    .command('resume')
    .description(
      'continue the requests that a dead process left or that wait for approval, or else the latest if it failed',
    )
    .argument('[request]', 'the id of the one request to go on with')
    .option('--raise', 'give a request that a budget stopped that budget once more')
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/resume.ts')).resume));

  program
    .command('conversations')
    .description('list the project’s conversations, or rename or delete one')
    .addArgument(new Argument('[action]').choices(['list', 'rename', 'delete']).default('list'))
    .argument('[id]', 'its id, or the end of that')
    .argument('[title...]', 'with rename: its new title')
    .option('--search <text>', 'with list: only those whose title or messages hold this')
    .addOption(cwd())
    .option('-y, --yes', 'delete it without asking')
    .addOption(json())
    .action(run(async () => (await import('./commands/conversations.ts')).conversations));

  program
    .command('changes')
    .description('list work that is under way, held or landed, or act on one piece of it')
    .addArgument(
      new Argument('[action]')
        .choices(['list', 'show', 'land', 'retry', 'discard', 'commit', 'branch', 'undo'])
        .default('list'),
    )
    .argument(
      '[id]',
      'its id, the end of that, its ref, or its request’s id (default: the only piece that fits; for show and undo the latest; for commit and branch the latest request’s)',
    )
    .option('--comment <text>', 'with retry: what to tell the writer')
    .option('-m, --message <text>', 'with commit: its message')
    .option('--name <branch>', 'with branch: the new branch’s name')
    .option('--skip-gate', 'with land: do not run agent.verifyCommands')
    .addOption(cwd())
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/changes.ts')).changes));

  program
    .command('branches')
    .description('list the branches that Cadre works on, or act on one')
    .addArgument(
      new Argument('[action]').choices(['list', 'show', 'pr', 'update', 'apply', 'comment', 'forget']).default('list'),
    )
    .argument('[name]', 'the branch; may be left out when there is only one')
    .option('--title <text>', 'with pr: its title')
    .option('--body <text>', 'with pr: its text')
    .option('--draft', 'with pr: open it as a draft')
    .option('-m, --message <text>', 'with comment: "PATH:LINE TEXT", or a remark; may be repeated', collect)
    .addOption(cwd())
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/branches.ts')).branches));

  const pr = program.command('pr').description('take up a pull request, or repair those that are open');
  pr.command('open')
    .description('have a colleague look after an existing pull request')
    .argument('<number>', 'the pull request', forgeNumber)
    .addOption(agent())
    .addOption(cwd())
    .addOption(json())
    .action(run(async () => (await import('./commands/pr.ts')).takeUp));
  pr.command('sync')
    .description('look once for failed checks, reviews and conflicts, and see their repair through')
    .addOption(cwd())
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/pr.ts')).sync));

  program
    .command('automations')
    .description('list the work that starts by itself, or run one now')
    .addArgument(new Argument('[action]').choices(['list', 'run']).default('list'))
    .argument('[name]', 'with run: the automation')
    .addOption(yes())
    .addOption(json())
    .action(run(async () => (await import('./commands/automations.ts')).automations));

  program
    .command('trust')
    .description('show what the project’s settings would run, and trust exactly that')
    .addOption(cwd())
    .option('-y, --yes', 'trust it without asking')
    .option('--revoke', 'take your trust back')
    .action(run(async () => (await import('./commands/trust.ts')).trust));

  program
    .command('agents')
    .description('the colleagues and specialists')
    .command('list', { isDefault: true })
    .description('list the roster')
    .addOption(cwd())
    .addOption(json())
    .action(run(async () => (await import('./commands/agents.ts')).listAgents));

  program
    .command('memory')
    .description('see and edit what Cadre remembers')
    .addArgument(
      new Argument('[action]').choices(['list', 'search', 'add', 'forget', 'export', 'import']).default('list'),
    )
    .argument('[words...]', 'the query, the fact, the ids to forget, or the file to import (- for standard input)')
    .addOption(oneOf('--scope <scope>', 'with add', ['user', 'project', 'world']))
    .option('--limit <n>', 'with list and search: how many', between(0, 100_000), 50)
    .addOption(cwd())
    .addOption(json())
    .action(run(async () => (await import('./commands/memory.ts')).memory));

  program
    .command('tour')
    .description('watch the real engine work on a sample repository, driven by a script instead of a model')
    .addOption(json())
    .action(run(async () => (await import('./commands/tour.ts')).tour));

  const mcp = program
    .command('mcp')
    .description('serve a project’s colleagues over MCP, or manage the MCP servers that they use');
  mcp
    .command('serve', { isDefault: true })
    .description('serve them to an editor or another agent, on standard input and output (the default)')
    .addOption(cwd())
    .action(run(async () => (await import('./commands/mcp.ts')).mcp));
  mcp
    .command('list')
    .description('start each trusted server, and show its state and tools')
    .addOption(cwd())
    .addOption(json())
    .action(run(async () => (await import('./commands/mcp-servers.ts')).list));
  mcp
    .command('add')
    .description('add a server for all your projects')
    .argument('<name>', 'its tools will be mcp__NAME__TOOL')
    .argument('<target...>', 'its address, or after -- its program and arguments')
    .addOption(oneOf('-t, --transport <type>', 'how it is reached', ['stdio', 'http', 'sse']))
    .option('-e, --env <NAME=value>', 'a variable for its program; may be repeated', collect)
    .option('-H, --header <"Name: value">', 'a header for its address; may be repeated', collect)
    .option('--client-id <id>', 'an OAuth client that you have registered with it')
    .option('--client-secret <secret>', 'that client’s secret')
    .option('--callback-port <n>', 'the port of that client’s http://localhost:PORT/callback', between(0, 65_535))
    .action(run(async () => (await import('./commands/mcp-servers.ts')).add));
  mcp
    .command('remove')
    .description('remove a server that you have added, and its sign-in')
    .argument('<name>')
    .action(run(async () => (await import('./commands/mcp-servers.ts')).remove));
  mcp
    .command('login')
    .description('sign in to a server, in a browser')
    .argument('<name>')
    .addOption(cwd())
    .action(run(async () => (await import('./commands/mcp-servers.ts')).login));
  mcp
    .command('logout')
    .description('delete a server’s tokens')
    .argument('<name>')
    .addOption(cwd())
    .action(run(async () => (await import('./commands/mcp-servers.ts')).logout));

  program
    .command('worker')
    .description('run commands and gates for a Cadre on another machine')
    .option('--url <url>', 'the queue: redis://:PASSWORD@host:6379 (default: workers.url)')
    .option('--slots <n>', 'how many commands and gates run at once', between(1, 256), 2)
    .option('--name <name>', 'what servers call it (default: this machine’s name)')
    .action(async (options) => (await import('./commands/worker.ts')).worker(installation, options));

  program
    .command('doctor')
    .description('check git, the sandbox, the settings and each provider, and say how to mend each')
    .option('--gate', 'also run the gate in a worktree, and say whether it works there')
    .addOption(cwd())
    .addOption(json())
    .action(async (options) => (await import('./commands/doctor.ts')).doctor(installation, options));

  for (const command of program.commands) command.addHelpText('after', `\n${HELP[command.name()]}`);
  return program;
}
