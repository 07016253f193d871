package io.shmsketch.cli.input;

import io.shmsketch.cli.output.Streams;
import org.jspecify.annotations.Nullable;

/**
 * Tells the user about flaws in the input that did not stop the command. It must be shown the
 * records in their order, so that it can name the first flaw of each kind.
 */
public final class Flaws {
  private final boolean skipsBad;
  private final Streams streams;
  private volatile boolean sawStrayBytes;
  private @Nullable BadRecord firstSkipped;
  private long skipped;

  Flaws(boolean skipsBad, Streams streams) {
    this.skipsBad = skipsBad;
    this.streams = streams;
  }

  /** Returns whether the command goes on after this record. Any thread may ask. */
  public boolean maySkip(BadRecord bad) {
    return skipsBad && bad.skippable();
  }

  /** Counts some skipped records, given the first of them. */
  public void skipped(BadRecord first, long count) {
    firstSkipped = firstSkipped == null ? first : firstSkipped;
    skipped += count;
  }

  /**
   * Returns the first line that is not UTF-8, or 0 if there is none to report. Any thread may ask.
   */
  long findStrayBytes(Records records) {
    return sawStrayBytes ? 0 : records.firstLineNotUtf8();
  }

  void noteStrayBytes(String input, long line) {
    if (line > 0 && !sawStrayBytes) {
      sawStrayBytes = true;
      streams.say(
          "%s, line %s is not valid UTF-8. Bytes are kept as they are, so such a key differs from its UTF-8 spelling; --encoding converts the input"
              .formatted(input, line));
    }
  }

  void reportSkipped() {
    if (firstSkipped != null) {
      streams.say(
          (skipped == 1
                  ? "skipped 1 bad record: "
                  : "skipped " + skipped + " bad records; the first: ")
              + firstSkipped.describe());
    }
  }
}
