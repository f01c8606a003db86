export { type Listening, serve } from './serve.ts';
