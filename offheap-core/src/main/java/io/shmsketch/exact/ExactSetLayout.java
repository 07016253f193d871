package io.shmsketch.exact;

import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/** The parameters of {@link ExactSet}. */
record ExactSetLayout(TableSize size, long ttlMillis) implements LifetimeLayout<ExactSet> {
  static final TypeDescriptor<ExactSet> TYPE =
      new TypeDescriptor<>(
          "exact-set",
          ExactSet.class,
          words -> LifetimeLayout.decode(words, ExactSetLayout::new),
          LifetimeLayout.OPTIONS,
          options ->
              Spec.withRandomSeed(
                  new ExactSetLayout(TableSize.of(options), LifetimeLayout.ttl(options))),
          ExactSet::spec);

  @Override
  public TypeDescriptor<ExactSet> type() {
    return TYPE;
  }

  @Override
  public TableLayout<ExactSet> withSize(TableSize other) {
    return new ExactSetLayout(other, ttlMillis);
  }

  @Override
  public int valueBytes() {
    return 0;
  }

  @Override
  public String accuracy() {
    return "exact membership " + reach();
  }

  @Override
  public ExactSet attach(Attachment attachment, OldTable.@Nullable Shape old) {
    return new ExactSet(attachment, this, old);
  }
}
