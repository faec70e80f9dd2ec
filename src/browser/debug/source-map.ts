/** Loaded only once there is a map to read. */
import { FlattenMap, isIgnored, LEAST_UPPER_BOUND, originalPositionFor } from '@jridgewell/trace-mapping';

export type Mapper = (line: number, column: number) => { source: string; line: number; isIgnored: boolean } | undefined;

/** Lines and columns count from 1. Undefined for text that is no source map, such as an app's page for every path. */
export function readMap(text: string, url: string): Mapper | undefined {
  try {
    const map = new FlattenMap(text.replace(/^\)\]\}'.*\n/, ''), url);
    const mapper: Mapper = (line, column) => {
      const needle = { line: Math.max(line, 1), column: Math.max(column - 1, 0) };
      const before = originalPositionFor(map, needle);
      const found = before.source === null ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : before;
      if (found.source === null) return undefined;
      return { source: found.source, line: found.line, isIgnored: isIgnored(map, found.source) };
    };
    // The mappings are decoded at their first use, which is when bad ones fail.
    mapper(1, 1);
    return mapper;
  } catch {
    // The caller says that the place is as served.
    return undefined;
  }
}
