package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Tenancy;
import io.shmsketch.internal.window.SharedClock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One key's term in one {@link Region}, with the handle on its sketch. */
final class Resident<T extends Sketch> implements Tenancy {
  private final Residents<T> map;
  final Memory memory;
  final long offset;
  final long ticket;

  /** A windowed sketch follows its key to another region, so only that keeps the key. */
  private final byte @Nullable [] key;

  final T sketch;

  Resident(Residents<T> map, Region region, long ticket, byte @Nullable [] key) {
    this.map = map;
    this.memory = region.memory();
    this.offset = region.offset();
    this.ticket = ticket;
    this.key = key;
    this.sketch = map.attach(region, ticket, key == null ? null : this);
  }

  @Override
  public boolean isHeld() {
    return Region.isSameTerm(memory.getVolatile(offset), ticket);
  }

  boolean isPresent() {
    long lease = memory.getVolatile(offset);
    return Region.isSameTerm(lease, ticket) && map.lasts(lease, false);
  }

  @Override
  public long ticket() {
    return ticket;
  }

  @Override
  public SharedClock mapTime() {
    return map.table.time;
  }

  @Override
  public void renew(long millis) {
    long until = map.record(millis);
    while (true) {
      long lease = memory.getVolatile(offset);
      if (!Region.isSameTerm(lease, ticket)) {
        throw Lost.INSTANCE;
      }
      boolean longEnough = Region.until(lease) >= until && Region.until(lease) != Region.FOREVER;
      if (longEnough || memory.compareAndSet(offset, lease, (lease & Region.TERM_MASK) | until)) {
        return;
      }
    }
  }

  @Override
  public Sketch find(boolean create) {
    return map.follow(Objects.requireNonNull(key), create);
  }
}
