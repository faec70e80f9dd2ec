/** What `/v1/saved` answers. Every image is a `data:` URL, as in a report. */
import type { CapsuleReport, ComparedImages, ScenarioView, StepView, SuiteReport } from './report.js';

export const SAVED_KINDS = ['reports', 'runs', 'diffs', 'recordings', 'capsules', 'replays', 'shakes'] as const;
export type SavedKind = (typeof SAVED_KINDS)[number];
/** No list holds `files`: it is the kind of any other file that `show` was given. */
export type ShownKind = SavedKind | 'files';

/**
 * How a comparison stands to the baseline as it is now. `open`: it was made with that one. `accepted`: its actual
 * picture has become that. `outdated`: the baseline has changed in another way, or nothing shows that it has not.
 */
export type Standing = 'open' | 'accepted' | 'outdated';

export interface SavedSummary {
  title: string;
  detail: string;
  /** Absent where nothing was judged. */
  status?: 'pass' | 'fail' | 'damaged' | undefined;
  /** Of a comparison. */
  standing?: Standing | undefined;
}

export interface SavedEntry extends SavedSummary {
  id: string;
  savedAt: string;
}

export interface SavedList {
  kind: SavedKind;
  total: number;
  /** Newest first. */
  entries: SavedEntry[];
}

export interface SavedOverview {
  lists: SavedList[];
}

export interface SavedRecording {
  kind: 'recordings';
  title: string;
  startedAt: string;
  startUrl?: string | undefined;
  steps: StepView[];
}

export interface SavedDiff extends SavedSummary {
  kind: 'diffs';
  images: ComparedImages;
  /** Whether the actual picture is the baseline now. */
  isBaseline: boolean;
  /** Why it cannot become the baseline. */
  obstacle?: string | undefined;
}

export interface SavedOtherFile {
  kind: 'files';
  title: string;
  path: string;
  bytes: number;
  picture?: string | undefined;
  text?: string | undefined;
  /** Whether `text` is only the file's start. */
  isCut?: boolean | undefined;
}

export type SavedContent =
  | SavedOtherFile
  | { kind: 'reports'; report: SuiteReport }
  | { kind: 'runs'; scenario: ScenarioView }
  | SavedDiff
  | SavedRecording
  | { kind: 'capsules' | 'replays'; report: CapsuleReport; replayCommand?: string };

export type SavedItem = SavedContent & {
  savedAt: string;
  /** Pictures that are gone, or that did not fit in the answer. */
  picturesLeftOut: number;
  /** The paths of pictures that are cut short or corrupt. They are left out too. */
  damagedFiles: string[];
};

export interface SavedExport {
  fileName: string;
  text: string;
  warnings: string[];
}
