package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.store.FileAccess;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A store, seen as Redis's one space of keys. Only the server's event loop uses it. A key stands
 * for the first of these that there is:
 *
 * <ol>
 *   <li>the sketch whose file has the key's {@linkplain KeyNames name};
 *   <li>a sketch in a {@link SketchMap}, if the key is the map's, a colon, and a key of the map;
 *   <li>a string, which is a value in one {@link ExactMap}.
 * </ol>
 *
 * <p>Redis deletes a set, a hash or a sorted set with its last member. Deleting the file would
 * break the handles of JVMs that share it, and lose what they were adding. So the file stays, and
 * the key counts as absent while it is <em>emptied</em>: a client has removed from it, and it has
 * no member. One that a JVM has created and has yet to fill exists.
 */
public final class Keyspace {
  /** The deadline of a key that does not expire. Others are in milliseconds since 1970. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final SketchSpec<ExactMap> STRINGS =
      ExactMap.spec(1024, Limits.KEY_BYTES).textKeys();
  private static final SketchSpec<RateLimiter> THROTTLE = RateLimiter.spec(1024).textKeys();

  private final OpenSketches sketches;
  private final Index index;
  private final Upkeep upkeep;
  private final Handovers handovers;
  private final Entry strings = Entry.ofTable(KeyNames.STRINGS);
  private final Entry throttle = Entry.ofTable(KeyNames.THROTTLE);
  private final Bytes prefix = Bytes.of("");

  /** A map, and the part of a key that is a key of that map. */
  private record Inner(SketchMap<?> map, Bytes key) {
    boolean isPossible() {
      return key.length() <= map.spec().maxKeyBytes();
    }

    boolean isOf(Class<?> type) {
      return type.isAssignableFrom(map.innerSpec().type().handleClass());
    }
  }

  /**
   * Makes the view, which is empty until {@link Upkeep#load}.
   *
   * @param closer the one thread, besides the event loop, on which commands use sketches
   */
  public Keyspace(
      SketchStore store,
      DirectoryWatch directory,
      FileAccess access,
      int maxOpen,
      Executor closer) {
    this.sketches = new OpenSketches(store, access, maxOpen, closer);
    Notes notes = new Notes(sketches);
    this.index = new Index(sketches, notes, new Census(directory, closer));
    this.upkeep = new Upkeep(index, sketches);
    this.handovers = new Handovers(this, index, sketches, notes);
  }

