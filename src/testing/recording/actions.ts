import { dirname, join } from 'node:path';
import * as z from 'zod';
import { type Action, type ActionContext, defineAction, NOT_REPLAYED } from '../../actions/action.js';
import { TabwrightError } from '../../errors.js';
import { readableStem } from '../../files/names.js';
import { writeAtomically } from '../../files.js';
import type { ScenarioRun } from '../../protocol/saved-work/scenario-result.js';
import { quote } from '../../protocol/text.js';
import { EXPORT_FORMATS, exportRecording } from './export.js';
import { MAX_ACTIONS, Recorder } from './recorder.js';
import { findRecording, listRecordings, type Recording, recordingPath } from './recording.js';
import { scenarioOf, scriptOf } from './script.js';

const TIMELINE_LINES = 60;
const current = (): { recorder?: Recorder | undefined } => ({});

function timeline({ id, name, startedAt, endedAt, actions }: Recording): string[] {
  const lines = actions.map(
    ({ index, tool, result, passed, duration, summary }) =>
      `${index + 1}. [${result === 'error' ? 'ERROR' : passed === false ? 'FAIL' : 'OK'}] ${tool} - ${duration}ms: ${summary.slice(0, 100)}`,
  );
  return [
    `ID: ${id}`,
    ...(name ? [`Name: ${name}`] : []),
    endedAt ? `Duration: ${Date.parse(endedAt) - Date.parse(startedAt)}ms` : 'Not ended',
    `Actions: ${actions.length}`,
    ...lines.slice(0, TIMELINE_LINES),
    ...(lines.length > TIMELINE_LINES ? [`(and ${lines.length - TIMELINE_LINES} more)`] : []),
  ];
}

const start = defineAction({
  name: 'session_start',
  description: 'Start recording actions and assertions, to replay or export as a test.',
  manual: { about: 'One runs at a time.', name: "The recording's" },
  input: z.strictObject({ name: z.string().max(200).optional() }),
  effect: 'act',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session }, { name }) {
    const state = session.state(current);
    if (state.recorder)
      throw new TabwrightError(
        'BAD_INPUT',
        `Session ${state.recorder.recording.id} is already active.`,
        'Call session_end first.',
      );
    state.recorder = new Recorder(session, name);
    await state.recorder.save();
    return { id: state.recorder.recording.id };
  },
  render: ({ id }) => `Session started.\nID: ${id}`,
});

const end = defineAction({
  name: 'session_end',
  description: 'Save the recording, and optionally export it as a test.',
  manual: { export: 'The kind of test to write' },
  input: z.strictObject({ export: z.enum([...EXPORT_FORMATS, 'both']).optional() }),
  effect: 'act',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session, actions }, input) {
    const state = session.state(current);
    const { recorder } = state;
    if (!recorder) throw new TabwrightError('BAD_INPUT', 'No session is being recorded.', 'Call session_start first.');
    const recording = await recorder.end();
    state.recorder = undefined;
    const path = recordingPath(session.config.dataDir, recording.id);
    const warnings = new Set(
      recorder.dropped ? [`A recording holds ${MAX_ACTIONS} actions; ${recorder.dropped} more were not kept.`] : [],
    );
    const exported: string[] = [];
    for (const format of EXPORT_FORMATS.filter((each) => input.export === each || input.export === 'both')) {
      const file = exportRecording(recording, format, actions);
      const target = join(dirname(path), `${readableStem(recording.name ?? 'recording')}.${file.extension}`);
      await writeAtomically(target, file.text);
      exported.push(target);
      for (const warning of file.warnings) warnings.add(warning);
    }
    return { recording, path, exported, warnings: [...warnings] };
  },
  render: ({ recording, path, exported, warnings }) =>
    [
      'Session ended.',
      `Saved: ${path}`,
      ...exported.map((file) => `Exported: ${file}`),
      ...warnings.map((each) => `Note: ${each}`),
      ...timeline(recording),
    ].join('\n'),
});

const list = defineAction({
  name: 'session_list',
  description: 'List recordings, newest first.',
  input: z.strictObject({}),
  effect: 'read',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session }) {
    const { recordings, unreadable } = await listRecordings(session.config.dataDir);
    return {
      sessions: recordings.map(({ id, name, startedAt, actions }) => ({
        id,
        name,
        startedAt,
        actions: actions.length,
      })),
      unreadable,
    };
  },
  render: ({ sessions, unreadable }) =>
    [
      `Sessions (${sessions.length})`,
      ...sessions.map(
        ({ id, name, startedAt, actions }) => `${id} ${name ? `${quote(name)} ` : ''}${startedAt} - ${actions} actions`,
      ),
      ...unreadable,
    ].join('\n'),
});

/** A recording numbers its tabs from the first; this session goes on counting from where it is. */
async function runAgain(context: ActionContext, recording: Recording): Promise<{ text: string; result: ScenarioRun }> {
  const { session } = context;
  const { name, baseUrl, steps } = scenarioOf(scriptOf(recording, context.actions));
  const [first, opened] = [session.active?.id, session.tabsOpened];
  const renumber = (id: string): string =>
    first && id === 't1' ? first : `t${opened + Number(id.slice(1)) - (first ? 1 : 0)}`;
  const own = steps.map((step) => (typeof step.tabId === 'string' ? { ...step, tabId: renumber(step.tabId) } : step));
  const reply = await context.run('test_scenario_run', { name, baseUrl, steps: own }, { onProgress: context.progress });
  for (const image of reply.images) context.attach(image);
  return { text: reply.text, result: reply.data as ScenarioRun };
}

const replay = defineAction({
  name: 'session_replay',
  description: "Show a recording's timeline, or with run do it again.",
  manual: { sessionId: "The recording's id, or the start of it", run: 'Do the steps again' },
  input: z.strictObject({ sessionId: z.string().min(1), run: z.boolean().optional() }),
  effect: 'act',
  verdict: { of: ({ ran }) => ({ pass: ran?.result.status !== 'fail' }) },
  selectors: [],
  replay: { as: 'steps' },
  timing: 'open',
  quiet: true,
  async run(context, { sessionId, run }) {
    const recording = await findRecording(context.session.config.dataDir, sessionId);
    return { recording, ran: run ? await runAgain(context, recording) : undefined };
  },
  render: ({ recording, ran }) => ran?.text ?? ['Session Replay', ...timeline(recording)].join('\n'),
});

export const recordingActions: Action[] = [start, end, list, replay];
