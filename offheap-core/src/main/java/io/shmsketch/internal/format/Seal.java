package io.shmsketch.internal.format;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/**
 * Decides, without a lock, whether a body can be trusted. Two status words take part: the seal, a
 * checksum of the body, and the boot under which the sketch was last opened for writing.
 *
 * <ul>
 *   <li>No boot: a seal, if there is one, must match. Copies are made so, and the first writer
 *       removes the seal. Structures that a crash cannot harm never record a boot.
 *   <li>This boot: memory is coherent, so the body is whole whatever the seal says.
 *   <li>Another boot: the body is whole if it matches the seal stamped by a flush or close.
 * </ul>
 */
public final class Seal {
  private static final long PRESENT = 1L << Integer.SIZE;
  private static final int STAMP_ATTEMPTS = 2;

  private Seal() {}

  /** Returns whether a sketch has been opened for writing since the machine started. */
  public static boolean writtenUnderThisBoot(Memory memory) {
    return boot(memory) == BootId.CURRENT;
  }

  /** Seals memory that nobody is writing. */
  public static void apply(Memory memory) {
    StatusWords.set(memory, StatusWords.SEAL, compute(memory));
  }

  /** Withdraws the trust in this boot from bytes that were copied by unknown means. */
  public static void markCopied(Memory memory) {
    if (boot(memory) != 0) {
      StatusWords.set(memory, StatusWords.BOOT, BootId.FOREIGN);
    }
  }

  /** Throws unless the body may be served. Returns whether it may be a mix of moments. */
  public static boolean admit(Memory memory, CrashEffect effect) throws SketchFormatException {
    long boot = boot(memory);
    long seal = seal(memory);
    if (boot == 0 ? seal == 0 : boot == BootId.CURRENT) {
      return false;
    }
    // A writer that was admitted meanwhile changes one of the words before it changes the body.
    if (seal == compute(memory) || seal != seal(memory) || boot != boot(memory)) {
      return false;
    }
    if (boot == 0) {
      throw new SketchFormatException("damaged body: its checksum does not match");
    }
    if (effect == CrashEffect.TORN) {
      throw new TornSketchException();
    }
    return true;
  }

  /** Records, if the memory is writable, that the seal no longer vouches for it. */
  public static void beginWriting(Memory memory, CrashEffect effect) {
    if (memory.isReadOnly()) {
      return;
    }
    boolean wasCopy = boot(memory) == 0 && seal(memory) != 0;
    if (effect != CrashEffect.NONE && !writtenUnderThisBoot(memory)) {
      StatusWords.set(memory, StatusWords.BOOT, BootId.CURRENT);
    } else if (effect == CrashEffect.NONE && wasCopy) {
      StatusWords.set(memory, StatusWords.SEAL, 0);
    }
    if (wasCopy) { // or a crash could bring back a copy's header over a newer body
      try {
        memory.backing().force(Header.BYTES);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * Seals a live body if it holds still for two passes. One pass could describe a mix of moments,
   * or be written late over a newer seal. The last writer to close therefore leaves a true one.
   */
  public static void stamp(Memory memory, CrashEffect effect) {
    if (effect == CrashEffect.NONE || memory.backing() == Backing.PRIVATE) {
      return;
    }
    long stamped = seal(memory);
    for (int attempt = 0; ; attempt++) {
      long found = compute(memory);
      if (found == stamped) {
        return;
      }
      if (attempt == STAMP_ATTEMPTS) {
        StatusWords.compareAndSet(memory, StatusWords.SEAL, stamped, 0);
        return;
      }
      StatusWords.set(memory, StatusWords.SEAL, found);
      stamped = found;
    }
  }

  private static long boot(Memory memory) {
    return StatusWords.get(memory, StatusWords.BOOT);
  }

  private static long seal(Memory memory) {
    return StatusWords.get(memory, StatusWords.SEAL);
  }

  private static long compute(Memory memory) {
    CRC32C crc = new CRC32C();
    SketchCopies.forEachPiece(
        memory, Header.BYTES, (piece, length) -> crc.update(piece, 0, length));
    return PRESENT | crc.getValue();
  }
}
