package io.shmsketch.cli.command.summarize;

import java.util.Arrays;
import java.util.List;

/**
 * What {@code summarize} found for each group.
 *
 * @param rows the busiest first
 * @param leftOut the records of the groups that came too late for a row. Its keys are those groups.
 */
record Grouped(List<Row> rows, Summary leftOut) {
  @SuppressWarnings("ArrayRecordComponent") // these are only ordered and printed
  record Row(byte[] group, Summary summary) implements Comparable<Row> {
    @Override
    public int compareTo(Row other) {
      int busier = Long.compare(other.summary.records(), summary.records());
      return busier != 0 ? busier : Arrays.compareUnsigned(group, other.group);
    }
  }

  /** Returns the number of all records, with those that were left out. */
  long records() {
    long records = leftOut.records();
    for (Row row : rows) {
      records += row.summary.records();
    }
    return records;
  }
}
