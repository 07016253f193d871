package io.shmsketch.internal.txn;

/**
 * A thread's private copy of one log, with the words that its writes are to replace. Loading all of
 * those first lets one check of the protocol cover them all.
 */
final class LogImage {
  private static final ThreadLocal<LogImage> LOCAL = ThreadLocal.withInitial(LogImage::new);

  /** The log's content: the count, then an address and a value for each entry. */
  final int[] contents = new int[1 + 2 * EngineLayout.MAX_WRITES];

  /** For each content, the word of the log that it replaces. */
  final long[] logWords = new long[contents.length];

  /** For each entry, the data word that it replaces. */
  final long[] targets = new long[EngineLayout.MAX_WRITES];

  private LogImage() {}

  /** Returns this thread's image, emptied. */
  static LogImage start() {
    LogImage image = LOCAL.get();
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
