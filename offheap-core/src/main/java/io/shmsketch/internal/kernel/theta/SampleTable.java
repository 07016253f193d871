package io.shmsketch.internal.kernel.theta;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * Keeps every hash that lies below a threshold, <em>theta</em>, and lowers theta whenever they no
 * longer fit. Hashes are positive and evenly spread, so those that are kept are a random sample of
 * the keys, and theta says what share of the keys that is.
 *
 * <p>The body is a word for theta, alone in its cache line, and then buckets of slots. A hash has a
 * home slot, and from there its own order of the slots of that bucket. A slot is <em>free</em> if
 * it holds 0 or a hash that is not below theta. So one CAS of theta frees slots all over the table,
 * and nothing is ever moved or rebuilt. An add goes as follows.
 *
 * <ol>
 *   <li>If the hash is not below theta, return. In a large set nearly every add ends here.
 *   <li>Search the bucket from the home slot. If the hash is there, return.
 *   <li>CAS the hash into the first free slot, and start again if that fails.
 *   <li>If no slot is free, lower theta to the largest of the bucket's hashes and this one, and
 *       start again. A kill here leaves a slightly smaller sample, which is as valid as before.
 * </ol>
 *
 * <p>Theta only falls, so a slot that was seen to be free stays free until its value changes. Its
 * values only fall too, so none comes back, and a late CAS cannot overwrite a sampled hash. If
 * theta falls between two searches for one hash, they may choose different slots. Readers therefore
 * count equal hashes once, and the worst cost is a wasted slot. Apart from that race, the sample
 * depends only on the set of keys and not on their order.
 *
 * <p>A reader takes theta <em>after</em> the slots. A hash below that value has never been free, so
 * it cannot have been overwritten before the reader came to it.
 *
 * <p>The framework is that of Dasgupta, Lang, Rhodes and Thaler (arXiv:1510.01455).
 */
public record SampleTable(Memory memory, long base, int slots) {
  /**
   * There are two slots for each entry that was asked for. With buckets this large, the chance that
   * a given one overflows before the table has that many keys is below 10^-12.
   */
  private static final int BUCKET_SLOTS = 128;

  private static final int FIRST_SLOT_OFFSET = 64;

  /** Returns the slots of a table that holds so many hashes before it starts to sample. */
  public static int slotsFor(int entries) {
    return (2 * entries + BUCKET_SLOTS - 1) & -BUCKET_SLOTS;
  }

  public static long bytes(int slots) {
    return FIRST_SLOT_OFFSET + (long) slots * Long.BYTES;
  }

  /**
   * Step 1 of an add. The read is plain, so callers refresh first. This is static because reading a
   * record's fields would add a tenth to so short a call.
   */
  public static boolean mightSample(Memory memory, long base, long hash) {
    return hash < flip(memory.getPlain(base));
  }

  /** Adds a hash. It ignores 0, as DataSketches does. */
  public void add(long hash) {
    while (!isHeld(hash) && hash != 0 && !tryInsert(hash)) {
      Thread.onSpinWait();
    }
  }

  /** Adds the first hashes of an array. Most groups have none to sample, which one loop shows. */
  public void addEach(long[] hashes, int count) {
    long theta = flip(memory.getPlain(base));
    long below = 0;
    for (int i = 0; i < count; i++) {
      below |= hashes[i] - theta;
    }
    for (int i = 0; below < 0 && i < count; i++) {
      if (hashes[i] < theta) {
        add(hashes[i]);
      }
    }
  }

  /** Step 2. No slot ever becomes 0 again, so no add has gone past one that is. */
  private boolean isHeld(long hash) {
    int slot = home(hash);
    for (int left = BUCKET_SLOTS; left != 0; left--, slot = next(slot, hash)) {
      long held = memory.getPlain(offsetOf(slot));
      if (held == hash || held == 0) {
        return held == hash;
      }
    }
    return false;
  }

  /** Steps 3 and 4. Returns false if the add must start again. */
  private boolean tryInsert(long hash) {
    // Volatile, so that a reader who sees a slot overwritten also sees the theta that freed it.
    long theta = flip(memory.getVolatile(base));
    if (hash >= theta) {
      return true;
    }
    long largest = hash;
    int slot = home(hash);
    for (int left = BUCKET_SLOTS; left != 0; left--, slot = next(slot, hash)) {
      long held = memory.getPlain(offsetOf(slot));
      if (!isSampled(held, theta)) {
        return memory.compareAndSet(offsetOf(slot), held, hash);
      }
      if (held == hash) { // Another writer has added it since the search.
        return true;
      }
      largest = Math.max(largest, held);
    }
    lowerTheta(largest);
    return false;
  }

