package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.keyspace.Handover.Kind;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import java.io.IOException;
import java.util.Arrays;

/**
 * Gives a key a new value in place of one that lies in another file or under another key, so that
 * after a kill the key has one of the two, and the other takes no space.
 *
 * <ol>
 *   <li>Record the {@link Handover} among the notes.
 *   <li>Make the new value, and then remove the old. A kill can leave both a string and a sketch, a
 *       string under two keys, or a rename's target deleted and its source not yet moved.
 *   <li>Remove the record.
 * </ol>
 *
 * <p>The event loop does nothing else meanwhile, so there is at most one record, and the next
 * server {@linkplain #recover settles} it before it admits a client. Without the record it could
 * not tell what a kill left from a sketch to which a JVM has given the name of a string.
 */
public final class Handovers {
  private final Keyspace keys;
  private final Index index;
  private final OpenSketches sketches;
  private final Notes notes;

  private interface Steps {
    void run() throws IOException;
  }

  Handovers(Keyspace keys, Index index, OpenSketches sketches, Notes notes) {
    this.keys = keys;
    this.index = index;
    this.sketches = sketches;
    this.notes = notes;
  }

  /**
   * Puts a string in place of a sketch. The sketch goes last, so that a failure changes nothing.
   */
  public void replaceByString(Bytes key, ExactMap.Updater write) throws IOException {
    keys.requireNotInMap(key);
    recorded(Handover.of(Kind.STRING_OVER_SKETCH, key), () -> writeString(key, write));
  }

  /** Gives a string another key, in place of whatever that key has. */
  public void renameString(Bytes from, Bytes to) throws IOException {
    int maxKeyBytes = keys.strings().spec().maxKeyBytes();
    if (to.length() > maxKeyBytes) {
      throw Refusal.tooLarge("a key", maxKeyBytes, "bytes");
    }
    keys.requireNotInMap(to);
    recorded(Handover.ofString(from, to), () -> moveString(from, to));
  }

  /** Gives a sketch that has been found another key, in place of whatever that key has. */
  public void renameSketch(Bytes from, Bytes to) throws IOException {
    Entry source = keys.fileEntry(from, "renaming");
    if (keys.isInMap(to)) {
      throw Refusal.unsupported("renaming to a key that lies in a map");
    }
    Handover rename =
        new Handover(
            Kind.RENAME, to, from, inodeOf(from), source.deadline, source.listed, source.shrunk);
    recorded(rename, () -> move(rename));
  }

  /** Turns a string that is a valid HyperLogLog of Redis into a sketch of a spec. */
  public void convertToHyperLogLog(Bytes key, SketchSpec<HyperLogLog> spec, long deadline)
      throws IOException {
    recorded(
        Handover.of(Kind.STRING_TO_HYPERLOGLOG, key),
        () -> absorbString(key, keys.create(key, HyperLogLog.class, spec, deadline)));
  }

  /**
   * Settles the handover that a killed server left, if any. A string that was to replace a sketch
   * is taken back if the sketch is still there, and the other kinds are finished if they have
   * begun. The record goes even if this fails, since clients may then change the key.
   */
  public void recover() throws IOException {
    byte[] record = notes.handover();
    if (record != null) {
      thenForget(() -> settle(Handover.fromBytes(record)));
    }
  }

  private void settle(Handover left) throws IOException {
    Bytes key = left.key();
    if (left.kind() == Kind.RENAME && left.inode().equals(inodeOf(key))) {
      afterMove(left);
    } else if (left.kind() == Kind.RENAME && left.inode().equals(inodeOf(left.source()))) {
      move(left);
    } else {
      // A file that was being deleted may still have its name, so only opening it tells.
      Sketch sketch = index.open(index.peek(key));
      if (left.kind() == Kind.STRING_TO_HYPERLOGLOG && sketch instanceof HyperLogLog counter) {
        absorbString(key, counter);
      } else if (left.kind() != Kind.STRING_TO_HYPERLOGLOG && sketch != null) {
        keys.removeString(key);
      } else if (left.kind() == Kind.RENAME_STRING && haveSameString(left.source(), key)) {
        moveString(left.source(), key);
      }
    }
  }

  private void writeString(Bytes key, ExactMap.Updater write) throws IOException {
    keys.strings().update(key.key(), write);
    try {
      keys.makeWayForString(key);
    } catch (IOException | RuntimeException e) {
      keys.removeString(key);
      throw e;
    }
  }

  /** If a JVM changes the string before it is removed, the new value is moved in turn. */
  private void moveString(Bytes from, Bytes to) throws IOException {
    Value source = new Value();
    while (keys.strings().get(from.key(), source)) {
      byte[] bytes = source.toByteArray();
      writeString(to, target -> Deadlines.apply(Deadlines.of(source), target.set(bytes)));
      if (keys.strings().remove(from.key(), bytes)) {
        return;
      }
    }
  }

  /**
   * If the strings of a rename differ, it had not begun, or it had ended, or a JVM has written one
   * of them since. Moving the string again could then undo that write.
   */
  private boolean haveSameString(Bytes from, Bytes to) throws IOException {
    byte[] source = keys.strings().get(from.key());
    return source != null && Arrays.equals(source, keys.strings().get(to.key()));
  }

  private void move(Handover rename) throws IOException {
    sketches
        .file(KeyNames.nameOf(rename.source()))
        .moveTo(sketches.file(KeyNames.nameOf(rename.key())));
    afterMove(rename);
  }

  private void afterMove(Handover rename) throws IOException {
    keys.removeString(rename.key());
    index.announce(rename.key(), rename.deadline(), rename.listed(), rename.shrunk());
    Entry source = index.peek(rename.source());
    if (source != null) {
      index.forget(source);
      index.refresh(source.name); // A JVM may have given the name to a new sketch.
    }
  }

  /** Merging the same value twice changes nothing, so this may be repeated. */
  private void absorbString(Bytes key, HyperLogLog counter) throws IOException {
    ExactMap strings = keys.stringsFor(key);
    byte[] value = strings == null ? null : strings.get(key.key());
    if (value != null) {
      counter.mergeRedisValue(value);
      keys.removeString(key);
    }
  }

  private void recorded(Handover handover, Steps steps) throws IOException {
    notes.saveHandover(handover.toBytes());
    thenForget(steps);
  }

  private void thenForget(Steps steps) throws IOException {
    try {
      steps.run();
    } finally {
      notes.removeHandover();
    }
  }

  private String inodeOf(Bytes key) throws IOException {
    return String.valueOf(sketches.inodeOf(KeyNames.nameOf(key)));
  }
}
