import type { ModelCall } from '@cadre/testkit';
import { testKillCampaign } from '../support/kill-campaign.ts';
import { replyFrom } from '../support/script.ts';
import { createWorld } from '../support/world.ts';
import { claudeCode, through } from './clis.ts';

/** The colleague, one of the three writers and one of the two members. */
const ON_THE_CLI = ['lead', 'b', 'second'];

/** A CLI that starts anew is told the earlier replies in its prompt. */
const withRecap = (call: ModelCall) => ({ ...call, step: call.step + call.text.split('<your-turn>').length - 1 });

testKillCampaign(async ({ agents = {}, script = {}, config, ...options } = {}) => {
  const onCli = async (call: ModelCall) => through(claudeCode, await replyFrom(script, withRecap(call)));
  const modelOf = (id: string) => (ON_THE_CLI.includes(id) ? `cli/${claudeCode.model[0]}` : 'claude/large');
  const world = await createWorld({
    ...options,
    agents: Object.fromEntries(
      Object.entries({ ...agents, lead: {} }).map(([id, agent]) => [id, { ...agent, model: modelOf(id) }]),
    ),
    script: { ...script, ...Object.fromEntries(ON_THE_CLI.map((id) => [id, onCli])) },
    env: { DO_NOT_TRACK: '1' },
  });
  const cli = { ...claudeCode.provider, ...(await claudeCode.signIn(world.model.url, world.root)) };
  world.configure({ ...config, providers: { cli } });
  return world;
});
