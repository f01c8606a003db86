import * as z from 'zod';
import {
  AutomationEdit,
  AutomationRun,
  AutomationRunSummary,
  AutomationSummary,
  AutomationTemplate,
  NewNoticeService,
  NoticeService,
} from '../automations.ts';
import { count, done, type Route } from './route.ts';

export const automationRoutes = {
  'GET /automations': {
    summary: 'The automations with their next and last run, and the templates for a new one',
    response: z.object({ automations: z.array(AutomationSummary), templates: z.array(AutomationTemplate) }),
  },
  'GET /automations/preview': {
    summary: 'A schedule in words with its next run, or what is wrong with it',
    query: z.object({ schedule: z.string().max(500), timezone: z.string().max(500).optional() }),
    response: z.union([z.object({ when: z.string(), nextRunAt: z.number() }), z.object({ problem: z.string() })]),
  },
  'POST /automations': {
    summary: 'Adds an automation to the config',
    body: AutomationEdit.extend({ name: z.string().trim().max(500) }),
    status: 201,
    response: done,
  },
  'PATCH /automations/:id': { summary: 'Edits, pauses or resumes an automation', body: AutomationEdit, response: done },
  'DELETE /automations/:id': {
    summary: 'Removes an automation. Its conversations, branches and pull requests stay',
    response: done,
  },
  'GET /automations/:id/runs': {
    summary: "An automation's runs, latest first",
    query: z.object({ limit: count(50, 500) }),
    response: z.object({ runs: z.array(AutomationRunSummary) }),
  },
  'POST /automations/:id/runs': {
    summary: 'Runs an automation now, even one that is paused',
    status: 202,
    response: AutomationRun,
  },
  'GET /notices': {
    summary: 'The services that notices go to, and the address that they link to',
    response: z.object({ services: z.array(NoticeService), publicUrl: z.string().nullable() }),
  },
  'PUT /notices/link': {
    summary: 'Sets where a phone reaches the web app',
    body: z.object({ publicUrl: z.string().trim().max(2000).nullable() }),
    response: done,
  },
  'POST /notices/services': {
    summary: 'Adds a service for notices',
    body: NewNoticeService,
    status: 201,
    response: NoticeService,
  },
  'DELETE /notices/services/:id': { summary: 'Removes a service for notices', response: done },
  'POST /notices/services/:id/test': {
    summary: 'Sends a service one notice',
    response: z.object({ ok: z.boolean(), message: z.string() }),
  },
} as const satisfies Record<string, Route>;
