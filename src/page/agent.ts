/** The entry of the script that runs in each document's isolated world, out of the page's reach. */
import { AGENT_GLOBAL, type PageAnswer, type PageCall } from '../protocol/page.js';
import { shorten } from '../protocol/text.js';
import { TRACKER_EVENTS } from '../protocol/tracker.js';
import { PageAgent } from './page-agent.js';
import { Refusal } from './refusal.js';

const TITLE_CHARS = 2000;

/** A page can be nested deeper than the call stack goes, or hold more text than a string does. */
function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (!(error instanceof RangeError)) throw error;
  const reason = 'The page is nested too deeply, or is too large, to be read this way.';
  return new Refusal('LIMIT', reason, 'Take a snapshot, or give the selector of a smaller part.');
}

function install(): void {
  const agent = new PageAgent();
  const { dom, sight, told } = agent;
  agent.feedMutations();
  performance.addEventListener(TRACKER_EVENTS.node, (event) => {
    const node = (event as FocusEvent).relatedTarget;
    if (node instanceof ShadowRoot) dom.adoptRoot(node);
    else if (node instanceof Element) dom.listening.add(node);
  });

  const invoke = ({ method, args }: Pick<PageCall, 'method' | 'args'>): unknown => {
    const owner =
      [agent.person, agent.files, agent.forms, agent.debug].find((part) => !(method in agent) && method in part) ??
      agent;
    return Reflect.apply(Reflect.get(owner, method), owner, args);
  };
  const call = async (request: PageCall): Promise<PageAnswer> => {
    sight.refs.next = Math.max(sight.refs.next, request.nextRef);
    told.startTurn(request.turn);
    const facts = () => ({
      nextRef: sight.refs.next,
      prompts: agent.prompts.take(),
      title: shorten(document.title, TITLE_CHARS),
    });
    try {
      return { value: await invoke(request), ...facts() };
    } catch (error) {
      const { code, message, hint } = asRefusal(error);
      return { refusal: { code, reason: message, hint }, ...facts() };
    }
  };
  Object.defineProperty(globalThis, AGENT_GLOBAL, { value: { call, invoke, prompts: agent.prompts, dom } });
}

if (!Object.getOwnPropertyDescriptor(globalThis, AGENT_GLOBAL)) install();
