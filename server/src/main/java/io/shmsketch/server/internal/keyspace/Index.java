package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * An entry for each sketch file of the store, so that a command on a string can rule out a sketch
 * of the same key without a system call. It follows the directory a moment behind.
 *
 * <p>A note is written before its file is created, and removed after the file is deleted. So a kill
 * can leave a note without a file, which the next start drops, but no file loses its deadline.
 */
final class Index {
  private static final int LENGTHS = 64;

  private final OpenSketches sketches;
  private final Notes notes;
  private final Census census;
  private final Map<Bytes, Entry> byKey = new HashMap<>();
  private final Map<String, Entry> byName = new HashMap<>();
  private final NavigableMap<Long, Entry> byNumber = new TreeMap<>();
  private final NavigableSet<Entry> byDeadline =
      new TreeSet<>(
          Comparator.<Entry>comparingLong(entry -> entry.deadline)
              .thenComparingLong(entry -> entry.number));
  private long nextNumber;

  /** How many keys have each length, modulo the array's. This rules out most strings unhashed. */
  private final int[] keysOfLength = new int[LENGTHS];

  /** A command often looks its key up twice, and a pipeline often has one key. */
  private @Nullable Entry last;

  Index(OpenSketches sketches, Notes notes, Census census) {
    this.census = census;
    this.sketches = sketches;
    this.notes = notes;
  }

  /** Takes in the notes, and the names that the directory has at the start. */
  void load(Set<String> names) throws IOException {
    for (Map.Entry<String, byte[]> note : notes.all().entrySet()) {
      String name = note.getKey();
      Optional<Bytes> key = Notes.keyOf(name, note.getValue());
      if (key.isPresent() && names.contains(name)) {
        Entry entry = add(key.get(), name);
        Notes.read(note.getValue(), entry);
        schedule(entry, entry.deadline);
      } else {
        notes.remove(name);
      }
    }
    names.forEach(this::addIfNew);
  }

  boolean isEmpty() {
    return byKey.isEmpty();
  }

  /** Returns false if no entry has a key of a length. */
  boolean mayHaveLength(int length) {
    return keysOfLength[length & (LENGTHS - 1)] != 0;
  }

  /** Returns a key's entry, even if its time is over. */
  @Nullable Entry peek(Bytes key) {
    if (!mayHaveLength(key.length())) {
      return null;
    }
    return last != null && last.key.equals(key) ? last : byKey.get(key);
  }

  /** Returns a key's entry, if it has one. One whose time is over is deleted here. */
  @Nullable Entry get(Bytes key) throws IOException {
    Entry entry = peek(key);
    if (entry == null) {
      return null;
    }
    if (entry.isOver()) {
      delete(entry);
      return null;
    }
    last = entry;
    return entry;
  }

  /** As {@link #get}, and also finds a file that was created only a moment ago. */
  @Nullable Entry discover(Bytes key) throws IOException {
    Entry entry = get(key);
    if (entry != null || census.isComplete(names(), sketches.turn)) {
      return entry;
    }
    String name = KeyNames.nameOf(key);
    return sketches.exists(name) ? add(key.copy(), name) : null;
  }

  /** Returns the sketch of an entry, or forgets the entry if its file has gone. */
  @Nullable Sketch open(@Nullable Entry entry) throws IOException {
    if (entry == null) {
      return null;
    }
    Sketch sketch = sketches.get(entry);
    if (sketch == null && !entry.announced) {
      forget(entry);
    }
    return sketch;
  }

  /** Makes the entry and the note of a file that is about to be created. */
  Entry announce(Bytes key, long deadline, int listed, boolean shrunk) throws IOException {
    Entry entry = add(key.copy(), KeyNames.nameOf(key));
    note(entry, deadline, listed, shrunk);
    return entry;
  }

  /** Changes an entry, and its note. */
  void note(Entry entry, long deadline, int listed, boolean shrunk) throws IOException {
    notes.save(entry, deadline, listed, shrunk);
    entry.listed = listed;
    entry.shrunk = shrunk;
    schedule(entry, deadline);
  }

  /** Deletes an entry's file, unless the entry has been forgotten. */
  void delete(Entry entry) throws IOException {
    if (byNumber.containsKey(entry.number)) {
      entry.doomed = false; // A file that cannot be deleted goes on being served.
      sketches.file(entry.name).delete();
      forget(entry);
    }
  }

  void forget(Entry entry) throws IOException {
    if (byNumber.remove(entry.number) != null) {
      byKey.remove(entry.key);
      keysOfLength[entry.key.length() & (LENGTHS - 1)]--;
      byName.remove(entry.name);
      byDeadline.remove(entry);
      last = null;
      census.doubt();
      sketches.release(entry);
      notes.remove(entry.name);
    }
  }

  /** Looks again at a name that has changed in the directory. */
  void refresh(String name) throws IOException {
    Entry entry = byName.get(name);
    if (sketches.exists(name)) {
      addIfNew(name);
      if (entry != null) {
        entry.announced = false;
        sketches.releaseIfMoved(entry);
      }
    } else if (entry != null) {
      forget(entry);
    }
  }

  Set<String> names() {
    return byName.keySet();
  }

  List<Entry> all() {
    return List.copyOf(byNumber.values());
  }

  @Nullable Entry firstFrom(long number) {
    Map.Entry<Long, Entry> first = byNumber.ceilingEntry(number);
    return first == null ? null : first.getValue();
  }

  /**
   * Takes the entry that expired first off the schedule. If deleting it fails, the next command on
   * its key tries again and reports the cause.
   */
  @Nullable Entry pollExpired(@Nullable Bytes except) {
    Entry first = byDeadline.isEmpty() ? null : byDeadline.first();
    return first != null && first.isOver() && !first.key.equals(except)
        ? byDeadline.pollFirst()
        : null;
  }

  private void schedule(Entry entry, long deadline) {
    byDeadline.remove(entry);
    entry.deadline = deadline;
    if (deadline != Keyspace.NEVER) {
      byDeadline.add(entry);
    }
  }

  private void addIfNew(String name) {
    if (!byName.containsKey(name)) {
      KeyNames.keyOf(name).ifPresent(key -> add(key, name));
    }
  }

  private Entry add(Bytes key, String name) {
    Entry entry = byName.get(name);
    if (entry == null) {
      entry = new Entry(key, name, nextNumber++);
      byKey.put(key, entry);
      keysOfLength[key.length() & (LENGTHS - 1)]++;
      byName.put(name, entry);
      byNumber.put(entry.number, entry);
    }
    return entry;
  }
}
