package io.shmsketch.store.internal.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shmsketch.internal.format.StatusWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * Names the process that is the single writer of a file, in the header's writer word.
 *
 * <p>A lock keeps a second writer out, but the program drops that lock if it opens and closes the
 * file by itself, as for a backup. A writer that was then displaced in the middle of an update
 * would finish it over its successor's work. So a process that gets the lock also checks that the
 * last writer has closed the file or died. It can tell for any process that it can see in {@code
 * /proc}.
 *
 * <p>A stamp is a process id above a checksum of the file's inode and the process's start. So it
 * says nothing in a copy of the file, or of a later process that has the same id.
 */
final class WriterStamp {
  /** The stamp of no process. */
  static final long NONE = 0;

  private static final int START_FIELD = 19;

  private WriterStamp() {}

  /** Returns this process's stamp for a file, or {@link #NONE} where there is no {@code /proc}. */
  static long of(Inode file) {
    return of("self", file);
  }

  /** Returns whether a writer word names another process, which is alive. */
  static boolean namesAnother(long word, Inode file) {
    return word != NONE
        && word != of(file)
        && word == of(Long.toString(word >>> Integer.SIZE), file);
  }

  private static long of(String process, Inode file) {
    try {
      // The id comes first, and then a name in brackets that may have any bytes.
      String stat = Files.readString(Path.of("/proc", process, "stat"), ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      if (fields[0].equals("Z") || fields[0].equals("X")) { // It has died.
        return NONE;
      }
      CRC32C start = new CRC32C();
      start.update((file.number() + " " + fields[START_FIELD]).getBytes(ISO_8859_1));
      long id = Long.parseLong(stat.substring(0, stat.indexOf(' ')));
      return (id << Integer.SIZE | start.getValue()) & StatusWords.VALUE_MASK;
    } catch (IOException goneOrHidden) {
      return NONE;
    }
  }
}
