package io.shmsketch.exact;

import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.Optional;
import org.agrona.concurrent.SystemEpochClock;

/** The parameters of {@link ExactSet}. */
record ExactSetLayout(TableSize size) implements TableLayout<ExactSet> {
  static final TypeDescriptor<ExactSet> TYPE =
      new TypeDescriptor<>(
          "exact-set",
          ExactSet.class,
          words -> new ExactSetLayout(TableSize.decode(words)),
          TableSize.OPTIONS,
          options -> Spec.withRandomSeed(new ExactSetLayout(TableSize.of(options))),
          ExactSet::spec);

  @Override
  public TypeDescriptor<ExactSet> type() {
    return TYPE;
  }

  @Override
  public Optional<Layout<ExactSet>> withCapacity(long capacity) {
    return Optional.of(new ExactSetLayout(size.withCapacity(capacity)));
  }

  @Override
  public String accuracy() {
    return "exact membership " + size.reach();
  }

  @Override
  public ExactSet attach(Attachment attachment) {
    return new ExactSet(attachment, size, SystemEpochClock.INSTANCE);
  }
}
