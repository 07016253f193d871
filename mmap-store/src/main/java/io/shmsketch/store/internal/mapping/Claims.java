package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.format.StatusWords;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.SecureRandom;

/**
 * The values of a file's claim word. Whoever changes that word from {@link #LIVE} has made the file
 * refuse updates. A claim is a random token, whose low three bits say what its maker is doing. All
 * but a freeze retire the file, and then their maker alone may take the name from it.
 */
public final class Claims {
  public static final long LIVE = 0;

  /**
   * Marks a file that was removed by hand. It reads as a replacement that has no draft, so if the
   * file turns out to have another name, opening that one makes it live again.
   */
  public static final long REMOVED = 2;

  private static final long FREEZE = 0b000;
  private static final long REBUILD = 0b010;
  private static final long CONDITIONAL_REPLACEMENT = 0b100;
  private static final long LOCKED_DELETION = 0b101;
  private static final long REPLACEMENT = 0b110;
  private static final long DELETION = 0b111;
  private static final long KIND = 0b111;

  private Claims() {}

  public static long newReplacement() {
    return newToken(REPLACEMENT);
  }

  /** Returns a claim that holds only if nobody has opened the file for writing. */
  public static long newConditionalReplacement() {
    return newToken(CONDITIONAL_REPLACEMENT);
  }

  /** Returns the claim of a replacement by a copy of the same content, which handles follow. */
  public static long newRebuild() {
    return newToken(REBUILD);
  }

  /** Returns a claim that only pauses updates, and that anyone may withdraw. */
  public static long newFreeze() {
    return newToken(FREEZE);
  }

  public static long newDeletion() {
    return newToken(DELETION);
  }

  /** Returns the claim of a deleter that has no trash, and holds the file's lock instead. */
  public static long newLockedDeletion() {
    return newToken(LOCKED_DELETION);
  }

  /** The next bit is set, so that no token equals {@link #LIVE} or {@link #REMOVED}. */
  private static long newToken(long kind) {
    return (random() & StatusWords.VALUE_MASK & ~KIND) | (KIND + 1) | kind;
  }

  /** SecureRandom reads the same device, but takes a sixth of a short command to set up. */
  private static long random() {
    try (DataInputStream device = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      return device.readLong();
    } catch (IOException noDevice) {
      return new SecureRandom().nextLong();
    }
  }

  /** Returns whether a file is not retired, though it may be frozen. */
  public static boolean isInUse(long claim) {
    return (claim & KIND) == FREEZE;
  }

  public static boolean isFreeze(long claim) {
    return claim != LIVE && isInUse(claim);
  }

  public static boolean isDeletion(long claim) {
    return (claim & 1) != 0;
  }

  public static boolean isLockedDeletion(long claim) {
    return (claim & KIND) == LOCKED_DELETION;
  }

  public static boolean isReplacement(long claim) {
    return !isInUse(claim) && !isDeletion(claim);
  }

  public static boolean isRebuild(long claim) {
    return (claim & KIND) == REBUILD && claim != REMOVED;
  }

  public static boolean isConditional(long claim) {
    return (claim & KIND) == CONDITIONAL_REPLACEMENT;
  }
}
