package io.shmsketch.server.internal.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what Redis knows of a key and a sketch's file does not, in a table by the sketch's name. A
 * sketch of which there is nothing to say has no note.
 */
final class Notes {
  /** A note starts with the deadline, the number listed and whether it has shrunk. */
  private static final int FIXED_BYTES = Long.BYTES + Integer.BYTES + 1;

  private static final SketchSpec<ExactMap> SPEC = ExactMap.spec(64).textKeys();

  /** No client's sketch has this name, so it is free for the record of a {@link Handover}. */
  private static final String HANDOVER = KeyNames.NOTES;

  private final OpenSketches sketches;
  private final Entry table = Entry.ofTable(KeyNames.NOTES);

  Notes(OpenSketches sketches) {
    this.sketches = sketches;
  }

  /** Returns every note, by the name of its sketch. */
  Map<String, byte[]> all() throws IOException {
    Map<String, byte[]> all = new HashMap<>();
    ExactMap notes = sketches.table(table, ExactMap.class);
    if (notes != null) {
      notes.forEach((name, note) -> all.put(name.asString(), note));
    }
    all.remove(HANDOVER);
    return all;
  }

  /** Returns the key of a sketch. A digest does not tell its key, so then the note ends with it. */
  static Optional<Bytes> keyOf(String name, byte[] note) {
    if (note.length < FIXED_BYTES) {
      return Optional.empty();
    }
    return KeyNames.isDigest(name)
        ? Optional.of(Bytes.of(Arrays.copyOfRange(note, FIXED_BYTES, note.length)))
        : KeyNames.keyOf(name);
  }

  static void read(byte[] note, Entry into) {
    ByteBuffer fields = ByteBuffer.wrap(note);
    into.deadline = fields.getLong();
    into.listed = fields.getInt();
    into.shrunk = fields.get() != 0;
  }

  void save(Entry entry, long deadline, int listed, boolean shrunk) throws IOException {
    byte[] key = KeyNames.isDigest(entry.name) ? entry.key.toArray() : null;
    if (key == null && deadline == Keyspace.NEVER && listed == 0 && !shrunk) {
      remove(entry.name);
      return;
    }
    ByteBuffer note = ByteBuffer.allocate(FIXED_BYTES + (key == null ? 0 : key.length));
    note.putLong(deadline).putInt(listed).put((byte) (shrunk ? 1 : 0));
    if (key != null) {
      note.put(key);
    }
    sketches.tableOrCreate(table, ExactMap.class, SPEC).put(entry.name, note.array());
  }

  byte @Nullable [] handover() throws IOException {
    ExactMap notes = sketches.table(table, ExactMap.class);
    return notes == null ? null : notes.get(HANDOVER);
  }

  void saveHandover(byte[] record) throws IOException {
    sketches.tableOrCreate(table, ExactMap.class, SPEC).put(HANDOVER, record);
  }

  void removeHandover() throws IOException {
    remove(HANDOVER);
  }

  void remove(String name) throws IOException {
    ExactMap notes = sketches.table(table, ExactMap.class);
    if (notes != null) {
      notes.remove(name.getBytes(UTF_8));
    }
  }
}
