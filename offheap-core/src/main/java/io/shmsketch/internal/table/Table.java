package io.shmsketch.internal.table;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.SharedClock;
import java.util.Arrays;
import java.util.function.Consumer;
import org.agrona.concurrent.EpochClock;

/**
 * The hash table behind every structure that holds its keys. Each key has a value of bytes and a
 * deadline. Every update, however conditional, is this loop, which takes effect by one CAS:
 *
 * <pre>{@code
 * do {
 *   entry = table.readForUpdate(key);
 *   ... decide, and return if there is nothing to write ...
 * } while (!table.put(entry, deadline, value, length));
 * }</pre>
 *
 * <p>{@link Bucket} has the protocol, {@link Heads}, {@link Homes} and {@link Blocks} the storage,
 * and {@link Room} decides when to grow. An update drops the expired entries of its bucket, so
 * expiry needs no thread.
 */
public final class Table {
  public static final long NEVER = Entries.NEVER;

  /** The longest time to live, about 500 years, with which no deadline can overflow. */
  public static final long MAX_LIFE_MILLIS = NEVER - SharedClock.LIMIT_MILLIS - 1;

  private static final int MAX_OUTSIDE_BYTES =
      TableShape.MAX_KEY_BYTES + TableShape.MAX_VALUE_BYTES;
  private static final byte[] NO_VALUE = {};

  final Memory root;
  final KeyHasher hasher;
  public final Segments segments;
  final Heads heads;
  final Homes homes;
  final Blocks blocks;
  public final Room room;
  public final Dice dice;

  private final Memory header;
  private final long body;
  public final SharedClock time;
  public final EpochClock clock;

  /**
   * Where a table is.
   *
   * @param header the memory that starts with the header, which says whether updates may go on
   * @param body where the body starts in {@code memory}
   */
  public record Place(Memory header, Memory memory, long body) {
    /** Returns the place of a table that is being filled, and which nobody can retire. */
    public static Place ofCopy(Memory memory, long body) {
      return new Place(Blank.HEADER, memory, body);
    }
  }

  private static final class Blank {
    static final Memory HEADER = Memory.allocate(HeaderBytes.BYTES);
  }

  public Table(
      Place place,
      TableShape shape,
      long sizeLimit,
      KeyHasher hasher,
      boolean onEventTime,
      EpochClock clock) {
    this.header = place.header;
    this.root = place.memory;
    this.body = place.body;
    this.hasher = hasher;
    this.segments = new Segments(root, body, shape, sizeLimit);
    this.heads = new Heads(root, body, shape, segments);
    this.homes = new Homes(root, shape);
    this.dice = new Dice();
    this.blocks = new Blocks(root, body, shape, segments, dice);
    this.room = new Room(new Gauge(root, body), segments, heads, blocks);
    this.time = new SharedClock(root, body + TableShape.CLOCK_OFFSET, onEventTime);
    this.clock = clock;
  }

  private Table(Table other, EpochClock clock) {
    this.header = other.header;
    this.root = other.root;
    this.body = other.body;
    this.hasher = other.hasher;
    this.segments = other.segments;
    this.heads = other.heads;
    this.blocks = other.blocks;
    this.room = other.room;
    this.dice = other.dice;
    this.homes = other.homes;
    this.time = other.time;
    this.clock = clock;
  }

  /** Returns the same table, read with another clock. */
  public Table withClock(EpochClock other) {
    return new Table(this, other);
  }

  /** Looks a key up. The result is valid until the view is next used. */
  public Lookup read(KeyView key) {
    return read(key, false);
  }

  /** As {@link #read}, for a caller that may go on to {@link #put} or {@link #remove}. */
  public Lookup readForUpdate(KeyView key) {
    return read(key, true);
  }

  private Lookup read(KeyView key, boolean forUpdate) {
    Lookup entry = Lookup.of(key);
    Bucket bucket = entry.bucket;
    do {
      entry.time = Lookup.NO_TIME;
      bucket.readHead(this, key.hash());
    } while (!(bucket.isAtHome() ? bucket.findAtHome(this, entry) : findInBlock(entry, forUpdate))
        || (entry.deadline() != NEVER && !applyDeadline(entry, forUpdate)));
    return entry;
  }

