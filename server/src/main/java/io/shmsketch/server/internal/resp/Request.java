package io.shmsketch.server.internal.resp;

import java.util.Arrays;
import java.util.Objects;

/** The words of one command. Word 0 is the command's name. */
public final class Request {
  private static final int USUAL_WORDS = 16;
  private static final byte[] NOTHING = {};

  /** About what a word takes on the heap, besides its bytes. */
  private static final int WORD_OVERHEAD = 32;

  private Bytes[] words = {};
  private int size;

  public int size() {
    return size;
  }

  public Bytes word(int index) {
    return words[Objects.checkIndex(index, size)];
  }

  /** Returns a request that stays as it is when the client's next one is read. */
  public Request copy() {
    Request copy = new Request();
    copy.words = Arrays.stream(words, 0, size).map(Bytes::copy).toArray(Bytes[]::new);
    copy.size = size;
    return copy;
  }

  /** Returns about how much memory a {@link #copy} takes. */
  public long footprint() {
    return Arrays.stream(words, 0, size).mapToLong(word -> word.length + WORD_OVERHEAD).sum();
  }

  /** Returns about how much memory this holds, besides the input that it points into. */
  long overhead() {
    return (long) words.length * WORD_OVERHEAD;
  }

  /** Becomes a request of some input, whose words are at distances from {@code start}. */
  void point(byte[] input, int start, Cuts cuts, int place) {
    size = cuts.words(place);
    if (size > words.length) {
      words = new Bytes[Math.max(USUAL_WORDS, size)];
      Arrays.setAll(words, i -> Bytes.of(NOTHING));
    }
    for (int i = 0; i != size; i++) {
      words[i].wrap(input, start + cuts.distance(place, i), cuts.length(place, i));
    }
  }

  /** Lets go of the input, and of the words of an unusually long request. */
  public void release() {
    size = 0;
    if (words.length > USUAL_WORDS) {
      words = Arrays.copyOf(words, USUAL_WORDS);
    }
    for (Bytes word : words) {
      word.array = NOTHING;
      word.key = null;
    }
  }
}
