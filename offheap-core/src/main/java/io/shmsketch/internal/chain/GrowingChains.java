package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/**
 * A hash table that grows inside its file, and gives each key a record with a value of fixed size.
 * A record is named by its address, which is positive and the same in every process for ever.
 *
 * <p>To add a key:
 *
 * <ol>
 *   <li>Read its head in the newest level, and walk the chain. If the key is there, stop.
 *   <li>Take space for a record, and fill it. A kill from here on wastes that space, and no more.
 *   <li>Link the record to the head that was read, and CAS the head. If that fails, the chain has
 *       changed or is sealed, so go back to step 1 with the same record.
 * </ol>
 *
 * A query needs no retry. Nothing is ever unlinked, so the head that it reads leads to every key
 * added before it began. {@link GrowingHeads} and {@link Segments} describe the growth.
 */
public final class GrowingChains {
  private static final int SAMPLED_HEADS = 4096;

  /** Fills the zeroed value of a record that nobody else can see yet. */
  public interface Initializer {
    void initialize(Memory memory, long offset, long argument);
  }

  private final Memory root;
  private final GrowingShape shape;
  private final KeyHasher hasher;
  private final Segments segments;
  private final GrowingRecords records;
  private final GrowingHeads heads;

  public GrowingChains(Memory root, GrowingShape shape, KeyHasher hasher) {
    this.root = root;
    this.shape = shape;
    this.hasher = hasher;
    this.segments = new Segments(root, shape);
    this.records = new GrowingRecords(segments, shape);
    this.heads = new GrowingHeads(segments, records, shape);
  }

  /** Returns a key's record, or {@link Chains#NONE}. */
  public long find(KeyView key) {
    return records.search(key, firstCandidate(key.hash()));
  }

  private long firstCandidate(long hash) {
    GrowingHeads.Level level = heads.known();
    long head = level.memory().getVolatile(level.offsetOf(hash));
    return GrowingHeads.firstCandidate(level.isOpen(head) ? head : effectiveHead(hash), hash);
  }

  private long effectiveHead(long hash) {
    int level = heads.newestLevel();
    return heads.effective(level, heads.indexOf(hash, level));
  }

  /**
   * Returns a key's record, negated if this call added it. The initializer may also run for a
   * record that then loses a race, and is never seen.
   */
  public long findOrAdd(KeyView key, Initializer initializer, long argument) {
    return add(key, NONE, 0, initializer, argument);
  }

  /**
   * As {@link #findOrAdd}, but adds only if the key's newest record is {@code replaced}. If that is
   * a record, the new one is its <em>successor</em>, and hides it.
   */
  long add(KeyView key, long replaced, int band, Initializer initializer, long argument) {
    long found = find(key);
    return found != replaced ? found : insert(key, replaced, band, initializer, argument);
  }

  private long insert(
      KeyView key, long replaced, int band, Initializer initializer, long argument) {
    long hash = key.hash();
    long record = NONE;
    while (true) {
      int level = heads.newestLevel();
      long index = heads.indexOf(hash, level);
      long head = heads.get(level, index);
      boolean set = GrowingHeads.isSet(head, level);
      long found = set ? records.search(key, GrowingHeads.firstCandidate(head, hash)) : find(key);
      if (found != replaced) {
        if (record != NONE) {
          segments.giveBack(record, shape.recordBytes(key.length()));
        }
        return found;
      }
      if (!set || Chains.isSealed(head)) {
        clearTheWay(level, index, head);
        continue;
      }
      if (record == NONE) {
        record = records.create(key);
        initializer.initialize(memoryOf(record), valueOffset(record), argument);
      }
      records.link(record, GrowingHeads.newest(head), key.length(), band, replaced != NONE);
      if (heads.compareAndSet(level, index, head, GrowingHeads.with(head, record, hash))) {
        return -record;
      }
    }
  }

