# yaml-language-server: $schema=schema.json
#
# Cadre's defaults. To change one, set it in ~/.cadre/config.yaml. A project's .cadre/config.yaml may set
# agent, hooks and mcpServers. docs/configuration.md describes every key.

# With no providers key, ANTHROPIC_API_KEY and OPENAI_API_KEY each give a provider.
# providers:
#   anthropic: { type: anthropic, apiKey: "${ANTHROPIC_API_KEY}" }
#   local: { type: openai-compatible, baseUrl: "http://localhost:11434/v1" }

# A model is written provider/model. Conversations start on standard; background jobs use quick.
# routing:
#   defaultProvider: anthropic
#   tiers: { quick: anthropic/claude-haiku-5-5, standard: anthropic/claude-sonnet-5-6 }

# A request is your message and all the work that it sets off. null lifts a limit.
budget:
  requestUsd: 20
  dailyUsd: 100
  monthlyUsd: null
  requestRuns: 200
  requestTokens: 20000000 # for models whose price is unknown

agent:
  verifyCommands: [] # the gate: work lands only once all of these pass
  verifyCwd: . # relative to the project
  verifyMaxRounds: 3 # failures after which a piece of work is held
  landing: auto # review: green work waits for your click
  reviewers: [] # agents that read green work before it lands, such as reviewer
  maxParallel: 16 # runs at work at once
  worktrees:
    setupCommands: [] # with none, a changed manifest is installed by the tool that its lockfile implies

memory:
  capture:
    enabled: true
    minUserChars: 40 # shorter messages are not searched for facts
    maxPerConversation: 20
    maxInputChars: 4000

# hooks has the shape of Claude Code's settings.json, and mcpServers that of .mcp.json.

# Where pull requests go. github.com needs no entry: GH_TOKEN, GITHUB_TOKEN or the login of gh is used.
# forges:
#   work: { type: gitea, url: "https://git.example.com", token: "${GITEA_TOKEN}", pollSeconds: 60 }

# Work that `cadre serve` starts by itself, each run on a branch of its own.
# automations:
#   nightly: { project: ~/code/shop, schedule: "0 3 * * *", message: Update the dependencies., pr: true }
#   tickets: { project: ~/code/shop, label: cadre, pr: true } # issues labelled by someone with write access

# Where notices go: ntfy, slack, discord or webhook. They link to publicUrl, if a phone can reach Cadre there.
# notify:
#   - { type: ntfy, url: "https://ntfy.example.com/topic" }

security:
  sandbox: auto # off: commands are not confined, and ask first
  allow: [] # approved in advance: a tool's name, or run_command(npm test*)
  deny: [] # refused outright, in the same syntax
  ask: [] # put to you, even where the sandbox would let them run
  allowHosts: [] # what sandboxed commands may reach
  allowWrite: [] # and write, beyond the workspace and a temp folder
  passEnv: [] # variables that look like credentials, and that they get all the same

claudeCode:
  userFiles: true # false: nothing is taken from ~/.claude or ~/.claude.json

teammateMode: auto # how the terminal chat shows a team: tmux or in-process
