package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.skiplist.NodeLayout;
import java.util.List;

/** The layout of a structure whose body is a transaction engine, and whose data is a skip list. */
public interface SkipListBody<T extends Sketch> extends Layout<T> {
  NodeLayout nodes();

  @Override
  default List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", nodes().capacity()),
        Parameter.asked("max-key-bytes", maxKeyBytes()));
  }

  @Override
  default long bodyBytes() {
    return nodes().bytes();
  }

  @Override
  default int maxKeyBytes() {
    return nodes().maxKeyBytes();
  }

  @Override
  default CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }
}
