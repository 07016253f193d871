package io.shmsketch.store.internal.snapshot;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;

/**
 * The sketches that have been deleted under one name, each with the time of its deletion. A
 * checkpoint that was under way can publish its snapshot after the delete has returned, and that
 * snapshot must never be restored: it is void. One that began after the deletion is of a backup
 * that somebody put in place, and counts as usual.
 *
 * <p>The record is a file beside the snapshot. Each entry is a creation id and a time, big-endian,
 * and is appended in one write. Release 1 wrote one id alone, whose time is that of the file.
 */
final class Deletions {
  static final Deletions NONE = new Deletions(Map.of());

  private static final int ENTRY_BYTES = 2 * Long.BYTES;

  /** A longer record is started afresh, unless a late snapshot may be on its way. */
  private static final int MAX_BYTES = 256 * ENTRY_BYTES;

  private final Map<Long, Long> times;

  private Deletions(Map<Long, Long> times) {
    this.times = times;
  }

  static Deletions read(Path snapshot) throws IOException {
    Path record = recordOf(snapshot);
    Map<Long, Long> times = new HashMap<>();
    try (InputStream in = Files.newInputStream(record)) {
      ByteBuffer entries = ByteBuffer.wrap(in.readAllBytes());
      if (entries.remaining() % ENTRY_BYTES == Long.BYTES) {
        times.put(entries.getLong(), Files.getLastModifiedTime(record).toMillis());
      }
      while (entries.remaining() >= ENTRY_BYTES) {
        times.merge(entries.getLong(), entries.getLong(), Math::max);
      }
    } catch (NoSuchFileException nothingDeleted) {
      return NONE;
    }
    return new Deletions(times);
  }

  /** Records the deletion of a sketch, after it has been retired. */
  static void append(Path snapshot, long creationId, Permissions permissions) throws IOException {
    Path record = recordOf(snapshot);
    long time = read(snapshot).timeAfter(creationId);
    if (Files.exists(record)
        && Files.size(record) > MAX_BYTES
        && !Files.exists(snapshot)
        && !Draft.existsFor(snapshot)) {
      Files.deleteIfExists(record);
    }
    try {
      permissions.applyTo(Files.createFile(record));
    } catch (FileAlreadyExistsException usual) {
      // An earlier deletion made it.
    }
    try (FileChannel out = FileChannel.open(record, StandardOpenOption.APPEND, NOFOLLOW_LINKS)) {
      ByteBuffer entry = ByteBuffer.allocate(ENTRY_BYTES).putLong(creationId).putLong(time).flip();
      Uninterruptible.call(() -> out.write(entry));
      Descriptor.force(out);
    }
    Descriptor.forceDirectoryOf(record);
  }

  /** Returns whether a snapshot, or a file restored from it, is of a sketch that was deleted. */
  boolean voids(FileIdentity snapshot) {
    return snapshot.snapshotMillis() != 0
        && snapshot.snapshotMillis() <= times.getOrDefault(snapshot.creationId(), 0L);
  }

  /** Returns the time now, or just after a sketch's deletion if the clock has stepped back. */
  long timeAfter(long creationId) {
    return Math.max(System.currentTimeMillis(), times.getOrDefault(creationId, 0L) + 1);
  }

  private static Path recordOf(Path snapshot) {
    return FileNames.hidden(snapshot, ".deleted");
  }
}
