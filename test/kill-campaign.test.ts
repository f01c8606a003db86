import { testKillCampaign } from './support/kill-campaign.ts';

testKillCampaign();
