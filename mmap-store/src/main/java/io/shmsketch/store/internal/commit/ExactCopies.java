package io.shmsketch.store.internal.commit;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.snapshot.SnapshotWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Copies a sketch's body byte for byte, into a commit and back.
 *
 * <p>An ordinary snapshot rebuilds many types key by key, because writers may be at work. The owner
 * of a store commits between records, when the bytes are at rest just as in a closed file. Copying
 * them is much faster. It also keeps what a rebuild would change, such as which of two equal keys
 * is evicted next, so a replay gives the same answers as the first run.
 */
final class ExactCopies {
  private ExactCopies() {}

  /**
   * Writes a snapshot of a sketch that should be at rest. If another thread updates it all the
   * same, its bytes would be a mix of moments, so it gets an ordinary snapshot instead.
   */
  static void save(Sketch source, Path target, long timeMillis, Permissions permissions)
      throws IOException {
    SketchCopies.settle(source);
    Memory memory = SketchCopies.memoryOf(source);
    if (!Uninterruptible.call(() -> copyIfAtRest(memory, target, timeMillis))) {
      Files.deleteIfExists(target);
      SnapshotWriter.write(source, target, permissions.mode());
    }
    permissions.applyTo(target);
  }

  /** Returns whether the body held still, which a second pass with the same checksum shows. */
  private static boolean copyIfAtRest(Memory source, Path target, long timeMillis)
      throws IOException {
    Header header = Header.parse(source);
    if (header.isOutdated()) { // It may not be all in one file.
      return false;
    }
    try (FileChannel out = FileChannel.open(target, CREATE_NEW, WRITE)) {
      out.position(Header.BYTES);
      long seal =
          Seal.compute(source, (piece, length) -> write(ByteBuffer.wrap(piece, 0, length), out));
      FileIdentity identity =
          new FileIdentity(header.identity().creationId(), Claims.newReplacement(), timeMillis);
      write(sealed(header, identity, seal), out.position(0));
      return out.size() == header.length() && seal == Seal.compute(source);
    }
  }

  /** Checks a file of a commit against its checksum. */
  static void verify(Path saved) throws IOException {
    open(saved).close();
  }

  /** Returns whether a live file is its saved copy over again, so that it can stay. */
  static boolean isSame(Path live, Path saved) {
    try (Opened<Sketch> current = Opened.open(live, MapMode.CONFINED_READ, Sketch.class, null)) {
      Memory memory = current.file().memory();
      HeaderBytes now = HeaderBytes.of(memory);
      HeaderBytes then = Naming.peek(saved).map(file -> file.bytes()).orElse(HeaderBytes.blank());
      long seal = then.status(StatusWords.SEAL);
      return current.sketch().isLive()
          // With another seal, the next boot would take the file for torn.
          && (now.status(StatusWords.BOOT) == 0 || now.status(StatusWords.SEAL) == seal)
          && Arrays.equals(withoutIdentity(now), withoutIdentity(then))
          && Seal.compute(memory) == seal;
    } catch (IOException missingOrDamaged) { // Restoring it will mend that, or say why it cannot.
      return false;
    }
  }

  /** Replaces a live file by its saved copy. The old file is retired, so followers move on. */
  static void restore(Path saved, Path live) throws IOException {
    try (Opened<Sketch> source = open(saved);
        Draft draft = Draft.create(live, Permissions.require(saved), Claims::newReplacement)) {
      Memory from = source.file().memory();
      Header header = Header.parse(from);
      FileIdentity was = header.identity();
      FileIdentity identity =
          new FileIdentity(was.creationId(), draft.token(), was.snapshotMillis());
      draft.reserve(header.length());
      Memory to = new MappedFile(draft.file(), header.length(), MapMode.CONFINED_WRITE).memory();
      try {
        long[] at = {Header.BYTES};
        from.forEachPiece(
            Header.BYTES,
            header.length(),
            (piece, length) -> {
              to.putBytes(at[0], piece, 0, length);
              at[0] += length;
            });
        long seal = StatusWords.get(from, StatusWords.SEAL);
        to.putBytes(0, sealed(header, identity, seal).array(), 0, Header.BYTES);
        Seal.beginWriting(to, header.spec().layout().crashEffect());
      } finally {
        to.close();
      }
      Naming.publish(draft, any -> true);
    }
  }

  /** Opening a file that nobody has written checks its body against its seal. */
  private static Opened<Sketch> open(Path saved) throws IOException {
    Opened<Sketch> opened = Opened.open(saved, MapMode.CONFINED_READ, Sketch.class, null);
    if (!Seal.isUnwrittenCopy(HeaderBytes.of(opened.file().memory()))) {
      opened.close();
      throw new SketchFormatException(saved + ": it has been changed since it was committed");
    }
    return opened;
  }

  private static ByteBuffer sealed(Header header, FileIdentity identity, long seal) {
    return new HeaderBytes(new Header(header.spec(), identity, header.length()).toBytes())
        .fields()
        .putLong(StatusWords.SEAL, StatusWords.encode(seal));
  }

  private static byte[] withoutIdentity(HeaderBytes bytes) throws SketchFormatException {
    return sealed(Header.parse(bytes), FileIdentity.NONE, 0).array();
  }

  private static void write(ByteBuffer bytes, FileChannel out) throws IOException {
    while (bytes.hasRemaining()) {
      out.write(bytes);
    }
  }
}
