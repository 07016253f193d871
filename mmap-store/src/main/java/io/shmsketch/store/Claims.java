package io.shmsketch.store;

import io.shmsketch.internal.format.StatusWords;
import java.security.SecureRandom;

/**
 * The values of a file's claim word. Whoever changes it from {@link #LIVE} has retired the file,
 * and alone may take the name from it. A claim is a random token, whose lowest bit marks a
 * deletion.
 */
final class Claims {
  static final long LIVE = 0;

  private static final SecureRandom RANDOM = new SecureRandom();

  private Claims() {}

  static long newReplacement() {
    return (RANDOM.nextLong() & StatusWords.VALUE_MASK & ~1) | 2;
  }

  static long newDeletion() {
    return newReplacement() | 1;
  }

  static boolean isDeletion(long claim) {
    return (claim & 1) != 0;
  }

  static boolean isReplacement(long claim) {
    return claim != LIVE && !isDeletion(claim);
  }
}
