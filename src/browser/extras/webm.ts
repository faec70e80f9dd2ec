/** Writes VP8 frames as a WebM file. Its times are in milliseconds, the format's default. */
import type { EncodedFrame } from '../../protocol/video.js';

const IDS = {
  EBML: '1a45dfa3',
  DocType: '4282',
  DocTypeVersion: '4287',
  DocTypeReadVersion: '4285',
  Segment: '18538067',
  Info: '1549a966',
  TimestampScale: '2ad7b1',
  Duration: '4489',
  MuxingApp: '4d80',
  WritingApp: '5741',
  Tracks: '1654ae6b',
  TrackEntry: 'ae',
  TrackNumber: 'd7',
  TrackUID: '73c5',
  TrackType: '83',
  CodecID: '86',
  Video: 'e0',
  PixelWidth: 'b0',
  PixelHeight: 'ba',
  Cluster: '1f43b675',
  Timestamp: 'e7',
  SimpleBlock: 'a3',
  Cues: '1c53bb6b',
  CuePoint: 'bb',
  CueTime: 'b3',
  CueTrackPositions: 'b7',
  CueTrack: 'f7',
  CueClusterPosition: 'f1',
};
const [FIRST_TRACK, KEY_FRAME] = [0x81, 0x80];

export interface Clip {
  width: number;
  height: number;
  durationMs: number;
  /** The first is a key frame, and so is one in every 30 s. */
  frames: (EncodedFrame & { atMs: number })[];
}

/** Numbers and sizes have a fixed width, so that places in the file are known before it is written. */
function bytesOf(value: number, width = 4): Buffer {
  return Buffer.from(value.toString(16).padStart(width * 2, '0'), 'hex');
}

function element(name: keyof typeof IDS, ...parts: (Buffer | number | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => (typeof part === 'number' ? bytesOf(part) : Buffer.from(part))));
  return Buffer.concat([Buffer.from(`${IDS[name]}01`, 'hex'), bytesOf(content.length, 7), content]);
}

function clustersOf(frames: Clip['frames']): { atMs: number; bytes: Buffer }[] {
  const groups: { atMs: number; blocks: Buffer[] }[] = [];
  for (const { atMs, isKey, data } of frames) {
    if (isKey) groups.push({ atMs, blocks: [] });
    const group = groups.at(-1);
    const head = [bytesOf(FIRST_TRACK, 1), bytesOf(atMs - (group?.atMs ?? 0), 2), bytesOf(isKey ? KEY_FRAME : 0, 1)];
    group?.blocks.push(element('SimpleBlock', ...head, Buffer.from(data, 'base64')));
  }
  return groups.map(({ atMs, blocks }) => ({ atMs, bytes: element('Cluster', element('Timestamp', atMs), ...blocks) }));
}

export function webmOf({ width, height, durationMs, frames }: Clip): Buffer {
  const duration = Buffer.alloc(8);
  duration.writeDoubleBE(durationMs);
  const apps = [element('MuxingApp', 'Tabwright'), element('WritingApp', 'Tabwright')];
  const info = element('Info', element('TimestampScale', 1_000_000), element('Duration', duration), ...apps);
  const size = element('Video', element('PixelWidth', width), element('PixelHeight', height));
  const track = [element('TrackNumber', 1), element('TrackUID', 1), element('TrackType', 1)];
  const tracks = element('Tracks', element('TrackEntry', ...track, element('CodecID', 'V_VP8'), size));
  const clusters = clustersOf(frames);
  const cuesFrom = (start: number): Buffer => {
    let position = start;
    const points = clusters.map(({ atMs, bytes }) => {
      const place = element('CueTrackPositions', element('CueTrack', 1), element('CueClusterPosition', position));
      position += bytes.length;
      return element('CuePoint', element('CueTime', atMs), place);
    });
    return element('Cues', ...points);
  };
  const cues = cuesFrom(info.length + tracks.length + cuesFrom(0).length);
  return Buffer.concat([
    element('EBML', element('DocType', 'webm'), element('DocTypeVersion', 2), element('DocTypeReadVersion', 2)),
    element('Segment', info, tracks, cues, ...clusters.map(({ bytes }) => bytes)),
  ]);
}
