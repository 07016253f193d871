package io.shmsketch.exact;

import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/** The parameters of {@link CounterMap}. */
record CounterMapLayout(TableSize size, long ttlMillis) implements LifetimeLayout<CounterMap> {
  static final TypeDescriptor<CounterMap> TYPE =
      new TypeDescriptor<>(
          "counters",
          CounterMap.class,
          words -> LifetimeLayout.decode(words, CounterMapLayout::new),
          LifetimeLayout.OPTIONS,
          options ->
              Spec.withRandomSeed(
                  new CounterMapLayout(TableSize.of(options), LifetimeLayout.ttl(options))),
          CounterMap::spec);

  @Override
  public TypeDescriptor<CounterMap> type() {
    return TYPE;
  }

  @Override
  public TableLayout<CounterMap> withSize(TableSize other) {
    return new CounterMapLayout(other, ttlMillis);
  }

  @Override
  public int valueBytes() {
    return Long.BYTES;
  }

  @Override
  public String accuracy() {
    return "exact counts " + reach();
  }

  @Override
  public CounterMap attach(Attachment attachment, OldTable.@Nullable Shape old) {
    return new CounterMap(attachment, this, old);
  }
}
