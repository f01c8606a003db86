import type { Effort } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { type ModelChoice, referenceTo } from '../binding/model.ts';
import { Workspace } from '../changes/workspace.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import type { Background } from '../requests/background.ts';
import type { Inheritance } from '../requests/conversations.ts';
import { noteWait } from '../requests/waiting.ts';
import { Hooks } from '../tools/hooks/hooks.ts';
import type { Kit } from '../tools/tool.ts';
import { backgroundAt, type Host } from './services.ts';

/** The model that a conversation runs on, and the effort that it asks of it. */
export interface Binding {
  choice: ModelChoice | undefined;
  requested: Effort | null;
}

export function inheritanceOf({ choice, requested }: Binding): Inheritance {
  return { storedModel: choice ? referenceTo(choice.model) : null, inheritedEffort: requested };
}

export function backgroundFor({ services }: Host, actor: Actor): Background {
  return backgroundAt(services, actor.conversation, addressOf(actor), actor.signal, (wait) => noteWait(actor, wait));
}

export function kitFor(host: Host, actor: Actor, settings: Settings, binding: Binding, notes: Set<string>): Kit {
  const { services, targets } = host;
  const { conversation } = actor;
  for (const folder of new Set([conversation.checkout, conversation.project]))
    services.shell.secrets.watchFolder(folder);
  const own = {
    actor,
    settings,
    machine: services,
    workspace: new Workspace(actor, targets, settings),
    lifetime: host.lifetimeOf(actor.requestId),
  };
  return {
    ...own,
    hooks: new Hooks({ ...own, notes }),
    memory: services.memory,
    settingsFiles: services.settingsFiles,
    models: services.modelsAt(conversation),
    background: backgroundFor(host, actor),
    inheritance: inheritanceOf(binding),
    wake: (conversationId) => host.wake(conversationId),
  };
}
