package io.shmsketch.store.internal.snapshot;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Writes a snapshot, and never over the only copy of an update. What it overwrites must be an
 * earlier snapshot of the same sketch, which nobody has opened for writing.
 */
public final class SnapshotWriter {
  private final Sketch source;
  private final FileIdentity identity;
  private final Path target;
  private final Deletions deletions;

  /** The time at which the attempt in progress began. */
  private long began;

  private boolean tied;

  private SnapshotWriter(Sketch source, Path target, Deletions deletions) {
    this.source = source;
    this.identity = SketchCopies.identityOf(source);
    this.target = target;
    this.deletions = deletions;
  }

  /** Writes a snapshot that a caller has asked for by its path. */
  public static void write(Sketch source, Path target, int mode) throws IOException {
    Path related =
        SketchCopies.memoryOf(source).backing() instanceof MappedFile file
            ? file.path()
            : Descriptor.directoryOf(target);
    Permissions permissions = Permissions.of(target).orElse(Permissions.fresh(mode, related));
    new SnapshotWriter(source, target, Deletions.NONE).write(permissions, any -> true);
  }

  /**
   * Writes a store's snapshot of a sketch, which may also overwrite that of a deleted one.
   *
   * @param stillWanted is asked just before the snapshot is published
   */
  static void write(
      Sketch source,
      Path target,
      Permissions permissions,
      Deletions deletions,
      Naming.Guard stillWanted)
      throws IOException {
    new SnapshotWriter(source, target, deletions).write(permissions, stillWanted);
  }

  private void write(Permissions permissions, Naming.Guard stillWanted) throws IOException {
    do {
      tied = false;
      NamedFile before = Naming.peek(target).orElse(null);
      if (before != null && stillWanted.allows(before)) {
        requireOverwritable(before);
      }
      began = deletions.timeAfter(identity.creationId());
      try (Draft draft = Draft.create(target, permissions, Claims::newConditionalReplacement)) {
        FileIdentity copy = new FileIdentity(identity.creationId(), draft.token(), began);
        draft.copy(source, copy, false);
        Naming.publish(
            draft,
            current ->
                stillWanted.allows(current) && (current == null || isOlder(current, before)));
      }
    } while (tied);
  }

  /** A snapshot that began later than this one, and finished first, holds more. */
  private boolean isOlder(NamedFile current, @Nullable NamedFile before) throws IOException {
    FileIdentity other = requireOverwritable(current);
    if (before != null && before.header().identity().equals(other)) {
      return true;
    }
    tied =
        other.snapshotMillis() == began
            || other.snapshotMillis() > Math.max(began, System.currentTimeMillis());
    return other.snapshotMillis() < began;
  }

  private FileIdentity requireOverwritable(NamedFile file) throws IOException {
    FileIdentity other = file.header().identity();
    boolean related = other.creationId() == identity.creationId() || deletions.voids(other);
    if (!related || other.snapshotMillis() == 0 || other.fileId() == identity.fileId()) {
      throw refusal("it is not an earlier snapshot of this sketch");
    }
    if (!Seal.isUnwrittenCopy(file.bytes())) {
      throw refusal("it has been opened for writing, so it may hold updates of its own");
    }
    return other;
  }

  private FileAlreadyExistsException refusal(String cause) {
    return new FileAlreadyExistsException(
        target.toString(), null, cause + "; move or delete it, or choose another name");
  }
}
