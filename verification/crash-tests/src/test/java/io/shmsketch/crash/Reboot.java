package io.shmsketch.crash;

import io.shmsketch.internal.format.StatusWords;
import java.nio.ByteBuffer;

/** Stands in for a restart of the machine. */
public final class Reboot {
  private Reboot() {}

  /** Returns a file's bytes as if they had been written under another boot. */
  public static byte[] before(byte[] file) {
    byte[] bytes = file.clone();
    if (ByteBuffer.wrap(bytes).getLong(StatusWords.BOOT) != 0) {
      bytes[StatusWords.BOOT + 1] ^= 1;
      bytes[StatusWords.BOOT + 7] ^= 1; // This is the word's check byte.
    }
    return bytes;
  }
}
