import type { Cadre } from '@cadre/core';
import { automationHandlers } from './automations.ts';
import { conversationHandlers } from './conversations.ts';
import type { Handlers } from './handler.ts';
import { mcpHandlers } from './mcp.ts';
import { projectHandlers } from './projects.ts';
import { providerHandlers } from './providers.ts';
import { settingHandlers } from './settings.ts';
import { workHandlers } from './work.ts';

export function handlersFor(cadre: Cadre): Handlers {
  return {
    ...projectHandlers(cadre),
    ...conversationHandlers(cadre),
    ...workHandlers(cadre),
    ...automationHandlers(cadre),
    ...settingHandlers(cadre),
    ...providerHandlers(cadre),
    ...mcpHandlers(cadre),
  };
}