  /** Deals with a head that takes no record, so that the next attempt finds one that does. */
  private void clearTheWay(int level, long index, long head) {
    if (head == 0) {
      heads.splitParentOf(level, index);
    } else if (segments.level() == level) { // A split seals only heads below the newest level.
      throw Chains.sealedError(segments.isFrozen());
    }
  }

  /** Returns the memory that holds a record. */
  public Memory memoryOf(long record) {
    return records.memoryOf(record);
  }

  /** Returns where a record's value starts in {@link #memoryOf} that record. */
  public long valueOffset(long record) {
    return records.valueOffset(record);
  }

  /** Reads the first word of a record's value. */
  long load(long record) {
    return records.load(record);
  }

  boolean compareAndSet(long record, long expected, long word) {
    return records.compareAndSet(record, expected, word);
  }

  int band(long record) {
    return records.band(record);
  }

  /** Returns a copy of a record's key. */
  public byte[] keyOf(long record) {
    byte[] key = new byte[records.keyLength(record)];
    records.copyKey(record, key, key.length);
    return key;
  }

  /** Makes a view show a record's key, hashed for a table that may have another seed. */
  public KeyView keyFor(GrowingChains table, long record, KeyView view) {
    int length = records.keyLength(record);
    records.copyKey(record, view.reserve(length), length);
    return view.filled(length, table.hasher);
  }

  /** Returns how many heads the newest level has that this handle has met. */
  long knownHeads() {
    return heads.known().count();
  }

  /** Starts the cache miss for a key's head. */
  void prefetch(long hash) {
    GrowingHeads.Level level = heads.known();
    level.memory().prefetch(level.offsetOf(hash));
  }

