package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.format.StatusWords;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.SecureRandom;

/**
 * The values of a file's claim word. Whoever changes that word from {@link #LIVE} has retired the
 * file, so that it refuses updates, and alone may take the name from it. A claim is a random token,
 * whose low two bits say what its maker is doing.
 */
public final class Claims {
  public static final long LIVE = 0;

  /**
   * Marks a file that was removed by hand. It reads as a replacement that has no draft, so if the
   * file turns out to have another name, opening that one makes it live again.
   */
  static final long REMOVED = 2;

  private static final long DELETION = 1;
  private static final long UNCONDITIONAL = 2;
  private static final long KIND = DELETION | UNCONDITIONAL;

  private Claims() {}

  public static long newReplacement() {
    return newConditionalReplacement() | UNCONDITIONAL;
  }

  /** Returns a claim that holds only if nobody has opened the file for writing. */
  public static long newConditionalReplacement() {
    return (random() & StatusWords.VALUE_MASK & ~KIND) | (KIND + 1);
  }

  /** SecureRandom reads the same device, but takes a sixth of a short command to set up. */
  private static long random() {
    try (DataInputStream device = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      return device.readLong();
    } catch (IOException noDevice) {
      return new SecureRandom().nextLong();
    }
  }

  public static long newDeletion() {
    return newReplacement() | DELETION;
  }

  public static boolean isDeletion(long claim) {
    return (claim & DELETION) != 0;
  }

  public static boolean isReplacement(long claim) {
    return claim != LIVE && !isDeletion(claim);
  }

  public static boolean isConditional(long claim) {
    return claim != LIVE && (claim & KIND) == 0;
  }
}
