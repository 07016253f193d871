package io.shmsketch.cli.command.summarize;

import java.util.List;

/**
 * The tables of all threads, read as one. Each key is left in the first table that has it, so no
 * table grows. A key's error is the sum of all the tables' floors, except that a table which has
 * the key knows its own part better.
 */
final class CombinedCounts {
  private final List<KeyCounts> tables;
  private int size;
  private long floor;

  /** Uses the tables up. */
  CombinedCounts(List<KeyCounts> tables) {
    this.tables = tables;
    for (int i = 0; i < tables.size(); i++) {
      KeyCounts table = tables.get(i);
      tables.subList(0, i).forEach(table::yieldTo);
      size += table.size();
      floor += table.floor();
    }
  }

  int size() {
    return size;
  }

  /** See {@link KeyCounts#floor}. */
  long floor() {
    return floor;
  }

  void forEach(KeyCounts.Visitor visitor) {
    for (KeyCounts table : tables) {
      table.forEach(floor - table.floor(), visitor);
    }
  }
}