  /** Starts the cache misses for a group's heads, and then for the records that they refer to. */
  void prefetch(HashGroup group) {
    GrowingHeads.Level level = heads.known();
    long[] hashes = group.hashes();
    long[] first = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      first[i] = level.offsetOf(hashes[i]);
    }
    level.memory().gather(first, 0, group.size());
    for (int i = 0; i < group.size(); i++) {
      long record = GrowingHeads.firstCandidate(first[i], hashes[i]);
      first[i] = record == NONE ? NONE : records.older(record);
    }
  }

  /**
   * Visits the first record of each key once, in order of address. That includes every key added
   * before this call, and perhaps some that are added during it.
   */
  public void forEach(LongConsumer visitor) {
    forEachWithin(Long.MAX_VALUE, visitor);
  }

  /**
   * As {@link #forEach}, for the keys that there were when {@link #length} returned this value, and
   * perhaps later ones. Any of them, added in this order, fit an empty table of the same length.
   */
  public void forEachWithin(long length, LongConsumer visitor) {
    long next = segments.next();
    int last = Segments.segmentOf(next);
    int count = Math.min(last + 1, segments.countWithin(length));
    for (int segment = 0; segment < count; segment++) {
      long end = segment == last ? Segments.offsetOf(next) : segments.bytesOf(segment);
      for (long at = segments.recordsOffset(segment); at + shape.recordBytes(0) <= end; ) {
        // A killed writer leaves a gap of unknown length, which is crossed a word at a time.
        long record = Segments.address(segment, at);
        boolean published = isPublished(record);
        at += published ? records.bytes(record) : Long.BYTES;
        if (published && !records.isSuccessor(record)) {
          visitor.accept(record);
        }
      }
    }
  }

  /**
   * Visits the records of at most so many heads, which is a random sample of about as many keys.
   */
  public void forSample(int headCount, LongConsumer visitor) {
    int level = segments.level();
    for (long index = 0; index < Math.min(headCount, heads.count(level)); index++) {
      forEachOfHead(level, index, visitor);
    }
  }

  private boolean isPublished(long address) {
    long mark = NONE;
    long at = firstCandidate(records.hash(address));
    for (long step = 1; at != NONE && at != address; at = records.older(at), step++) {
      mark = Chains.checkForCircle(mark, at, step);
    }
    return at == address;
  }

  /** Returns the length of the whole sketch. */
  public long length() {
    return Growth.length(root);
  }

  /** Returns an empty table like this one, in zeroed memory of a size that {@link #length} gave. */
  public GrowingChains emptyIn(Memory target) {
    return new GrowingChains(target, shape, hasher);
  }

  /**
   * Makes every later or unfinished add throw {@link io.shmsketch.SketchRetiredException}. Anyone
   * may repeat this, and must if an earlier call did not return.
   */
  public void freeze() {
    // An adder that was stopped long ago may be about to CAS a head of any level.
    for (int level = segments.freezeLevel(); level >= 0; level--) {
      for (long index = 0; index < heads.count(level); index++) {
        heads.seal(level, index);
      }
    }
  }

  /**
   * Maps what exists and adds about an eighth to the room for records, counting the reserved bytes
   * as such room. Returns false at the size limit.
   */
  public boolean prepareGrowth() {
    return segments.prepare(shape.reservedBytes() / 8);
  }

  /** Returns the share of the space for records that is used. */
  public double fill() {
    return (double) usedBytes() / room();
  }

  long usedBytes() {
    return segments.recordBytesBelow(segments.next());
  }

  /** Returns the size of the space for records. */
  long room() {
    int last = segments.countWithin(length()) - 1;
    return segments.recordBytesBelow(Segments.address(last, segments.bytesOf(last)));
  }

  boolean hasGrown() {
    return Segments.segmentOf(segments.next()) > 0;
  }

  /** Estimates from a sample the size of all records that pass a test. */
  double estimateBytes(LongPredicate test) {
    double scale = Math.max(1, (double) heads.count(segments.level()) / SAMPLED_HEADS);
    long[] bytes = {0};
    forSample(SAMPLED_HEADS, record -> bytes[0] += test.test(record) ? records.bytes(record) : 0);
    return bytes[0] * scale;
  }

  /** Throws {@link SketchDamagedException} if an invariant is broken. Writers may be active. */
  public void verify() {
    int level = segments.level();
    if (GrowingShape.levelOf(Segments.segmentOf(segments.next())) > segments.level()) {
      throw new SketchDamagedException("its level is behind its records");
    }
    KeyView key = new KeyView();
    for (long index = 0; index < heads.count(level); index++) {
      long head = heads.get(level, index);
      boolean open = !Chains.isSealed(head) && (head == 0 || GrowingHeads.isSet(head, level));
      if (!open && segments.level() == level && !segments.isFrozen()) {
        throw Chains.sealedError(false);
      }
      forEachOfHead(level, index, record -> verifyRecord(record, keyFor(this, record, key)));
    }
  }

  private void verifyRecord(long record, KeyView key) {
    if (key.hash() != records.hash(record) || find(key) == NONE) {
      throw new SketchDamagedException("a key is not where its hash leads");
    }
    if (record >= segments.next()) {
      throw new SketchDamagedException("a record lies in space that counts as free");
    }
    if ((records.search(key, records.older(record)) != NONE) != records.isSuccessor(record)) {
      throw new SketchDamagedException("a key has the wrong number of records");
    }
  }

  /** Visits the records that belong to a head, and not those that it shares with its siblings. */
  private void forEachOfHead(int level, long index, LongConsumer visitor) {
    long mark = NONE;
    long at = GrowingHeads.newest(heads.effective(level, index));
    for (long step = 1; at != NONE; at = records.older(at), step++) {
      mark = Chains.checkForCircle(mark, at, step);
      long hash = records.hash(at);
      if (heads.indexOf(hash, level) == index) {
        visitor.accept(at);
      } else if (heads.indexOf(hash, 0) != index >>> (GrowingShape.LEVEL_SHIFT * level)) {
        throw new SketchDamagedException("a record is in the wrong chain");
      }
    }
  }
}
