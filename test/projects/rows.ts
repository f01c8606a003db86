import { C } from './c.ts';
import { GO } from './go.ts';
import { JAVA } from './java.ts';
import { JAVASCRIPT } from './javascript.ts';
import { PYTHON } from './python.ts';
import type { Row } from './row.ts';
import { RUST } from './rust.ts';

export const ROWS: Row[] = [...JAVASCRIPT, ...PYTHON, ...RUST, ...GO, JAVA, C];
