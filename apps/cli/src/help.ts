const EXIT_CODES = `Exit codes: 0 completed, 1 failed or partial, 2 bad usage or configuration,
3 waits for approval, 130 interrupted.`;

export const KEYS = `Keys:
  Shift+Up, Shift+Down  pick a member; what you type goes to it
  Enter                 send, or on an empty line show the picked transcript
  Tab                   complete a /command or an @path
  Escape                close a list, else interrupt the picked member
  Ctrl+T                show or hide the tasks
  Shift+Tab             switch delegate mode
  Up, Down, PgUp, PgDn  scroll
  Ctrl+J                new line
  Ctrl+P, Ctrl+N        earlier and later messages
  Ctrl+C                empty the line, else stop the work, else leave
  Ctrl+D                leave; unfinished work is kept`;

/** What follows each command's options in its help. */
export const HELP: Record<string, string> = {
  serve: `The link that it prints signs you in. Set CADRE_TOKEN to choose the token.`,
  run: `Examples:
  cadre run "Fix the failing test in src/cart"
  cadre run --plan "Move the cart to the new API"
  cadre run --attach shot.png "Why is the button cut off?"
  cadre run --branch cart-totals "Round the totals"
  cadre run --issue 12 --pr
  git diff | cadre run --new -
  cadre run --yes --json "/team Move the API to version 2"

The reply goes to standard output, and progress to standard error. The mode,
effort, model and --delegate stay set on the conversation.

${EXIT_CODES}`,
  chat: `Inside tmux each member of a team gets a pane, unless the teammate mode is
in-process. The default comes from teammateMode in config.yaml. In the chat,
/help lists its commands.

${KEYS}`,
  attach: `On a member it ends when the team does.

${KEYS}`,
  resume: `It leaves a live process’s work alone: answer that with \`cadre attach\`.

${EXIT_CODES}`,
  conversations: `Deleting takes what was said out of search and memory too; landed and held work
stays. A home thread is emptied. \`cadre attach ID\` opens a conversation.`,
  changes: `Examples:
  cadre changes show                       the latest diff, even of work under way
  cadre changes undo                       take the latest landing back
  cadre changes commit -m "Use UTC"        commit the latest request’s work alone
  cadre changes retry --comment "Use UTC"  send held work back to its writer
  cadre changes land ID                    check and land held or undone work

When landed work has new dependencies, land offers to install them in your
checkout, and --yes accepts. The exit code is 3 if that is left unanswered, and
1 if the install fails.`,
  branches: `Examples:
  cadre branches show NAME    its commits, its pull request and its whole diff
  cadre branches pr NAME      push it, and open a pull request unless one is open
  cadre branches update NAME  bring its base in
  cadre branches apply NAME   check its work and land it in your checkout
  cadre branches comment NAME -m "src/cart.ts:12 Use UTC" -m "Add a test"
  cadre branches forget NAME  stop listing and watching it; git keeps it

PATH:-12 is the line 12 that was removed.`,
  pr: `\`cadre serve\` watches open pull requests by itself. Cadre never force-pushes
or merges. The exit codes of sync are those of \`cadre run\`.`,
  automations: `\`cadre serve\` starts them by itself. The exit codes of run are those of
\`cadre run\`. Make them in the web app, or in CADRE_HOME/config.yaml:

  automations:
    nightly:
      project: ~/code/shop
      schedule: "0 3 * * *"
      message: Update the dependencies.
      pr: true
    tickets: { project: ~/code/shop, label: cadre, pr: true }`,
  worker: `It needs Cadre of the server’s version, git, the sandbox and your projects’
toolchains. The server names the same queue in CADRE_HOME/config.yaml:

  workers: { url: "redis://:PASSWORD@host:6379" }

With that line in its own config it needs no --url, which others could read in ps.`,
  trust: `A project’s gate, setup commands, hooks and MCP servers run only once you have
trusted them, and again after each change to them.`,
  agents: `Agents are the files in CADRE_HOME/agents, .cadre/agents and .claude/agents.`,
  memory: `Examples:
  cadre memory search deploy
  cadre memory add --scope project "Releases are cut on Tuesdays"
  cadre memory export > facts.json`,
  tour: `It needs no key and no network, and changes none of your projects.`,
  mcp: `To use Cadre from a client, add it to that client’s .mcp.json:
  { "mcpServers": { "cadre": { "command": "cadre", "args": ["mcp"] } } }

The client can ask a colleague, propose a team, follow up, read the board, and
work with branches and pull requests.
Approvals stay yours: answer them with \`cadre attach\` or in the web app.

To give Cadre’s agents a server’s tools:
  cadre mcp add files -- npx -y @modelcontextprotocol/server-filesystem .
  cadre mcp add tracker https://mcp.example.com/mcp
  cadre mcp login tracker`,
  doctor: `It makes one small call to each enabled provider. The exit code is 1 only for
what stops Cadre from working.

With --gate it runs your checks on the project as it is, in a worktree,
and fails unless they pass there. If they do not, it runs them in the checkout
too, to tell a red project from a worktree that lacks something.`,
};
