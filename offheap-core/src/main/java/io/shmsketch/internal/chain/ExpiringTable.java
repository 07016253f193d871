package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.ExpiringShape.HAND_OFFSET;

import io.shmsketch.Health;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** {@link ExpiringChains} as a whole table: read at its own clock's time, measured and copied. */
public final class ExpiringTable implements WordTable {
  private static final double FILL_TO_WARN = 0.95;

  private final Memory memory;
  private final long body;
  private final ExpiringShape shape;
  private final KeyHasher hasher;
  private final long seed;
  private final TableClock clock;
  private final SlotRing ring;
  private final ExpiringChains chains;

  public ExpiringTable(
      Memory memory,
      long body,
      ExpiringShape shape,
      KeyHasher hasher,
      long seed,
      TableClock clock) {
    this.memory = memory;
    this.body = body;
    this.shape = shape;
    this.hasher = hasher;
    this.seed = seed;
    this.clock = clock;
    this.ring = new SlotRing(memory, body, shape, seed);
    this.chains = new ExpiringChains(memory, body, shape, hasher, ring, clock);
  }

  public ExpiringChains chains() {
    return chains;
  }

  public TableClock clock() {
    return clock;
  }

  @Override
  public long find(KeyView key) {
    long head = chains.head(key);
    return chains.find(key, head, clock.now());
  }

  @Override
  public long add(KeyView key, long replaced, long word, int band, boolean continues) {
    while (true) {
      long head = chains.head(key);
      long now = clock.now();
      long newest = chains.find(key, head, now);
      if (newest != replaced) {
        return newest;
      }
      if (chains.tryAdd(key, head, now, word, band, continues)) {
        return ADDED;
      }
    }
  }

  @Override
  public int band(long record) {
    return chains.band(record);
  }

  @Override
  public long load(long record) {
    return chains.load(record);
  }

  @Override
  public boolean compareAndSet(long record, long expected, long word) {
    return chains.compareAndSet(record, expected, word);
  }

  /** A key that is added again starts a new life, so only a record of this millisecond will do. */
  @Override
  public boolean canRevive(long record) {
    return !chains.isContinuation(record)
        && ring.deadline(record) == clock.stored() + shape.lifeMillis();
  }

  @Override
  public void prefetch(HashGroup group) {
    chains.prefetch(group);
  }

  @Override
  public void forEach(LongConsumer visitor) {
    chains.forEach(clock.now(), new KeyView(), visitor);
  }

  @Override
  public byte @Nullable [] keyOf(long record) {
    return chains.keyOf(record);
  }

  @Override
  public void sealHeads() {
    chains.sealHeads();
  }

  @Override
  public long length() {
    return HeaderBytes.BYTES + shape.bodyBytes();
  }

  /**
   * {@inheritDoc} Each key keeps its slot. If a slot is reused while this runs, the later record
   * overwrites the earlier in the copy too. The time is copied last, so by then that has expired.
   */
  @Override
  public void copyTo(Memory target, long targetBody) {
    ExpiringChains copy =
        new ExpiringChains(
            target,
            targetBody,
            shape,
            hasher,
            new SlotRing(target, targetBody, shape, seed),
            clock);
    KeyView key = new KeyView();
    long now = clock.stored();
    chains.forEach(now, key, record -> restore(record, key, now, copy, ring.slotOf(record)));
    target.putPlain(targetBody + HAND_OFFSET, ring.hand());
    clock.copyTo(target, targetBody);
  }

  /** {@inheritDoc} The keys go in the order of the ring, so that the oldest come first again. */
  @Override
  public void copyTo(WordTable table) {
    ExpiringTable target = (ExpiringTable) table;
    KeyView key = new KeyView();
    long now = clock.stored();
    long hand = ring.hand();
    long copied = 0;
    for (long i = 0; i < shape.slots(); i++) {
      long record = ring.recordIn((hand + i) % shape.slots());
      if (ring.deadline(record) > now
          && chains.readKey(record, key)
          && chains.find(key, chains.head(key), now) == record
          && restore(record, key, now, target.chains, copied)) {
        copied++;
      }
    }
    target.memory.putPlain(target.body + HAND_OFFSET, copied);
    clock.copyTo(target.memory, target.body);
  }

  /** Copies a key's newest record, unless the key is removed or has just expired. */
  private boolean restore(long record, KeyView key, long now, ExpiringChains target, long slot) {
    long origin = chains.origin(key, record, now);
    long deadline = origin == NONE ? 0 : ring.deadline(origin);
    int band = band(record);
    long word = ValueWord.opened(load(record));
    boolean live = deadline > now && word != ValueWord.REMOVED;
    if (live) {
      target.restore(slot, key, deadline, word, band);
    }
    return live;
  }

  @Override
  public boolean prepareGrowth() {
    return false;
  }

  @Override
  public double fill() {
    return ring.fill(clock.now());
  }

  @Override
  public Health health() {
    return fill() < FILL_TO_WARN
        ? clock.health()
        : new Health(
            Health.Status.WARNING,
            "it is nearly full, and when it is full it refuses new keys until old ones expire;"
                + " resize it to a larger capacity");
  }

  @Override
  public void verify() {
    ring.verify(clock);
    chains.verifyHeads();
    chains.forEach(clock.stored(), new KeyView(), record -> {});
  }
}
