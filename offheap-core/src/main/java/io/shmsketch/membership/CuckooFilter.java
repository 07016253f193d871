package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.kernel.cuckoo.CuckooTable;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/**
 * A filter that can remove keys, and takes about 17 bits per key for a false-positive rate of
 * 0.012%. It is the cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher. An add that finds no
 * room throws {@link SketchFullException}, in bounded time and with nothing lost. A ninth copy of
 * one key throws {@link TooManyCopiesException}.
 *
 * <p>Adds move other keys about, so a machine crash that saves only some pages can lose them.
 * Opening a filter to which that may have happened fails, unless a snapshot restores it.
 */
public final class CuckooFilter extends RemovableFilter {
  private static final long HEALTH_SAMPLE = 1 << 16;

  private final CuckooLayout layout;
  private final CuckooTable table;

  CuckooFilter(Attachment attachment, CuckooLayout layout) {
    super(attachment);
    this.layout = layout;
    this.table = new CuckooTable(memory, body, layout.segments(), layout.bucketsPerSegment());
  }

  /** Returns the spec of a filter that holds {@code capacity} distinct keys. */
  public static SketchSpec<CuckooFilter> spec(long capacity) {
    return Spec.of(CuckooLayout.sized(capacity));
  }

  @Override
  public Statistics statistics() {
    long keys = table.fingerprintsIn(layout.buckets());
    double fill = (double) keys / (double) (layout.buckets() * Lanes.COUNT);
    return new Statistics(keys, fill, CuckooTable.rate(fill), health((double) keys));
  }

  @Override
  public Health health() {
    long sample = Math.min(HEALTH_SAMPLE, layout.buckets());
    return health(
        (double) table.fingerprintsIn(sample) * (double) layout.buckets() / (double) sample);
  }

  private Health health(double keys) {
    return keys <= 1.01 * (double) layout.capacity()
        ? Health.OK
        : new Health(
            Health.Status.WARNING,
            "past its capacity, so adds may be refused; remove keys, or rebuild it with a larger capacity");
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    table.copyTo(target, targetBody);
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return table.contains(hash);
  }

  @Override
  int countHash(long hash) {
    memory.refresh();
    return table.count(hash);
  }

  @Override
  boolean removeHash(long hash) {
    return table.remove(hash);
  }

  @Override
  boolean addHash(long hash) {
    if (!table.add(hash)) {
      throw refusal(hash);
    }
    return true;
  }

  private UpdateRefusedException refusal(long hash) {
    return table.isFullOf(hash)
        ? new TooManyCopiesException()
        : new SketchFullException(
            "the cuckoo filter is full (capacity %d); remove keys, or rebuild it with a larger capacity"
                .formatted(layout.capacity()));
  }

  @Override
  void prefetch(KeyGroups group) {
    table.prefetch(group);
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    table.containsGroup(group, answers);
  }
}
