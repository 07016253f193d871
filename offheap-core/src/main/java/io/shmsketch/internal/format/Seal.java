package io.shmsketch.internal.format;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/**
 * Decides, without a lock, whether a body can be trusted. When a machine stops, some pages of a
 * file have reached the disk and others have not, so the body may be a mix of moments: it is torn.
 * Two status words tell. The seal is a checksum of the body, and the boot is a {@link BootStamp}
 * from when the sketch was last opened for writing.
 *
 * <ul>
 *   <li>With no boot, a seal must match if there is one. Copies are made so, and the first writer
 *       removes the seal. Structures that a crash cannot harm never record a boot.
 *   <li>Under the same boot, or with a writer at work now, all processes share the same pages, so
 *       the body is whole whatever the seal says.
 *   <li>Otherwise the body is whole if it matches the seal that a flush or close left.
 * </ul>
 */
public final class Seal {
  private static final long PRESENT = 1L << Integer.SIZE;

  private Seal() {}

  /** Returns whether a sketch is a checksummed copy that nobody has opened for writing. */
  public static boolean isUnwrittenCopy(HeaderBytes header) {
    return header.status(StatusWords.BOOT) == 0 && header.status(StatusWords.SEAL) != 0;
  }

  /** Seals memory that nobody is writing. */
  public static void apply(Memory memory) {
    StatusWords.set(memory, StatusWords.SEAL, compute(memory));
  }

  /** Withdraws the trust in this boot from bytes that were copied by unknown means. */
  public static void markCopied(Memory memory) {
    if (boot(memory) != 0) {
      StatusWords.set(memory, StatusWords.BOOT, BootStamp.FOREIGN);
    }
  }

  /** Checks the body of a copy against its seal. A body that has been written to passes. */
  public static void verifyCopy(Memory memory) throws SketchFormatException {
    long seal = seal(memory);
    if (boot(memory) == 0 && seal != 0 && !vouches(memory, seal, 0)) {
      throw new SketchFormatException("damaged body: its checksum does not match");
    }
  }

  /**
   * Throws unless the body may be served. Returns whether it may be a mix of moments.
   *
   * @throws TornSketchException only on evidence that the machine has restarted, since a store then
   *     puts a snapshot in the file's place
   */
  public static boolean admit(Memory memory, CrashEffect effect) throws SketchFormatException {
    long boot = boot(memory);
    if (boot == 0) {
      verifyCopy(memory);
      return false;
    }
    BootStamp.Verdict verdict = BootStamp.judge(boot);
    if (verdict == BootStamp.Verdict.THIS_BOOT
        || memory.backing().hasLiveWriter()
        || vouches(memory, seal(memory), boot)) {
      return false;
    }
    if (effect != CrashEffect.TORN) {
      return true;
    }
    if (verdict == BootStamp.Verdict.ANOTHER_BOOT
        || memory.backing().isUnchangedSince(BootStamp.startMillis())) {
      throw new TornSketchException();
    }
    throw new SketchFormatException(
        "it was not closed, and this process cannot tell whether the machine has restarted since,"
            + " which would leave it torn: it or the last writer does not see the kernel's boot id;"
            + " open and close it once where it was last written, or move it away and restore a"
            + " snapshot");
  }

  /** A writer that was admitted meanwhile changes one of the words before it changes the body. */
  private static boolean vouches(Memory memory, long seal, long boot) {
    return seal == compute(memory) || seal != seal(memory) || boot != boot(memory);
  }

  /** Records, if the memory is writable, that the seal no longer vouches for it. */
  public static void beginWriting(Memory memory, CrashEffect effect) {
    if (memory.isReadOnly()) {
      return;
    }
    long boot = boot(memory);
    boolean wasCopy = boot == 0 && seal(memory) != 0;
    if (effect == CrashEffect.NONE) {
      if (wasCopy) {
        StatusWords.set(memory, StatusWords.SEAL, 0);
      }
    } else if (boot == 0 || BootStamp.judge(boot) != BootStamp.Verdict.THIS_BOOT) {
      StatusWords.set(memory, StatusWords.BOOT, BootStamp.current());
    }
    if (wasCopy) { // Otherwise a crash could bring back a copy's header over a newer body.
      try {
        memory.backing().force(HeaderBytes.BYTES);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * Seals a live body if it holds still for two passes, since one pass could describe a mix of
   * moments. The store may land late, over a newer seal, so another pass checks it. If two passes
   * disagree, another writer is active and will stamp when it closes. The last writer to close
   * therefore leaves a true seal.
   */
  public static void stamp(Memory memory, CrashEffect effect) {
    if (effect == CrashEffect.NONE || memory.backing() == Backing.PRIVATE) {
      return;
    }
    while (true) {
      long found = compute(memory);
      if (found == seal(memory) || found != compute(memory)) {
        return;
      }
      StatusWords.set(memory, StatusWords.SEAL, found);
    }
  }

  private static long boot(Memory memory) {
    return StatusWords.get(memory, StatusWords.BOOT);
  }

  private static long seal(Memory memory) {
    return StatusWords.get(memory, StatusWords.SEAL);
  }

  /** Returns the seal of the body as it is now. */
  public static long compute(Memory root) {
    return compute(root, (piece, length) -> {});
  }

  /** As {@link #compute(Memory)}, and passes on each piece of the body that it reads. */
  public static <E extends Exception> long compute(Memory root, Memory.PieceConsumer<E> reader)
      throws E {
    CRC32C crc = new CRC32C();
    for (Extent extent : Growth.wholeSketch(root)) {
      long header = extent.offset() == 0 ? HeaderBytes.BYTES : 0;
      extent
          .memory()
          .forEachPiece(
              extent.base() + header,
              extent.base() + extent.bytes(),
              (piece, length) -> {
                crc.update(piece, 0, length);
                reader.accept(piece, length);
              });
    }
    return PRESENT | crc.getValue();
  }
}
