import type { Action } from '../action.js';
import { cookies } from './cookies.js';
import { heap } from './heap.js';
import { pageTools } from './page-tools.js';
import { pdf } from './pdf.js';
import { query } from './query.js';
import { trace } from './trace.js';
import { video } from './video.js';

export const extraActions: Action[] = [cookies, pdf, query, video, trace, heap, pageTools];
