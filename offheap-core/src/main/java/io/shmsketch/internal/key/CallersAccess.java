package io.shmsketch.internal.key;

import com.dynatrace.hash4j.hashing.ByteAccess;
import io.shmsketch.KeyAccess;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;

/** Presents a caller's {@link KeyAccess} to hash4j. It is borrowed, so it makes no garbage. */
final class CallersAccess extends Scratch implements ByteAccess<Object> {
  private static final ScratchPool<CallersAccess> POOL = new ScratchPool<>(CallersAccess::new);

  private KeyAccess<Object> access = BufferAccess.INSTANCE;

  private CallersAccess() {}

  @SuppressWarnings("unchecked") // it is only given the buffer that came with the accessor
  static CallersAccess borrow(KeyAccess<?> access) {
    CallersAccess adapted = POOL.borrow();
    adapted.access = (KeyAccess<Object>) access;
    return adapted;
  }

  @Override
  public byte getByte(Object source, long index) {
    return access.getByte(source, index);
  }

  @Override
  public int getInt(Object source, long index) {
    return access.getInt(source, index);
  }

  @Override
  public long getLong(Object source, long index) {
    return access.getLong(source, index);
  }

  @Override
  public void close() {
    access = BufferAccess.INSTANCE; // so that the pool does not keep the caller's alive
    super.close();
  }
}
