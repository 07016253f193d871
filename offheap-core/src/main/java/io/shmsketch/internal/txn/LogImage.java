package io.shmsketch.internal.txn;

import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;

/**
 * A private copy of one redo log, with the shared words that its writes are to replace. A writer
 * must load a word, check that it is still entitled to write, and only then CAS the word. Loading
 * all the words first lets one check cover them all.
 */
final class LogImage extends Scratch {
  private static final ScratchPool<LogImage> POOL = new ScratchPool<>(LogImage::new);

  /** The log's content: the count, then an address and a value for each entry. */
  final int[] contents = new int[1 + 2 * EngineLayout.MAX_WRITES];

  /** For each content, the word of the log that it replaces. */
  final long[] logWords = new long[contents.length];

  /** For each entry, the data word that it replaces. */
  final long[] targets = new long[EngineLayout.MAX_WRITES];

  private LogImage() {}

  /** Borrows an empty image. */
  static LogImage borrow() {
    LogImage image = POOL.borrow();
    image.contents[0] = 0;
    return image;
  }

  void add(int address, int value, long target) {
    int entry = contents[0]++;
    contents[1 + 2 * entry] = address;
    contents[2 + 2 * entry] = value;
    targets[entry] = target;
  }

  int count() {
    return contents[0];
  }

  int address(int entry) {
    return contents[1 + 2 * entry];
  }

  int value(int entry) {
    return contents[2 + 2 * entry];
  }
}
