package io.shmsketch.exact;

import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The parameters of {@link ExactMap}. */
record ExactMapLayout(TableSize size) implements TableLayout<ExactMap> {
  private static final int TYPICAL_VALUE_BYTES = 32;

  static final TypeDescriptor<ExactMap> TYPE =
      new TypeDescriptor<>(
          "exact-map",
          ExactMap.class,
          words -> new ExactMapLayout(TableSize.decode(words, 0)),
          List.of(CAPACITY, MAX_KEY_BYTES),
          options -> Spec.withRandomSeed(new ExactMapLayout(TableSize.of(options))),
          ExactMap::spec);

  @Override
  public TypeDescriptor<ExactMap> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return 1;
  }

  @Override
  public TableLayout<ExactMap> withSize(TableSize other) {
    return new ExactMapLayout(other);
  }

  @Override
  public int valueBytes() {
    return TYPICAL_VALUE_BYTES;
  }

  /** Its values may have any length, so slots of one size would not suit them. */
  @Override
  public TableShape shape() {
    int entryBytes = TableShape.entryBytes(size.keyRoom(), valueBytes());
    return new TableShape(size.capacity(), entryBytes, 0, 0, size.grows());
  }

  @Override
  public Parameter[] ownParameters() {
    return new Parameter[0];
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  /** Its spec does not say how long the values are, so no fixed size could promise a capacity. */
  @Override
  public Optional<Layout<ExactMap>> fixed() {
    return Optional.empty();
  }

  @Override
  public String accuracy() {
    return "exact values for any number of keys";
  }

  @Override
  public ExactMap attach(Attachment attachment, OldTable.@Nullable Shape old) {
    return new ExactMap(attachment, this);
  }
}