  // Each of the next three returns false if the bucket has changed.

  private boolean findInBlock(Lookup entry, boolean forUpdate) {
    if (forUpdate) {
      blocks.prefetch(entry.bucket.content());
    }
    if (!entry.bucket.copy(this)) {
      return false;
    }
    int keyBytes = entry.key.length();
    entry.findInCopy(0);
    while (entry.isOutside()) { // Its entry has only the hash, which another key may share.
      if (!readOutside(entry, entry.at)) {
        return false;
      }
      if (Arrays.equals(entry.outside, 0, keyBytes, entry.key.array(), 0, keyBytes)) {
        break;
      }
      entry.findInCopy(entry.bucket.entries.after(entry.at));
    }
    return true;
  }

  /** The time is read between two looks at the head, or a key that was renewed could seem dead. */
  private boolean applyDeadline(Lookup entry, boolean forUpdate) {
    entry.time = forUpdate ? time.forUpdate(clock) : time.forQuery(clock);
    entry.present = entry.deadline() > entry.time;
    return entry.bucket.isCurrent(this);
  }

  /** Copies the key and value of an entry that is outside. */
  boolean readOutside(Lookup into, int at) {
    Entries entries = into.bucket.entries;
    while (true) {
      int length = blocks.read(entries.outsideBlock(at), into.outside, into.outside.length);
      if (!into.bucket.isCurrent(this)) {
        return false;
      }
      if (length < entries.outsideKeyLength(at) || length > MAX_OUTSIDE_BYTES) {
        throw Blocks.damaged();
      }
      if (length <= into.outside.length) {
        into.outsideLength = length;
        return true;
      }
      into.reserveOutside(length);
    }
  }

  /** Returns the time of an entry that was read for an update. */
  public long timeOfUpdate(Lookup entry) {
    if (entry.time == Lookup.NO_TIME) {
      entry.time = time.forUpdate(clock);
    }
    return entry.time;
  }

  /** Returns the time of an entry that was only read. */
  public long timeOfQuery(Lookup entry) {
    if (entry.time == Lookup.NO_TIME) {
      entry.time = time.forQuery(clock);
    }
    return entry.time;
  }

  /** As {@link #put}, with no value. */
  public boolean putKey(Lookup entry, long deadline) {
    return put(entry, deadline, NO_VALUE, 0);
  }

  /** As {@link #put}, with a value of one word. */
  public boolean putWord(Lookup entry, long deadline, long word) {
    Bucket bucket = entry.bucket;
    if (entry.first == Entries.firstWord(deadline, entry.key.length(), Long.BYTES)
        && bucket.isAtHome()
        && !bucket.isStuck(this)) {
      return bucket.putTwin(this, entry.at, entry.first, word);
    }
    entry.draft(0, word);
    return putDraft(entry, deadline, 1);
  }

  /** As {@link #put}, with the first words of the entry's {@linkplain Lookup#draft draft}. */
  public boolean putDraft(Lookup entry, long deadline, int words) {
    return put(entry, deadline, entry.draft(), words * Long.BYTES);
  }

  /**
   * Gives a key a deadline and the first bytes of an array, if its bucket is still as it was read.
   * Otherwise returns false, as it does once the table is retired, and the caller starts again.
   *
   * @throws SketchFullException if there is no room for a new key, or for a longer value
   */
  public boolean put(Lookup entry, long deadline, byte[] value, int length) {
    Bucket bucket = entry.bucket;
    if (!bucket.isAtHome() || !homes.take(entry.key.length(), length)) {
      return putInBlock(entry, deadline, value, length);
    }
    long first = Entries.firstWord(deadline, entry.key.length(), length);
    boolean isNew = entry.at == Lookup.ABSENT;
    int slot = homes.freeSlot(bucket.plan(), first, entry.key.hash(), isNew);
    if (slot == Homes.NO_SLOT
        || bucket.isStuck(this)
        || (!entry.present && heads.known.bits() > 0)) {
      return leaveHome(entry, deadline, value, length);
    }
    int kept = isNew ? bucket.plan() : homes.without(bucket.plan(), entry.at, entry.first);
    return bucket.putAtHome(this, kept, slot, first, entry.key, value);
  }

