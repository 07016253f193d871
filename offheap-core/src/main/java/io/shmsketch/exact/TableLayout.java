package io.shmsketch.exact;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.legacy.OldLayout;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SizeLimit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The layout of a structure whose body is one table. */
interface TableLayout<T extends ExactTable> extends Layout<T> {
  TableSize size();

  TableLayout<T> withSize(TableSize size);

  /** Returns the length of a typical value. */
  int valueBytes();

  /** Returns the parameters that the type has beside those of its size. */
  Parameter[] ownParameters();

  /** Returns a handle, which reads the bytes of release 2 if it is given their shape. */
  T attach(Attachment attachment, OldTable.@Nullable Shape old);

  @Override
  default T attach(Attachment attachment) {
    return attach(attachment, null);
  }

  /** Returns the layout of release 2 that this one takes the place of. */
  default Layout<T> asOld(long records, long lifeMillis) {
    OldTable.Shape old = OldTable.shape(records, lifeMillis, maxKeyBytes());
    return new OldLayout<>(
        this,
        1,
        size().oldParameters(ownParameters()),
        old.bodyBytes(),
        lifeMillis == 0,
        attachment -> attach(attachment, old));
  }

  default TableShape shape() {
    return size().shape(valueBytes());
  }

  default long sizeLimit() {
    return SizeLimit.of(size().sizeLimit(), shape(), hasTime());
  }

  @Override
  default int version() {
    return 2;
  }

  @Override
  default List<Parameter> parameters() {
    return size().parameters(ownParameters());
  }

  @Override
  default long bodyBytes() {
    var unused = sizeLimit(); // This checks that the table fits it.
    return shape().bodyBytes();
  }

  @Override
  default int maxKeyBytes() {
    return size().maxKeyBytes();
  }

  @Override
  default boolean grows() {
    return size().grows();
  }

  @Override
  default Optional<Layout<T>> withCapacity(long capacity) {
    return Optional.of(withSize(size().withCapacity(capacity)));
  }

  @Override
  default Optional<Layout<T>> withSizeLimit(long bytes) {
    return Optional.of(withSize(size().withSizeLimit(bytes)));
  }

  /** Keys that expire make room for others, so such a table is of use at a fixed size. */
  @Override
  default Optional<Layout<T>> fixed() {
    return hasTime() ? Optional.of(withSize(size().fixed())) : Optional.empty();
  }

  /** A program that asks for the default limit on keys opens a file that has release 2's. */
  @Override
  default boolean tolerates(String parameter, Number existing) {
    return parameter.equals("max-key-bytes")
        && hasTime()
        && maxKeyBytes() == TableShape.DEFAULT_MAX_KEY_BYTES
        && existing.longValue() == Checks.DEFAULT_MAX_KEY_BYTES;
  }

  /** A head may reach the disk before the block that it names. */
  @Override
  default CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }
}
