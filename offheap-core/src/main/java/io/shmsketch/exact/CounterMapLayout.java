package io.shmsketch.exact;

import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.Optional;
import org.agrona.concurrent.SystemEpochClock;

/** The parameters of {@link CounterMap}. */
record CounterMapLayout(TableSize size) implements TableLayout<CounterMap> {
  static final TypeDescriptor<CounterMap> TYPE =
      new TypeDescriptor<>(
          "counters",
          CounterMap.class,
          words -> new CounterMapLayout(TableSize.decode(words)),
          TableSize.OPTIONS,
          options -> Spec.withRandomSeed(new CounterMapLayout(TableSize.of(options))),
          CounterMap::spec);

  @Override
  public TypeDescriptor<CounterMap> type() {
    return TYPE;
  }

  @Override
  public Optional<Layout<CounterMap>> withCapacity(long capacity) {
    return Optional.of(new CounterMapLayout(size.withCapacity(capacity)));
  }

  @Override
  public String accuracy() {
    return "exact counts " + size.reach();
  }

  @Override
  public CounterMap attach(Attachment attachment) {
    return new CounterMap(attachment, size, SystemEpochClock.INSTANCE);
  }
}