  /** Drops what has expired at home, or if nothing has, moves the bucket to a block. */
  private boolean leaveHome(Lookup entry, long deadline, byte[] value, int length) {
    Bucket bucket = entry.bucket;
    int live = homes.withoutExpired(bucket.at, bucket.plan(), time.recorded());
    if (live != bucket.plan()) {
      bucket.keepAtHome(this, live);
      return false;
    }
    boolean sameSize = entry.present && entry.valueLength() >= length;
    if (!putInBlock(entry, deadline, value, length)) {
      return false;
    }
    // Such an update was not admitted, so it gives the block back, or a full table would overflow.
    if (sameSize) {
      bucket.read(this, entry.key.hash());
      if (bucket.bits == 0 && !bucket.isAtHome() && homes.fit(bucket.entries) && !bucket.isHeld()) {
        bucket.replace(this);
      }
    }
    return true;
  }

  private boolean putInBlock(Lookup entry, long deadline, byte[] value, int length) {
    if (entry.bucket.isAtHome() && !copyHome(entry)) {
      return false;
    }
    boolean admitted = admit(entry, length);
    Bucket bucket = entry.bucket;
    try {
      // A split takes a little more space, so only an update that has been admitted begins one.
      if (bucket.isFrozen() || (admitted && bucket.bits < heads.known.bits())) {
        bucket.split(this);
        return false;
      }
      return replaceEntry(entry, deadline, value, length);
    } catch (SketchFullException noRoom) {
      room.awaitTurn(entry, noRoom);
      return false;
    }
  }

  private boolean replaceEntry(Lookup entry, long deadline, byte[] value, int length) {
    Bucket bucket = entry.bucket;
    if (entry.present && entry.valueLength() == length && !entry.isOutside()) {
      bucket.entries.overwrite(entry.at, deadline, value);
      return replace(entry);
    }
    if (entry.at != Lookup.ABSENT) {
      bucket.drop(entry.at);
    }
    if (Entries.fitsInside(entry.key.length(), length)) {
      bucket.entries.addInside(deadline, entry.key, value, length);
      return replace(entry);
    }
    return putOutside(entry, deadline, value, length);
  }

  /** Copies a home in which a key was looked up in place. Returns false if it has changed. */
  private boolean copyHome(Lookup entry) {
    boolean present = entry.present;
    if (!entry.bucket.copy(this)) {
      return false;
    }
    entry.findInCopy(0);
    entry.present = present;
    return true;
  }

  /** Makes room if an update adds bytes, and returns whether it does. */
  private boolean admit(Lookup entry, int length) {
    boolean replaces = entry.at != Lookup.ABSENT; // An entry that has expired gives way too.
    if (replaces && entry.valueLength() >= length) {
      return false;
    }
    Bucket bucket = entry.bucket;
    int keyBytes = entry.key.length();
    int before = replaces ? TableShape.entryBytes(keyBytes, entry.valueLength()) : 0;
    int moved = bucket.isAtHome() ? bucket.entries.length : 0;
    int added = TableShape.entryBytes(keyBytes, length) - before + moved;
    int outside = Entries.fitsInside(keyBytes, length) ? 0 : keyBytes + length;
    room.admit(this, bucket.entries, added, outside, !entry.present);
    return true;
  }

  private boolean putOutside(Lookup entry, long deadline, byte[] value, int length) {
    int keyBytes = entry.key.length();
    byte[] both = entry.reserveOutside(keyBytes + length);
    System.arraycopy(entry.key.array(), 0, both, 0, keyBytes);
    System.arraycopy(value, 0, both, keyBytes, length);
    long block = room.write(both, keyBytes + length);
    entry.bucket.entries.addOutside(deadline, entry.key, block);
    try {
      if (replace(entry)) {
        return true;
      }
    } catch (SketchFullException noRoomForBucket) {
      blocks.free(block);
      throw noRoomForBucket;
    }
    blocks.free(block);
    return false;
  }

