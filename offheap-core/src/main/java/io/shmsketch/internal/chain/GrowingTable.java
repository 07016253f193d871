package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;

/**
 * Growing chains whose values are single words. A removed key keeps its record, and uses it again
 * if it is added again. Only a copy gives the space back.
 */
public final class GrowingTable implements WordTable {
  /** Compacting copies every live key, so it is advised only when it would free as much again. */
  private static final double DEAD_SHARE_TO_COMPACT = 0.5;

  private final GrowingChains chains;

  public GrowingTable(GrowingChains chains) {
    this.chains = chains;
  }

  @Override
  public long find(KeyView key) {
    return chains.find(key);
  }

  @Override
  public long add(KeyView key, long replaced, long word, int band, boolean continues) {
    return Math.max(ADDED, chains.add(key, replaced, band, Memory::putPlain, word));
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

  @Override
  public boolean canRevive(long record) {
    return true;
  }

  @Override
  public void prefetch(HashGroup group) {
    chains.prefetch(group);
  }

  @Override
  public void forEach(LongConsumer visitor) {
    KeyView key = new KeyView();
    chains.forEach(first -> visitor.accept(newest(first, key)));
  }

  /** Returns the newest record of a record's key. Only a closed word can have a successor. */
  private long newest(long record, KeyView view) {
    long newest =
        ValueWord.isClosed(load(record)) ? find(chains.keyFor(chains, record, view)) : record;
    if (newest == NONE) {
      throw new SketchDamagedException("a key is not where its hash leads");
    }
    return newest;
  }

  @Override
  public byte[] keyOf(long record) {
    return chains.keyOf(record);
  }

  @Override
  public void sealHeads() {
    chains.freeze();
  }

  @Override
  public long length() {
    return chains.length();
  }

  @Override
  public void copyTo(Memory target) {
    copyTo(chains.emptyIn(target), target.size());
  }

  @Override
  public void copyTo(WordTable target) {
    copyTo(((GrowingTable) target).chains, Long.MAX_VALUE);
  }

  private void copyTo(GrowingChains target, long length) {
    KeyView view = new KeyView();
    chains.forEachWithin(
        length,
        first -> {
          long record = newest(first, view);
          long word = ValueWord.opened(load(record));
          if (word != ValueWord.REMOVED) {
            KeyView key = chains.keyFor(target, record, view);
            target.add(key, NONE, band(record), Memory::putPlain, word);
          }
        });
  }

  @Override
  public boolean prepareGrowth() {
    return chains.prepareGrowth();
  }

  @Override
  public double fill() {
    return chains.fill();
  }

  @Override
  public Health health() {
    KeyView key = new KeyView();
    double dead =
        chains.deadShare(
            record -> !ValueWord.isRemoved(load(record)) && newest(record, key) == record);
    return dead < DEAD_SHARE_TO_COMPACT
        ? Health.OK
        : new Health(
            Health.Status.WARNING,
            ("about %d%% of its used space is dead, mostly from removed keys; compact it with"
                    + " SketchStore.compact(name) or shmsketch compact FILE")
                .formatted(Math.round(100 * dead)));
  }

  @Override
  public void verify() {
    chains.verify();
  }
}
