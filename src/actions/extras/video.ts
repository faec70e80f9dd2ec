import * as z from 'zod';
import { LONGEST_STILL_MS, VideoRecording } from '../../browser/extras/video.js';
import { webmOf } from '../../browser/extras/webm.js';
import { observe, stillOf } from '../../browser/person/observer.js';
import { TabwrightError } from '../../errors.js';
import { savedLines } from '../../files/data-directory.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { refuseInPersonsBrowser } from '../conditions/own-browser.js';
import { saveOutput, savePath } from './output.js';

const videoState = (): { recording?: VideoRecording | undefined } => ({});

export const video = defineAction({
  name: 'browser_video',
  description: 'Start a video of the current tab; stop saves it.',
  manual: { about: 'A WebM file, encoded by the browser. It shows all that the screen does.', stop: 'End and save it' },
  input: z.strictObject({ stop: z.boolean().optional(), savePath }),
  effect: 'save',
  ...NOT_REPLAYED,
  timing: 'open',
  async run({ session, signal, progress }, input): Promise<{ lines: string[]; path?: string }> {
    refuseInPersonsBrowser(session, 'record video');
    const state = session.state(videoState);
    if (!input.stop) {
      if (input.savePath) throw new TabwrightError('BAD_INPUT', 'savePath goes with stop.');
      if (state.recording) throw new TabwrightError('BAD_INPUT', 'A video is being recorded.', 'End it with stop.');
      state.recording = new VideoRecording(session);
      return { lines: ['Recording a video. End it with stop.'] };
    }
    const { recording } = state;
    if (!recording)
      throw new TabwrightError('BAD_INPUT', 'No video is being recorded.', 'Leave out stop to start one.');
    recording.stop();
    // The last change may have come while the pictures were paused.
    const still = session.active && (await observe(session, session.active, stillOf));
    if (still) recording.add(still);
    if (!recording.pictures.length) {
      state.recording = undefined;
      throw new TabwrightError('NO_TAB', 'No page was open, so there is no video.');
    }
    const clip = await recording.encode(signal, (done, total) => progress('Encoding', done, total));
    const file = await saveOutput(session, input.savePath, { label: 'video', extension: '.webm' }, webmOf(clip));
    state.recording = undefined;
    const size = `${(clip.durationMs / 1000).toFixed(1)} s at ${clip.width}x${clip.height}`;
    const cut = recording.isFull ? ['It ends early, at its size limit.'] : [];
    const summary = `Video of ${size}, with pauses cut to ${LONGEST_STILL_MS / 1000} s`;
    return { lines: [summary, ...cut, ...savedLines(file)], path: file.path };
  },
  render: ({ lines }) => lines.join('\n'),
});