  /** Removes a key that is present, on the same condition as {@link #put}. */
  public boolean remove(Lookup entry) {
    Bucket bucket = entry.bucket;
    if (bucket.isAtHome()) {
      return bucket.keepAtHome(this, homes.without(bucket.plan(), entry.at, entry.first));
    }
    try {
      if (bucket.isFrozen()) {
        bucket.split(this);
        return false;
      }
      bucket.drop(entry.at);
      return replace(entry);
    } catch (SketchFullException noRoom) {
      room.awaitTurn(entry, noRoom);
      return false;
    }
  }

  private boolean replace(Lookup entry) {
    long recorded = time.recorded();
    if (recorded != 0) {
      entry.bucket.dropExpired(recorded);
    }
    boolean replaced = entry.bucket.replace(this);
    entry.pausedNanos = 0;
    return replaced;
  }

  /** Counts entries, or in a level with homes the slots that they need, if that is more. */
  int loadOf(Entries bucket, Heads.Level level) {
    return Math.max(bucket.count(), level.hasHomes() ? bucket.length / homes.slotBytes : 0);
  }

  boolean isRetired() {
    return header.getPlain(StatusWords.CLAIM) != 0;
  }

  /** Loads a group's heads, and then the entries that they lead to. */
  public void prefetch(HashGroup group) {
    Heads.Level level = heads.known;
    long[] hashes = group.hashes();
    long[] words = group.scratch();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      words[i] = level.offsetOf(hashes[i]);
    }
    level.memory().gather(words, 0, size);
    int end = size;
    for (int i = 0; i < size; i++) {
      if (level.hasHomes() && Heads.isAtHome(words[i])) {
        long home = level.offsetOf(hashes[i]);
        words[end] = homes.likelyOffset(home, (int) words[i], hashes[i]);
        words[end + 1] = words[end] + homes.slotBytes - Long.BYTES;
        words[end + 2] = homes.offsetOf(home, Homes.preferredSlot(hashes[i]));
        end += 3;
      }
      words[i] = Heads.contentOf(words[i]);
    }
    root.gather(words, size, end);
    blocks.known.gather(words, size);
  }

  /** Returns the time for a query, and reads no clock if no key ever had a deadline. */
  public long now() {
    return time.recorded() == 0 ? 0 : time.forQuery(clock);
  }

  /**
   * Fills an empty table that nobody else can see yet, and gives it another's time. It takes every
   * entry that it is given, whatever its size limit.
   */
  public void fill(SharedClock sourceTime, Consumer<Walk.Visitor> source) {
    KeyView key = new KeyView();
    room.setFilling(true, dice);
    try {
      source.accept(
          item -> {
            byte[] value = item.value();
            item.keyInto(key, hasher);
            while (!put(readForUpdate(key), item.deadline(), value, value.length)) {
              // It has split a bucket.
            }
          });
    } finally {
      room.setFilling(false, dice);
    }
    sourceTime.copyTo(root, body + TableShape.CLOCK_OFFSET);
  }

  /** Makes the updates fail that are under way. Later ones find the header's claim, and stop. */
  public void interruptUpdates() {
    heads.raiseVersions();
  }

  /** Returns about what share of the space for entries is taken, by expired ones too. */
  public double fill() {
    Heads.Level first = heads.level(0);
    double homeBytes = heads.newest().bits() > 0 ? 0 : first.count() * (first.spacing() - 8.0);
    double spanBytes = (double) blocks.spans().count * Blocks.SPAN_ROOM;
    long sample = Math.min(first.count(), Room.LARGE_SAMPLE);
    double slots = 0;
    for (long index = 0; index < sample; index++) {
      long head = first.get(first.hashOf(index));
      slots += Heads.isAtHome(head) ? Integer.bitCount((int) head & Homes.TAKEN) : Homes.SLOTS;
    }
    return (homeBytes * slots / sample / Homes.SLOTS + spanBytes * room.fill())
        / (homeBytes + spanBytes);
  }

  public Health health() {
    Health own = room.health(this);
    return own.status() != Health.Status.OK || time.recorded() == 0 ? own : time.health(clock);
  }
}
