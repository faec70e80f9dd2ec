import type { Action } from './action.js';
import { batch } from './batch.js';
import { route } from './conditions/route.js';
import { state } from './conditions/state.js';
import { audit } from './debug/audit.js';
import { evaluate } from './debug/evaluate.js';
import { inspect } from './debug/inspect.js';
import { dialog } from './dialog.js';
import { emulate } from './emulate.js';
import { selectOption } from './fields/select.js';
import { pressKey, type } from './fields/typing.js';
import { upload } from './fields/upload.js';
import { consoleMessages, networkRequests } from './logs.js';
import { goBack, goForward, navigate, reload } from './navigating/navigation.js';
import { close, tabList, tabNew, tabSelect } from './navigating/tabs.js';
import { askPerson } from './person/ask.js';
import { drag } from './pointing/drag.js';
import { click, hover } from './pointing/pointer.js';
import { scroll } from './pointing/scroll.js';
import { read, snapshot } from './reading.js';
import { screenshot } from './screenshot.js';
import { wait } from './wait.js';

export const browserActions: Action[] = [
  navigate,
  snapshot,
  click,
  type,
  selectOption,
  pressKey,
  hover,
  drag,
  scroll,
  upload,
  dialog,
  wait,
  read,
  screenshot,
  evaluate,
  batch,
  goBack,
  goForward,
  reload,
  tabNew,
  tabList,
  tabSelect,
  close,
  consoleMessages,
  networkRequests,
  inspect,
  audit,
  emulate,
  route,
  state,
  askPerson,
];
