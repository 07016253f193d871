package io.shmsketch.membership;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.Statistics;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.kernel.fuse.DistinctHashes;
import io.shmsketch.internal.kernel.fuse.FuseShape;
import io.shmsketch.internal.kernel.fuse.FuseTable;
import io.shmsketch.internal.kernel.fuse.Peeler;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.util.function.DoubleConsumer;

/**
 * A filter for a fixed list, such as a nightly blocklist. It is built once from all its keys, and
 * is then only read. In return it is small: from a million keys it takes about 1.15 log2(1 / fpp)
 * bits for each, which is 23 at a rate of one in a million.
 *
 * <p>To share one, or to change its keys, {@linkplain #builder build} it and pass it to a store's
 * {@code replace}. Every update throws {@link UnsupportedOperationException}.
 */
public final class FuseFilter extends MembershipFilter {
  private final FuseShape shape;
  private final FuseTable table;

  FuseFilter(Attachment attachment, FuseShape shape) {
    super(attachment);
    this.shape = shape;
    this.table = new FuseTable(memory, body, shape);
  }

  /** Starts a filter whose false-positive rate is at most {@code fpp}, which is 1e-15 or more. */
  public static Builder builder(double fpp) {
    return new Builder(FuseLayout.checkFpp(fpp));
  }

  /** Returns the number of distinct keys that the filter was built from. */
  public long size() {
    return table.keys();
  }

  @Override
  public Statistics statistics() {
    long keys = size();
    double fill = (double) keys / shape.cells() / shape.shards();
    double rate = keys == 0 ? 0 : shape.rate() + FuseShape.collisionRate(keys);
    return new Statistics(keys, fill, rate, health());
  }

  /** Returns true, whichever way the filter was opened. */
  @Override
  public boolean isReadOnly() {
    return true;
  }

  /** Throws {@link UnsupportedOperationException}. */
  @Override
  public void addAll(long[] keys, int offset, int length) {
    throw refusal();
  }

  /** Throws {@link UnsupportedOperationException}. */
  @Override
  public void addAll(KeyBatch keys) {
    throw refusal();
  }

  @Override
  boolean addHash(long hash) {
    throw refusal();
  }

  private static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException(
        "a fuse filter is read-only: build a new one from all the keys and replace this one, or"
            + " use a Bloom filter");
  }

  @Override
  boolean containsHash(long hash) {
    return table.contains(hash);
  }

  /** Nothing is added, and {@link #containsGroup} overlaps its own misses. */
  @Override
  void prefetch(KeyGroups group) {}

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    table.containsEach(group, answers, group.start());
  }

  @Override
  protected void verifyBody() {
    table.verify();
  }

  /**
   * Collects the keys of a filter, which may repeat and come in any order. It is for one thread.
   *
   * <p>It keeps only their hashes, on the heap: 8 bytes for each key added, and never more than 16
   * for each distinct one. {@link #build} needs up to 70 MB more, and direct memory for the filter.
   */
  public static final class Builder {
    private final double fpp;
    private final DistinctHashes hashes = new DistinctHashes();
    private long seed = HashFunction.XXH3_64.defaultSeed();
    private KeyType keyType = KeyType.UNDECLARED;
    private KeyHasher hasher = HashFunction.XXH3_64.hasher(seed);

    private Builder(double fpp) {
      this.fpp = fpp;
    }

    /** As {@link io.shmsketch.SketchSpec#withSeed}. It must come before the first key. */
    public Builder withSeed(long seed) {
      return hashWith(seed, keyType);
    }

    /** As {@link io.shmsketch.SketchSpec#textKeys}. It must come before the first key. */
    public Builder textKeys() {
      return hashWith(seed, KeyType.TEXT);
    }

    /** As {@link io.shmsketch.SketchSpec#longKeys}. It must come before the first key. */
    public Builder longKeys() {
      return hashWith(seed, KeyType.LONG);
    }

    private Builder hashWith(long seed, KeyType keyType) {
      if (hashes.count() > 0) {
        throw new IllegalStateException("choose the seed and the key type before adding keys");
      }
      this.seed = seed;
      this.keyType = keyType;
      this.hasher = HashFunction.XXH3_64.hasher(seed, keyType, Sketch.MAX_KEY_BYTES);
      return this;
    }

    /** Adds a key. */
    public Builder add(long key) {
      return addHash(hasher.hash(key));
    }

    /** As {@link #add(long)}, for text. */
    public Builder add(CharSequence key) {
      return addHash(hasher.hash(key));
    }

    /** As {@link #add(long)}, for an array. */
    public Builder add(byte[] key) {
      return addHash(hasher.hash(key, 0, key.length, BufferAccess.INSTANCE));
    }

    /** As {@link #add(long)}, for a range of any buffer, or a composite key. */
    public Builder add(Key key) {
      return addHash(hasher.hash(key));
    }

    /** Adds each key. */
    public Builder addAll(long[] keys) {
      return addBatch(hasher.groups(keys, 0, keys.length));
    }

    /** Adds each key, of any type. */
    public Builder addAll(KeyBatch keys) {
      return addBatch(hasher.groups(keys));
    }

    private Builder addHash(long hash) {
      hashes.add(hash);
      return this;
    }

    private Builder addBatch(KeyGroups groups) {
      try (groups) {
        while (groups.next()) {
          for (int i = 0; i < groups.size(); i++) {
            hashes.add(groups.hashes()[i]);
          }
        }
      }
      return this;
    }

    /**
     * Returns a filter, in direct memory, of the keys added so far. Equal sets of keys give equal
     * bytes. The builder keeps its keys, and may be given more.
     *
     * @throws IllegalArgumentException if there are more than fpp * 2^63 keys, since strangers
     *     would then too often have the 64-bit hash of one of them
     */
    public FuseFilter build() {
      return build(share -> {});
    }

    /**
     * As {@link #build()}, and tells {@code progress} the share that is done, after each million or
     * two of the keys.
     */
    public FuseFilter build(DoubleConsumer progress) {
      long keys = hashes.count();
      double collisions = FuseShape.collisionRate(keys);
      if (collisions > fpp / 2) {
        throw new IllegalArgumentException(
            "with " + keys + " keys, fpp must be at least " + 2 * collisions + ", not " + fpp);
      }
      int shardBits = FuseShape.shardBitsFor(keys);
      int largestShard = hashes.largestShard(shardBits);
      // Each spare segment makes failure far less likely, so bad luck costs only time and space.
      for (int spare = 0; ; spare++) {
        FuseShape shape = FuseShape.sized(shardBits, largestShard, fpp - collisions, spare);
        Spec<FuseFilter> spec = new Spec<>(new FuseLayout(fpp, shape), seed, keyType);
        Memory memory = Memory.allocate(spec.sizeInBytes());
        FuseTable table = new FuseTable(memory, Header.BYTES, shape);
        if (new Peeler(shape, largestShard).fill(table, hashes, progress)) {
          return spec.create(memory, FileIdentity.NONE);
        }
      }
    }
  }
}
