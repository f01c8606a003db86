import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { choice, count, explainUnknownKey, flag, numeric, once, section, words } from '../files/fields.ts';
import { automationsSchema } from './automations.ts';
import { commandSchema } from './commands.ts';
import { forgesSchema } from './forges.ts';
import { hooksSchema } from './hooks.ts';
import { serverShape, toServer } from './mcp-servers.ts';
import { addressSchema, notifySchema } from './notify.ts';
import { providersSchema } from './provider-schema.ts';
import { withoutAlways } from './retired-keys.ts';
import { rulesSchema } from './rules.ts';
import { workersSchema } from './workers.ts';

/** What a project may set. The parts that few files have are built only when one does. */
const projectShape = once(() => {
  const commands = z.array(z.lazy(once(commandSchema))).optional();
  return {
    agent: section({
      verifyCommands: commands.describe('The gate: all of these must pass before work lands.'),
      verifyCwd: words()
        .refine((path) => !isAbsolute(path), 'must be relative to the project.')
        .optional(),
      verifyMaxRounds: count(1)
        .optional()
        .describe('How often one piece of work may fail the gate, a merge or a hook.'),
      landing: choice(['auto', 'review']).optional(),
      reviewers: z.array(words()).optional().describe('The agents that read green work before it lands.'),
      maxParallel: count(1).optional().describe('Runs at work at once.'),
      worktrees: z.preprocess(withoutAlways, section({ setupCommands: commands })).optional(),
    }).optional(),
    hooks: z.lazy(hooksSchema).optional(),
    mcpServers: z.lazy(() => z.record(z.string(), section(serverShape()).transform(toServer))).optional(),
  };
});

const homeShape = once(() => {
  const model = words()
    .regex(/^[^/]+\/./, 'must be written provider/model.')
    .optional();
  const limit = numeric(z.number().min(0)).optional().nullable();
  const rules = rulesSchema().optional();
  const texts = z.array(words()).optional();
  return {
    providers: z.lazy(providersSchema).optional(),
    routing: section({
      defaultProvider: words().optional(),
      tiers: section({ quick: model, standard: model, complex: model }).optional(),
    }).optional(),
    budget: section({ requestUsd: limit, dailyUsd: limit, monthlyUsd: limit, requestRuns: limit, requestTokens: limit })
      .optional()
      .describe('null lifts a limit.'),
    memory: section({
      capture: section({
        enabled: flag().optional(),
        minUserChars: count(0).optional(),
        maxPerConversation: count(0).optional(),
        maxInputChars: count(1).optional(),
      }).optional(),
      embedding: model,
    }).optional(),
    forges: z.lazy(forgesSchema).optional(),
    automations: z.lazy(automationsSchema).optional(),
    notify: z.lazy(notifySchema).optional(),
    workers: z
      .lazy(workersSchema)
      .optional()
      .describe('Runs commands and the gate on machines that run `cadre worker`.'),
    publicUrl: z.lazy(addressSchema).optional().describe('Where a phone reaches the web app. Notices link there.'),
    security: section({
      sandbox: choice(['auto', 'off']).optional(),
      allow: rules.describe('Approved in advance.'),
      deny: rules.describe('Refused outright.'),
      ask: rules.describe('Put to you, even where the sandbox would let them run.'),
      allowHosts: texts,
      allowWrite: texts,
      passEnv: z
        .array(words().regex(/^[^\s=$*]+$/, 'must be the name of one variable, such as NPM_TOKEN.'))
        .optional()
        .describe("Variables that look like credentials, and that agents' sandboxed commands get all the same."),
    }).optional(),
    claudeCode: section({
      userFiles: flag().optional().describe('Whether ~/.claude and the MCP servers of ~/.claude.json are used.'),
    }).optional(),
    teammateMode: choice(['auto', 'tmux', 'in-process']).optional(),
  };
});

export const homeConfigSchema = once(() => section({ ...homeShape(), ...projectShape() }));
export type ConfigFile = z.output<ReturnType<typeof homeConfigSchema>>;

export const projectConfigSchema = once(() =>
  section(projectShape(), (key) => {
    const problem = Object.hasOwn(homeShape(), key)
      ? "belongs in the config.yaml of Cadre's home."
      : explainUnknownKey(key, projectShape());
    return `${problem} A project may set only agent, hooks and mcpServers.`;
  }),
);
export type ProjectConfigFile = z.output<ReturnType<typeof projectConfigSchema>>;
