import type { Action } from '../../actions/action.js';
import * as capture from './capture.js';
import * as interaction from './interaction.js';
import * as navigation from './navigation.js';
import * as reading from './reading.js';
import * as traffic from './traffic.js';
import * as waiting from './waiting.js';

const GROUPS: Record<string, Action>[] = [navigation, reading, interaction, waiting, capture, traffic];

/** The actions of `POST /command`, each named `browserhand_<action>`. An action's data is the envelope's. */
export const relayActions: Action[] = GROUPS.flatMap((group) => Object.values(group));
