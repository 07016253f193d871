package io.shmsketch.jcstress;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The shared words of a weakened control, which start at zero. Each has a cache line to itself, as
 * the words of a real sketch mostly do. Accesses are volatile unless their name says otherwise.
 */
final class Words {
  private static final int WORDS_PER_LINE = 8;

  private final AtomicLongArray words;

  Words(int count) {
    words = new AtomicLongArray(count * WORDS_PER_LINE);
  }

  long get(int word) {
    return words.get(word * WORDS_PER_LINE);
  }

  long getUnordered(int word) {
    return words.getOpaque(word * WORDS_PER_LINE);
  }

  void put(int word, long value) {
    words.set(word * WORDS_PER_LINE, value);
  }

  void putUnordered(int word, long value) {
    words.setOpaque(word * WORDS_PER_LINE, value);
  }

  /** Changes a word from 0 to 1, and returns whether this call was the one to do it. */
  boolean fill(int word) {
    return words.compareAndSet(word * WORDS_PER_LINE, 0, 1);
  }

  /** Adds 1 to a word, and returns its new value. */
  long increment(int word) {
    return words.incrementAndGet(word * WORDS_PER_LINE);
  }
}
