package io.shmsketch.exact;

import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import java.util.List;

/** The layout of a structure whose body is one table. */
interface TableLayout<T extends ExactTable> extends Layout<T> {
  TableSize size();

  @Override
  default List<Parameter> parameters() {
    return size().parameters();
  }

  @Override
  default long bodyBytes() {
    return size().bodyBytes();
  }

  @Override
  default int maxKeyBytes() {
    return size().maxKeyBytes();
  }

  @Override
  default boolean grows() {
    return size().grows();
  }

  /** A head may reach the disk before the record that it refers to. */
  @Override
  default CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }
}