  public Handovers handovers() {
    return handovers;
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  /** Must come between reading a client's commands and running them. */
  public void beginTurn() {
    sketches.turn++;
  }

  public ExactMap strings() throws IOException {
    return sketches.tableOrCreate(strings, ExactMap.class, STRINGS);
  }

  /** Returns the strings' table, unless there is none, or it could not hold a key so long. */
  public @Nullable ExactMap stringsFor(Bytes key) throws IOException {
    ExactMap table = stringsIfAny();
    return table != null && key.length() <= table.spec().maxKeyBytes() ? table : null;
  }

  @Nullable ExactMap stringsIfAny() throws IOException {
    return sketches.table(strings, ExactMap.class);
  }

  /**
   * Returns the strings' table if it is open. It may have been replaced, and no file is touched.
   */
  public @Nullable Sketch stringsIfOpen() {
    return strings.sketch;
  }

  /** As {@link #stringsIfOpen}, for the sketch of a key. */
  public @Nullable Sketch sketchIfOpen(Bytes key) {
    Entry entry = index.peek(key);
    return entry == null ? null : entry.sketch;
  }

  public RateLimiter throttle() throws IOException {
    return sketches.tableOrCreate(throttle, RateLimiter.class, THROTTLE);
  }

  public boolean hasString(Bytes key) throws IOException {
    ExactMap table = stringsFor(key);
    return table != null && table.contains(key.key()) && !hidesString(key);
  }

  /**
   * Returns whether a sketch has the key of a string. Only a JVM can bring that about, and the
   * string is hidden for as long as it lasts.
   */
  public boolean hidesString(Bytes key) throws IOException {
    try {
      return mayBeSketch(key) && sketch(key) != null;
    } catch (Refusal noKeyOfItsMap) {
      return false;
    }
  }

  /** Returns false if no sketch can have a key. For most strings this is all that is looked at. */
  public boolean mayBeSketch(Bytes key) throws IOException {
    return !index.isEmpty() && (index.get(key) != null || innerOf(key, false) != null);
  }

  /** Returns the sketch that a key stands for, unless there is none or it is emptied. */
  public @Nullable Sketch sketch(Bytes key) throws IOException {
    Sketch sketch = evenIfEmptied(key);
    return sketch == null || isEmptied(index.get(key), sketch) ? null : sketch;
  }

  public boolean exists(Bytes key) throws IOException {
    return hasString(key) || sketch(key) != null;
  }

  /** Returns whether a key has a sketch of a type, or lies in a map of that type. */
  public boolean holds(Bytes key, Class<?> type) throws IOException {
    Sketch sketch = evenIfEmptied(key);
    Inner inner = sketch == null ? innerOf(key, false) : null;
    return inner == null ? type.isInstance(sketch) : inner.isOf(type);
  }

  /** Returns whether a key lies in a map, which may or may not have a sketch for it. */
  public boolean isInMap(Bytes key) throws IOException {
    return index.discover(key) == null && innerOf(key, true) != null;
  }

  /**
   * Returns a key's sketch, which may be emptied, or null if the key is absent.
   *
   * @throws Refusal if the key holds anything else
   */
  public <T> @Nullable T find(Bytes key, Class<T> type) throws IOException {
    Sketch sketch = evenIfEmptied(key);
    if (type.isInstance(sketch)) {
      return type.cast(sketch);
    }
    if (sketch == null ? hasString(key) : !isEmptied(index.get(key), sketch)) {
      throw Refusal.wrongType();
    }
    return null;
  }

  /** Creates the sketch of a key that {@link #find} did not find. A map uses its own spec. */
  public <T> T create(Bytes key, Class<T> type, SketchSpec<?> spec) throws IOException {
    return create(key, type, spec, NEVER);
  }

  <T> T create(Bytes key, Class<T> type, SketchSpec<?> spec, long deadline) throws IOException {
    if (index.get(key) == null && innerOf(key, false) != null) {
      return createInMap(key, type);
    }
    Sketch sketch = sketches.create(announce(key, deadline, 0), spec);
    if (!type.isInstance(sketch)) {
      throw Refusal.wrongType();
    }
    return type.cast(sketch);
  }

  /** Creates the sketch of a key that {@link #isInMap lies in a map}. */
  public <T> T createInMap(Bytes key, Class<T> type) throws IOException {
    Inner inner = innerOf(key, false);
    if (inner == null || !inner.isOf(type)) {
      throw Refusal.wrongType();
    }
    return type.cast(inner.map.getOrCreate(inner.key.key()));
  }

  /**
   * Returns the file of an absent key, for the caller to create on any thread.
   *
   * @param listed how many keys a top-keys sketch is to list, or else 0
   */
  public SketchFile prepare(Bytes key, int listed) throws IOException {
    return sketches.file(announce(key, NEVER, listed).name);
  }

  /** Returns the file of a key that has been found, unless the key lies in a map. */
  public @Nullable SketchFile fileOf(Bytes key) throws IOException {
    Entry entry = index.get(key);
    return entry == null ? null : entry.file;
  }

  /** Returns what was passed to {@link #prepare}, or 0. */
  public int listed(Bytes key) throws IOException {
    Entry entry = index.get(key);
    return entry == null ? 0 : entry.listed;
  }

  /** Returns whether {@link #beforeRemoving} has come since the last {@link #beforeAdding}. */
  public boolean hasShrunk(Bytes key) throws IOException {
    Entry entry = index.get(key);
    return entry != null && entry.shrunk;
  }

  /** Must come before a client removes members. */
  public void beforeRemoving(Bytes key) throws IOException {
    Entry entry = index.get(key);
    if (entry != null && !entry.shrunk) {
      index.note(entry, entry.deadline, entry.listed, true);
    }
  }

  /** Must come before a client adds members. An emptied key begins anew, with no deadline. */
  public void beforeAdding(Bytes key, Sketch sketch) throws IOException {
    Entry entry = index.get(key);
    if (entry != null && entry.shrunk) {
      boolean keepsDeadline = entry.deadline != NEVER && !Types.isEmptyCollection(sketch);
      index.note(entry, keepsDeadline ? entry.deadline : NEVER, entry.listed, false);
    }
  }

  /** Returns the deadline of a sketch that has been found. */
  public long deadline(Bytes key) throws IOException {
    Entry entry = index.get(key);
    return entry == null ? NEVER : entry.deadline;
  }

  /** Sets the deadline of a sketch that has been found. One in the past deletes it. */
  public void expireAt(Bytes key, long deadline) throws IOException {
    Entry entry = fileEntry(key, "an expiry for");
    index.note(entry, deadline, entry.listed, entry.shrunk);
    if (entry.isOver()) {
      index.delete(entry);
    }
  }

  /** Deletes any sketch of a key, so that a string can take its place. */
  public void makeWayForString(Bytes key) throws IOException {
    requireNotInMap(key);
    Entry entry = index.get(key);
    if (entry != null) {
      index.delete(entry);
    }
  }

  void requireNotInMap(Bytes key) throws IOException {
    if (index.get(key) == null && innerOf(key, false) != null) {
      throw Refusal.wrongType();
    }
  }

  /**
   * Removes a key, and returns whether it existed. Its file goes when the deletion gets to it, or
   * at the key's next use.
   */
  public boolean delete(Bytes key, Deletion deletion) throws IOException {
    boolean existed = removeThrottle(key);
    boolean wasString = removeString(key);
    Entry entry = wasString ? index.get(key) : index.discover(key);
    if (entry != null) {
      existed |= entry.shrunk ? sketch(key) != null : sketches.exists(entry.name);
      deletion.add(entry);
    } else if (!wasString || hidesString(key)) {
      Inner inner = innerOf(key, true);
      existed |= inner != null && inner.isPossible() && inner.map.remove(inner.key.key());
    }
    return existed || wasString;
  }

  /** As {@link #delete}, for every key. */
  public void deleteAll(Deletion deletion) throws IOException {
    for (Entry table : new Entry[] {strings, throttle}) {
      if (sketches.exists(table.name)) {
        sketches.file(table.name).reset();
      }
    }
    index.all().forEach(deletion::add);
  }

  public Deletion newDeletion() {
    return new Deletion(index);
  }

  public Listing listing() {
    return new Listing(this, index);
  }

  static boolean isEmptied(@Nullable Entry entry, Sketch sketch) {
    return entry != null && entry.shrunk && Types.isEmptyCollection(sketch);
  }

  boolean removeString(Bytes key) throws IOException {
    ExactMap table = stringsFor(key);
    return table != null && table.remove(key.key());
  }

  private boolean removeThrottle(Bytes key) throws IOException {
    RateLimiter limiter = sketches.table(throttle, RateLimiter.class);
    try {
      return limiter != null && limiter.remove(Members.encode(limiter.spec(), key).key());
    } catch (Refusal | IllegalArgumentException noKeyOfTheLimiter) {
      return false;
    }
  }

  private Entry announce(Bytes key, long deadline, int listed) throws IOException {
    Entry emptied = index.get(key);
    if (emptied != null && emptied.shrunk) {
      index.delete(emptied);
    }
    Entry entry = index.announce(key, deadline, listed, false);
    entry.announced = true;
    upkeep.changed(Set.of(entry.name)); // This drops the entry if the file cannot be created.
    return entry;
  }

  Entry fileEntry(Bytes key, String action) throws IOException {
    Entry entry = index.get(key);
    if (entry == null) {
      throw Refusal.unsupported(action + " a key that lies in a map");
    }
    return entry;
  }

  /** Looks in the directory only when the index has nothing, so a miss is never out of date. */
  private @Nullable Sketch evenIfEmptied(Bytes key) throws IOException {
    Sketch sketch = index.open(index.get(key));
    if (sketch != null) {
      return sketch;
    }
    Inner inner = innerOf(key, false);
    if (inner == null) {
      sketch = index.open(index.discover(key));
      inner = sketch == null ? innerOf(key, true) : null;
    }
    return inner == null || !inner.isPossible() ? sketch : inner.map.get(inner.key.key());
  }

  private @Nullable Inner innerOf(Bytes key, boolean discover) throws IOException {
    for (int at = 1; at < key.length() && at <= KeyNames.MAX_NAME_BYTES; at++) {
      if (key.at(at) == ':' && (discover || index.mayHaveLength(at))) {
        prefix.wrap(key.array(), key.offset(), at);
        Entry entry = discover ? index.discover(prefix) : index.get(prefix);
        if (index.open(entry) instanceof SketchMap<?> map) {
          return new Inner(map, Members.encode(map.spec(), key.from(at + 1)));
        }
      }
    }
    return null;
  }
}
