package io.shmsketch.chronicle;

import io.shmsketch.KeyAccess;
import java.nio.ByteOrder;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.RandomDataInput;

/**
 * Lets a sketch hash a key where it lies in Chronicle's memory. A native store does not check its
 * bounds, so this class does, or a wrong length could crash the JVM.
 */
final class BytesAccess implements KeyAccess<RandomDataInput> {
  private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  @Override
  public byte getByte(RandomDataInput source, long index) {
    return source.readByte(checked(source, index, Byte.BYTES));
  }

  @Override
  public int getInt(RandomDataInput source, long index) {
    int value = source.readInt(checked(source, index, Integer.BYTES));
    return LITTLE_ENDIAN ? value : Integer.reverseBytes(value);
  }

  @Override
  public long getLong(RandomDataInput source, long index) {
    long value = source.readLong(checked(source, index, Long.BYTES));
    return LITTLE_ENDIAN ? value : Long.reverseBytes(value);
  }

  private static long checked(RandomDataInput source, long index, int bytes) {
    long end = source instanceof Bytes ? source.readLimit() : source.realCapacity();
    Objects.checkFromIndexSize(index - source.start(), bytes, end - source.start());
    return index;
  }
}
