package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.HomeBuckets.AWAY;
import static io.shmsketch.internal.chain.HomeBuckets.isHome;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/**
 * A growing table whose values are single words. A key's first record is in its {@linkplain
 * HomeBuckets home} if there was room, and otherwise in {@link GrowingChains}, where every
 * successor is too.
 *
 * <p>A removed key keeps its record, and uses it again if it is added again. Only a copy gives the
 * space back.
 */
public final class GrowingTable implements WordTable {
  /** Compacting copies every live key, so it is advised only when it would free as much again. */
  private static final double DEAD_SHARE_TO_COMPACT = 0.5;

  private static final int SAMPLED_BUCKETS = 1024;

  private final HomeShape shape;
  private final KeyHasher hasher;
  private final HomeBuckets homes;
  private final GrowingChains chains;
  private final long fewHeads;

  public GrowingTable(Memory root, HomeShape shape, KeyHasher hasher) {
    this.shape = shape;
    this.hasher = hasher;
    this.homes = new HomeBuckets(root, shape);
    this.chains = new GrowingChains(root, shape.chains(), hasher);
    this.fewHeads = shape.chains().heads(1);
  }

  @Override
  public long find(KeyView key) {
    prefetchHead(key);
    long record = homes.find(key);
    return record == AWAY ? chains.find(key) : record == NONE ? NONE : newest(record, key);
  }

  /** Returns the buckets, for the records that {@link #findAtHome} returns. */
  public HomeBuckets homes() {
    return homes;
  }

  /**
   * Looks for a key at home without copying it. Returns its first record, {@link Chains#NONE} if
   * the table lacks it, or {@link HomeBuckets#AWAY} if only {@link #find} can tell.
   */
  public long findAtHome(byte[] key, int start, int length) {
    return hasOutgrownHomes()
        ? AWAY
        : homes.find(key, start, length, hasher.hash(key, start, length, BufferAccess.INSTANCE));
  }

  /** Returns whether the chains have so many keys that a call should expect to need them. */
  public boolean hasOutgrownHomes() {
    return chains.knownHeads() > fewHeads;
  }

  /** Lets the cache miss for a key's head overlap that for its home. */
  private void prefetchHead(KeyView key) {
    if (hasOutgrownHomes()) {
      chains.prefetch(key.hash());
    }
  }

  /** Returns the newest record of a key that is at home. Only a closed word has a successor. */
  private long newest(long home, KeyView key) {
    long successor = ValueWord.isClosed(homes.load(home)) ? chains.find(key) : NONE;
    return successor == NONE ? home : successor;
  }

  @Override
  public long add(KeyView key, long replaced, long word, int band, boolean continues) {
    prefetchHead(key);
    homes.prefetchForAdd(key.hash());
    long record = replaced == NONE ? homes.findOrAdd(key, word, band) : AWAY;
    if (record == AWAY) {
      long chained = isHome(replaced) ? NONE : replaced;
      return Math.max(ADDED, chains.add(key, chained, band, Memory::putPlain, word));
    }
    return record == ADDED ? ADDED : newest(record, key);
  }

  @Override
  public int band(long record) {
    return isHome(record) ? HomeBuckets.band(record) : chains.band(record);
  }

  @Override
  public long load(long record) {
    return isHome(record) ? homes.load(record) : chains.load(record);
  }

  @Override
  public boolean compareAndSet(long record, long expected, long word) {
    return isHome(record)
        ? homes.compareAndSet(record, expected, word)
        : chains.compareAndSet(record, expected, word);
  }

  @Override
  public boolean canRevive(long record) {
    return true;
  }

  @Override
  public void prefetch(HashGroup group) {
    homes.prefetch(group);
    if (hasOutgrownHomes()) {
      chains.prefetch(group);
    }
  }

  @Override
  public void forEach(LongConsumer visitor) {
    forEachWithin(Long.MAX_VALUE, visitor);
  }

  /**
   * As {@link GrowingChains#forEachWithin}, but visits newest records. The keys at home come first,
   * so that in a copy they all find room at home again.
   */
  private void forEachWithin(long length, LongConsumer visitor) {
    KeyView view = new KeyView();
    homes.forEach(homes.bucketCount(), first -> visitor.accept(newestOf(first, view)));
    chains.forEachWithin(
        length,
        first -> {
          if (!isHome(homes.find(keyFor(this, first, view)))) {
            visitor.accept(newestOf(first, view));
          }
        });
  }

