import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { ServedTool } from './server.ts';

const MOST_PAGES = 100;

const Page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

const Listed = z.object({
  name: z.string().min(1),
  description: z.string().optional().catch(undefined),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
});

function toolsIn(entry: unknown): ServedTool[] {
  const listed = Listed.safeParse(entry).data;
  if (!listed) return [];
  const { name, description = name, inputSchema, annotations } = listed;
  return [{ name, description, inputSchema, isReadOnly: annotations.readOnlyHint }];
}

/**
 * The SDK's `listTools` refuses a whole server for one careless input schema, which can be mended for the provider,
 * and then refuses calls of a tool for its output schema, which no model is shown.
 */
export async function listTools(client: Client, timeout: number): Promise<ServedTool[]> {
  const tools = new Map<string, ServedTool>();
  let cursor: string | null | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages += 1) {
    const page = await client.request({ method: 'tools/list', params: cursor ? { cursor } : {} }, Page, { timeout });
    for (const tool of page.tools.flatMap(toolsIn)) tools.set(tool.name, tool);
    if (!page.nextCursor || page.nextCursor === cursor) break;
    cursor = page.nextCursor;
  }
  return [...tools.values()];
}
