package io.shmsketch.server.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;

/**
 * A buffer for the next read or write of any socket. Most are over before the next begins, and for
 * those this is far cheaper than Netty's allocator.
 */
final class SharedBuffer {
  static final int BYTES = 128 * 1024;

  private final ByteBuf buffer = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(BYTES));

  /** Returns an empty buffer of at least a size, which the caller releases. */
  ByteBuf take(int size) {
    return buffer.refCnt() == 1 && size <= BYTES
        ? buffer.clear().retain()
        : ByteBufAllocator.DEFAULT.ioBuffer(size);
  }
}
