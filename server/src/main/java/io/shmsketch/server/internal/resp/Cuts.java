package io.shmsketch.server.internal.resp;

import java.util.Arrays;

/**
 * Where the words of a few requests are in their input. A request is a row of numbers: how many
 * words it has, and then the distance and the length of each. Its <em>place</em> is where that row
 * starts.
 */
final class Cuts {
  private static final int FIRST_NUMBERS = 16;

  private int[] numbers = new int[FIRST_NUMBERS];

  /** The place of the request that words are being added to. */
  private int open;

  private int end = 1;

  void clear() {
    open = 0;
    end = 1;
  }

  /** Lets go of the room that a long request took. */
  void release() {
    numbers = new int[FIRST_NUMBERS];
  }

  long footprint() {
    return (long) numbers.length * Integer.BYTES;
  }

  void addWord(int distance, int length) {
    if (end + 2 > numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * numbers.length);
    }
    numbers[end] = distance;
    numbers[end + 1] = length;
    end += 2;
  }

  /** Makes a request of the words that were added since the last, if there are any. */
  void endRequest() {
    if (end > open + 1) {
      numbers[open] = (end - open) >> 1;
      open = end++;
    }
  }

  /** Forgets the words that were added since the last request. */
  void dropWords() {
    end = open + 1;
  }

  boolean isEmpty() {
    return open == 0;
  }

  /** Returns the place of the next request, or -1 after the last. */
  int after(int place) {
    int next = place + 1 + 2 * words(place);
    return next == open ? -1 : next;
  }

  int words(int place) {
    return numbers[place];
  }

  int distance(int place, int word) {
    return numbers[place + 1 + 2 * word];
  }

  int length(int place, int word) {
    return numbers[place + 2 + 2 * word];
  }
}