  /**
   * Adds another sketch's sample. Its theta comes last, so that a merge that is cut short has not
   * thinned out this table's own sample for nothing.
   */
  public void addAll(Sample sample) {
    for (int i = 0; i < sample.size() && mightSample(memory, base, sample.hash(i)); i++) {
      add(sample.hash(i));
    }
    lowerTheta(sample.theta());
  }

  private void lowerTheta(long theta) {
    long word = memory.getVolatile(base);
    while (theta < flip(word) && !memory.compareAndSet(base, word, flip(theta))) {
      word = memory.getVolatile(base);
    }
  }

  /** Returns a sample that reflects every add that has returned. */
  public Sample read() {
    long before = theta();
    long[] hashes = new long[slots];
    int size = 0;
    for (int slot = 0; slot < slots; slot++) {
      hashes[size] = memory.getPlain(offsetOf(slot));
      size += isSampled(hashes[size], before) ? 1 : 0;
    }
    return Sample.of(Arrays.copyOf(hashes, size), thetaAfterSlots());
  }

  /** Something that is worked out from the size of a sample and its theta. */
  public interface Measure {
    long of(int sampled, long theta, double deviations);
  }

  /**
   * Measures the sample without allocating. It starts again only if a writer has lowered theta,
   * which happens about a hundred times for each doubling of the keys.
   */
  public long measure(Measure measure, double deviations) {
    try (BucketCopy bucket = BucketCopy.POOL.borrow()) {
      while (true) {
        long theta = theta();
        int sampled = 0;
        for (int first = 0; first < slots; first += BUCKET_SLOTS) {
          sampled += countDistinct(first, theta, bucket.hashes);
        }
        if (thetaAfterSlots() == theta) {
          return measure.of(sampled, theta, deviations);
        }
      }
    }
  }

  /** Counts a hash only in the first slot, from its home, in which this reader has seen it. */
  private int countDistinct(int first, long theta, long[] copy) {
    for (int i = 0; i < BUCKET_SLOTS; i++) {
      copy[i] = memory.getPlain(offsetOf(first + i));
    }
    int distinct = 0;
    for (int i = 0; i < BUCKET_SLOTS; i++) {
      if (isSampled(copy[i], theta)) {
        int at = home(copy[i]) & (BUCKET_SLOTS - 1);
        while (copy[at] != copy[i]) {
          at = next(at, copy[i]);
        }
        distinct += at == i ? 1 : 0;
      }
    }
    return distinct;
  }

  /** Copies the table, while writers go on, to zeros that nobody else can see yet. */
  public void copyTo(Memory target, long targetBase) {
    target.putWords(targetBase + FIRST_SLOT_OFFSET, memory, offsetOf(0), (long) slots * Long.BYTES);
    target.putPlain(targetBase, flip(thetaAfterSlots()));
  }

  /** Throws {@link SketchDamagedException} if theta or a slot holds what no writer puts there. */
  public void verify() {
    var unused = theta();
    for (int slot = 0; slot < slots; slot++) {
      long held = memory.getPlain(offsetOf(slot));
      if (held < 0 || (held > 0 && home(held) / BUCKET_SLOTS != slot / BUCKET_SLOTS)) {
        throw new SketchDamagedException("a hash in the wrong bucket at byte " + offsetOf(slot));
      }
    }
  }

  private long thetaAfterSlots() {
    VarHandle.acquireFence();
    return theta();
  }

  public long theta() {
    memory.refresh();
    long theta = flip(memory.getVolatile(base));
    if (theta <= 0) {
      throw new SketchDamagedException("an impossible theta at byte " + base);
    }
    return theta;
  }

  /** Turns theta into its stored form, or back. A word of zeros is then the highest theta. */
  private static long flip(long value) {
    return Sample.ALL ^ value;
  }

  private static boolean isSampled(long held, long theta) {
    return held > 0 && held < theta;
  }

  /** Sampled hashes are all small, so they are mixed before their high bits pick a slot. */
  private int home(long hash) {
    return (int) Hashes.reduce(hash * Hashes.GOLDEN, slots);
  }

  /** An odd stride visits the whole bucket, and one for each hash keeps the searches short. */
  private static int next(int slot, long hash) {
    return (slot & -BUCKET_SLOTS) | ((slot + ((int) hash | 1)) & (BUCKET_SLOTS - 1));
  }

  private long offsetOf(int slot) {
    return base + bytes(slot);
  }

  private static final class BucketCopy extends Scratch {
    static final ScratchPool<BucketCopy> POOL = new ScratchPool<>(BucketCopy::new);

    final long[] hashes = new long[BUCKET_SLOTS];
  }
}
