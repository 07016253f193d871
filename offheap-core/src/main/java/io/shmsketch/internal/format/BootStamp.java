package io.shmsketch.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Names one run of the machine in a status word, so that a later process can tell whether the
 * machine has restarted since.
 *
 * <p>The kernel's boot id is exact, but not every process sees it: LXC and systemd-nspawn mount a
 * made-up id over it, and {@code ProcSubset=pid} hides it. Such a process records the second at
 * which the machine started, which every process can work out, and a hash of the id that it does
 * see. A step of the clock moves that second, so a mismatch of such a stamp proves nothing.
 */
final class BootStamp {
  /** What a stamp says about the present run of the machine. */
  enum Verdict {
    THIS_BOOT,
    ANOTHER_BOOT,
    UNKNOWN
  }

  /** The stamp of bytes that were copied by unknown means. No boot has it. */
  static final long FOREIGN = 1;

  private static final long FROM_KERNEL = 2;
  private static final int SECONDS_SHIFT = 2;
  private static final int ID_SHIFT = SECONDS_SHIFT + Integer.SIZE;
  private static final int TOLERANCE_SECONDS = 2;
  private static final Path ID_FILE = Path.of("/proc/sys/kernel/random/boot_id");

  /** The hash of the id that this process sees, or 0 if it sees none. */
  private static final long SEEN_ID = readId();

  private static final boolean SEES_KERNELS_ID = SEEN_ID != 0 && isOnProc();

  private BootStamp() {}

  /** Returns the stamp for this run of the machine. */
  static long current() {
    return SEES_KERNELS_ID
        ? SEEN_ID
        : (SEEN_ID >>> ID_SHIFT) << ID_SHIFT
            | Integer.toUnsignedLong(startSecond()) << SECONDS_SHIFT;
  }

  static Verdict judge(long stamp) {
    if (stamp == FOREIGN) {
      return Verdict.ANOTHER_BOOT;
    }
    if ((stamp & FROM_KERNEL) != 0) {
      return stamp == SEEN_ID
          ? Verdict.THIS_BOOT
          : SEES_KERNELS_ID ? Verdict.ANOTHER_BOOT : Verdict.UNKNOWN;
    }
    boolean sameContainer = SEEN_ID != 0 && stamp >>> ID_SHIFT == SEEN_ID >>> ID_SHIFT;
    long drift = Math.abs((long) ((int) (stamp >>> SECONDS_SHIFT) - startSecond()));
    return sameContainer || drift <= TOLERANCE_SECONDS ? Verdict.THIS_BOOT : Verdict.UNKNOWN;
  }

  /** Returns when the machine started. The monotonic clock counts from then. */
  static long startMillis() {
    return System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  private static int startSecond() {
    return (int) TimeUnit.MILLISECONDS.toSeconds(startMillis());
  }

  private static long readId() {
    try {
      byte[] id = Files.readString(ID_FILE).strip().getBytes(US_ASCII);
      return (Hashing.xxh3_64().hashBytesToLong(id) & StatusWords.VALUE_MASK) | FROM_KERNEL;
    } catch (IOException hiddenOrNotLinux) {
      return 0;
    }
  }

  /** A file that is mounted over the id is on another device than the directory around it. */
  private static boolean isOnProc() {
    try {
      return Files.getAttribute(ID_FILE, "unix:dev")
          .equals(Files.getAttribute(ID_FILE.resolveSibling("."), "unix:dev"));
    } catch (IOException unreadable) {
      return false;
    }
  }
}
