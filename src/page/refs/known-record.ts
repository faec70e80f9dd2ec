/** What was last said of an element's record. It holds while its row's own words do, whatever becomes of other rows. */
export interface KnownRecord {
  record: string;
  row: Element | undefined;
  /** The first words of the row; or, with no row, of each element around that more siblings could make one. */
  words: Map<Element, string>;
}
