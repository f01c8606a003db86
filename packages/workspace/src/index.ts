export * from './commands/index.ts';
export * from './files/index.ts';
export * from './git/index.ts';
export * from './web/index.ts';
