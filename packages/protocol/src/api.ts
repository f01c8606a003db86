import type * as z from 'zod';
import { automationRoutes } from './routes/automations.ts';
import { boardRoutes } from './routes/board.ts';
import { branchRoutes } from './routes/branches.ts';
import { changeRoutes } from './routes/changes.ts';
import { conversationRoutes } from './routes/conversations.ts';
import { mcpRoutes } from './routes/mcp.ts';
import { projectRoutes } from './routes/projects.ts';
import { providerRoutes } from './routes/providers.ts';
import { settingRoutes } from './routes/settings.ts';

export type { ConversationOptions, ConversationSummary, Match, Overview } from './routes/conversations.ts';
export type { GateCheck, Project } from './routes/projects.ts';
export type { ProviderSummary } from './routes/providers.ts';
export type { Route } from './routes/route.ts';

/** Every JSON route under `/api/v1`. The server, its OpenAPI document and the web client all follow this table. */
export const routes = {
  ...projectRoutes,
  ...conversationRoutes,
  ...changeRoutes,
  ...branchRoutes,
  ...boardRoutes,
  ...automationRoutes,
  ...settingRoutes,
  ...providerRoutes,
  ...mcpRoutes,
};

export type Routes = typeof routes;
export type RouteName = keyof Routes;
export type ResponseOf<Name extends RouteName> = z.output<Routes[Name]['response']>;
