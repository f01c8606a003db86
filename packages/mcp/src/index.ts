export type { Connection, ServedTool, Server } from './server.ts';
export { McpServers } from './servers.ts';
export type { SignIn } from './sign-in/sign-in.ts';
