package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/**
 * The cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher: about 17 bits per key for a
 * false-positive rate of 0.012%. An add that finds no room throws {@link SketchFullException}, in
 * bounded time and with nothing lost; a ninth copy of one key throws {@link
 * TooManyCopiesException}.
 *
 * <p>A machine crash can tear a cuckoo filter. Opening one that may be torn fails, unless a
 * snapshot restores it.
 */
public final class CuckooFilter extends RemovableFilter {
  private static final long HEALTH_SAMPLE = 1 << 16;

  private final CuckooLayout layout;
  private final CuckooTable table;

  CuckooFilter(Attachment attachment, CuckooLayout layout) {
    super(attachment);
    this.layout = layout;
    this.table = new CuckooTable(memory, layout);
  }

  /** Returns the spec of a filter that holds {@code capacity} distinct keys. */
  public static SketchSpec<CuckooFilter> spec(long capacity) {
    return Spec.of(CuckooLayout.sized(capacity));
  }

  @Override
  public Statistics statistics() {
    long keys = fingerprintsIn(layout.buckets());
    double fill = (double) keys / (double) (layout.buckets() * Lanes.COUNT);
    return new Statistics(keys, fill, CuckooLayout.rate(fill), health((double) keys));
  }

  @Override
  public Health health() {
    long sample = Math.min(HEALTH_SAMPLE, layout.buckets());
    return health((double) fingerprintsIn(sample) * (double) layout.buckets() / (double) sample);
  }

  private Health health(double keys) {
    return keys <= 1.01 * (double) layout.capacity()
        ? Health.OK
        : new Health(
            Health.Status.WARNING,
            "past its capacity, so adds may be refused; remove keys, or rebuild it with a larger capacity");
  }

  private long fingerprintsIn(long buckets) {
    memory.requireOpen();
    long free = 0;
    for (long bucket = 0; bucket < buckets; bucket++) {
      free +=
          Long.bitCount(
              Lanes.equalTo(memory.getPlain(CuckooLayout.BUCKETS_OFFSET + bucket * Long.BYTES), 0));
    }
    return buckets * Lanes.COUNT - free;
  }

  @Override
  protected void copyBodyTo(Memory target) {
    new CuckooCopy(table, new CuckooTable(target, layout)).run();
  }

  @Override
  boolean containsHash(long hash) {
    return table.contains(table.segment(hash), table.bucket(hash), CuckooTable.fingerprint(hash));
  }

  @Override
  boolean removeHash(long hash) {
    return table.remove(table.segment(hash), table.bucket(hash), CuckooTable.fingerprint(hash));
  }

  @Override
  boolean addHash(long hash) {
    if (!table.add(
        table.segment(hash),
        table.bucket(hash),
        CuckooTable.fingerprint(hash),
        CuckooTable.SEARCH_DEPTH)) {
      throw refusal(hash);
    }
    return true;
  }

  private UpdateRefusedException refusal(long hash) {
    return table.holdsOnly(table.segment(hash), table.bucket(hash), CuckooTable.fingerprint(hash))
        ? new TooManyCopiesException()
        : new SketchFullException(
            "the cuckoo filter is full (capacity %d); remove keys, or rebuild it with a larger capacity"
                .formatted(layout.capacity()));
  }

  @Override
  void prefetch(KeyGroups group) {
    if (!Memory.fitsCache(memory.size())) {
      table.prefetch(group);
    }
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    table.containsGroup(group, answers);
  }
}
