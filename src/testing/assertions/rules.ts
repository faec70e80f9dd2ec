import type { ActionContext } from '../../actions/action.js';
import { expectedWithSecrets } from '../../actions/fields/secrets.js';
import { clearedUpTo } from '../../actions/logs.js';
import { look, matchesPattern } from '../../actions/page-conditions.js';
import { type Count, countMatches, inspect } from '../../browser/reading/inspect.js';
import type { TabCall } from '../../browser/tab-call.js';
import type { ElementFacts } from '../../protocol/page.js';
import { tidy } from '../../protocol/text.js';
import { consoleErrors } from '../page-faults.js';
import { type Assertion, type AssertionType, patternOf } from './input.js';
import { judgeRequests } from './requests.js';

export interface Finding {
  pass: boolean;
  actual: string | number;
  /** Why the page could not tell. */
  note?: string | undefined;
}

export interface Question extends Assertion {
  context: ActionContext;
  turn: TabCall;
  selector: string;
}

interface Rule {
  /** Completes "<subject> should". */
  claim: string;
  look(question: Question): Promise<Finding>;
}

type Comparison = (actual: string, wanted: string) => boolean;

const isSameText: Comparison = (actual, wanted) => actual === tidy(wanted);
const hasText: Comparison = (actual, wanted) => actual.includes(tidy(wanted));
const includes: Comparison = (actual, wanted) => actual.includes(wanted);
const fitsPattern: Comparison = (actual, wanted) => matchesPattern(patternOf(wanted), actual);

/** A stored step holds a secret's placeholder where the page holds its value. */
function compare({ context: { session }, expected = '' }: Question, actual: string, fits: Comparison): Finding {
  const pass =
    fits(actual, expectedWithSecrets(session, expected)) ||
    (expected.includes('{{secret:') && fits(session.redactor.text(actual), expected));
  return { pass, actual };
}

const ofFirst =
  (judge: (element: ElementFacts, question: Question) => Finding): Rule['look'] =>
  async (question) => {
    const [first] = (await inspect(question.turn, question.selector, 1)).elements;
    return first ? judge(first, question) : { pass: false, actual: '(no element matches)' };
  };

const ofText = (fits: Comparison): Rule['look'] =>
  ofFirst(({ shownText, text }, question) => ({
    ...compare(question, shownText, fits),
    note: !shownText && text.trim() ? 'its text is hidden' : undefined,
  }));

/** For a claim whose `expected` is the word for a state. */
const ofState = (stateOf: (element: ElementFacts) => string): Rule['look'] =>
  ofFirst((element, { expected }) => ({ pass: stateOf(element) === expected, actual: stateOf(element) }));

const ofAvailability = ofState(({ enabled, looksDisabled }) =>
  enabled ? (looksDisabled ? 'styled as disabled, with no attribute that says so' : 'enabled') : 'disabled',
);

function countIs({ count, gap }: Count, wanted: number): Finding {
  return { pass: count === wanted && !gap, actual: count, note: gap };
}

/** The browser's error page keeps the address that it could not load. */
function ofUrl(judge: (url: string, question: Question) => Finding): Rule['look'] {
  return async (question) => {
    const { url, frames } = question.turn.tab;
    const hasFailed = url.startsWith('http') && frames.main.origin === 'null';
    return hasFailed ? { pass: false, actual: url, note: 'it did not load' } : judge(url, question);
  };
}

/** Events that the page has already sent arrive before its answer. */
const catchUp = (turn: TabCall): Promise<unknown> => inspect(turn, 'css=:root', 0);

export const RULES: Record<AssertionType, Rule> = {
  exists: {
    claim: 'exist',
    async look({ turn, selector }) {
      const { met, count } = await look(turn, { exists: selector });
      return { pass: met, actual: count };
    },
  },
  notExists: { claim: 'not exist', look: async ({ turn, selector }) => countIs(await countMatches(turn, selector), 0) },
  countEquals: {
    claim: 'have a count of',
    look: async ({ turn, selector, expected }) => countIs(await countMatches(turn, selector), Number(expected)),
  },
  textContains: { claim: 'contain the text', look: ofText(hasText) },
  textEquals: { claim: 'have the text', look: ofText(isSameText) },
  textMatches: { claim: 'have text that matches', look: ofText(fitsPattern) },
  valueEquals: {
    claim: 'have the value',
    look: ofFirst((facts, question) => {
      const value = facts.drawnValue ?? facts.value;
      return value === undefined ? { pass: false, actual: '(not a field)' } : compare(question, value, Object.is);
    }),
  },
  hasAttribute: {
    claim: 'have the attribute',
    look: ofFirst(({ attributes }, question) => {
      const wanted = question.attribute?.toLowerCase();
      const [, value] = Object.entries(attributes).find(([name]) => name.toLowerCase() === wanted) ?? [];
      if (value === undefined) return { pass: false, actual: '(no such attribute)' };
      return question.expected === undefined ? { pass: true, actual: value } : compare(question, value, Object.is);
    }),
  },
  hasClass: {
    claim: 'have the class',
    look: ofFirst(({ className }, { expected = '' }) => ({
      pass: tidy(expected)
        .split(' ')
        .every((name) => className.split(/\s+/).includes(name)),
      actual: className,
    })),
  },
  isVisible: {
    claim: 'be',
    look: ofState(({ visible, painted }) => (painted ? 'visible' : visible ? 'transparent or clipped' : 'hidden')),
  },
  isHidden: {
    claim: 'be',
    async look({ turn, selector }) {
      const { met, count, gap } = await look(turn, { visible: selector }, true);
      return { pass: met, actual: count ? 'visible' : gap ? 'unknown' : 'hidden', note: gap };
    },
  },
  isEnabled: { claim: 'be', look: ofAvailability },
  isDisabled: { claim: 'be', look: ofAvailability },
  isChecked: { claim: 'be', look: ofState(({ toggle }) => toggle ?? '(not a checkbox, switch or radio button)') },
  urlContains: { claim: 'contain', look: ofUrl((url, question) => compare(question, url, includes)) },
  urlEquals: {
    claim: 'be',
    look: ofUrl((url, question) =>
      compare(question, url, (actual, wanted) => actual === wanted || actual === URL.parse(wanted)?.href),
    ),
  },
  consoleNoErrors: {
    claim: 'have',
    async look({ turn }) {
      await catchUp(turn);
      const errors = consoleErrors(turn.session, turn.session.state(clearedUpTo).console);
      return { pass: !errors.length, actual: errors.join('\n') || 'no errors' };
    },
  },
  requestSent: {
    claim: 'have been sent to',
    async look(question) {
      await catchUp(question.turn);
      return judgeRequests(question.context, question);
    },
  },
};