  /** Returns the newest record of a record's key. */
  private long newestOf(long record, KeyView view) {
    long newest = ValueWord.isClosed(load(record)) ? find(keyFor(this, record, view)) : record;
    if (newest == NONE) {
      throw misplacedError();
    }
    return newest;
  }

  /** Makes a view show a record's key, hashed for a table that may have another seed. */
  private KeyView keyFor(GrowingTable table, long record, KeyView view) {
    if (!isHome(record)) {
      return chains.keyFor(table.chains, record, view);
    }
    int length = HomeBuckets.keyLength(record);
    homes.copyKey(record, view.reserve(length));
    return view.filled(length, table.hasher);
  }

  @Override
  public byte[] keyOf(long record) {
    if (!isHome(record)) {
      return chains.keyOf(record);
    }
    byte[] key = new byte[HomeBuckets.keyLength(record)];
    homes.copyKey(record, key);
    return key;
  }

  @Override
  public void sealHeads() {
    chains.freeze();
    homes.sealAll();
  }

  @Override
  public long length() {
    return chains.length();
  }

  /** {@inheritDoc} A table that grows is never inside another sketch, so its body has one place. */
  @Override
  public void copyTo(Memory target, long targetBody) {
    copyTo(new GrowingTable(target, shape, hasher), target.size());
  }

  @Override
  public void copyTo(WordTable target) {
    copyTo((GrowingTable) target, Long.MAX_VALUE);
  }

  private void copyTo(GrowingTable target, long length) {
    KeyView view = new KeyView();
    forEachWithin(
        length,
        record -> {
          long word = ValueWord.opened(load(record));
          if (word != ValueWord.REMOVED) {
            target.add(keyFor(target, record, view), NONE, word, band(record), false);
          }
        });
  }

  @Override
  public boolean prepareGrowth() {
    return chains.prepareGrowth();
  }

  @Override
  public double fill() {
    return usedBytes() / (homes.room() + chains.room());
  }

  private double usedBytes() {
    return estimateBytesAtHome(record -> true) + chains.usedBytes();
  }

  /** Estimates from a sample the size of all records at home that pass a test. */
  private double estimateBytesAtHome(LongPredicate test) {
    long sampled = Math.min(SAMPLED_BUCKETS, homes.bucketCount());
    long[] bytes = {0};
    homes.forEach(sampled, record -> bytes[0] += test.test(record) ? homes.bytes(record) : 0);
    return (double) bytes[0] * homes.bucketCount() / sampled;
  }

  @Override
  public Health health() {
    // Until the table has grown, a copy could be no smaller.
    double dead = chains.hasGrown() ? deadShare() : 0;
    return dead < DEAD_SHARE_TO_COMPACT
        ? Health.OK
        : new Health(
            Health.Status.WARNING,
            ("about %d%% of its used space is dead, mostly from removed keys; compact it with"
                    + " SketchStore.compact(name) or shmsketch compact FILE")
                .formatted(Math.round(100 * dead)));
  }

  /** Estimates the share of the used space that a copy would leave out. */
  private double deadShare() {
    KeyView view = new KeyView();
    LongPredicate isLive =
        record -> !ValueWord.isRemoved(load(record)) && newestOf(record, view) == record;
    double live = estimateBytesAtHome(isLive) + chains.estimateBytes(isLive);
    return 1 - live / Math.max(1, usedBytes());
  }

  @Override
  public void verify() {
    KeyView view = new KeyView();
    homes.forEach(
        homes.bucketCount(),
        record -> {
          if (homes.find(keyFor(this, record, view)) != record) {
            throw misplacedError();
          }
        });
    chains.verify();
    chains.forEach(
        record -> {
          long home = homes.find(keyFor(this, record, view));
          if (home == NONE || (isHome(home) && !ValueWord.isClosed(homes.load(home)))) {
            throw misplacedError();
          }
        });
  }

  private static SketchDamagedException misplacedError() {
    return new SketchDamagedException("a key is not where its hash leads");
  }
}
