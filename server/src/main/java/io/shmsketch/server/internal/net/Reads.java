package io.shmsketch.server.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;

/**
 * Has a channel read into the shared buffer, and reports the end of its input.
 *
 * <p>The end is hidden from Netty, which would close the channel and drop the replies that are
 * still owed. Its own option against that does not work on the Unix sockets of its NIO transport.
 * Whoever is told of the end must stop reading.
 */
@SuppressWarnings("deprecation") // the interface returns the deprecated type
record Reads(SharedBuffer buffer, Runnable onEndOfInput) implements RecvByteBufAllocator {
  @Override
  public Handle newHandle() {
    return new DelegatingHandle(new FixedRecvByteBufAllocator(SharedBuffer.BYTES).newHandle()) {
      @Override
      public ByteBuf allocate(ByteBufAllocator unused) {
        return buffer.take(SharedBuffer.BYTES);
      }

      @Override
      public void lastBytesRead(int bytes) {
        super.lastBytesRead(Math.max(0, bytes));
        if (bytes < 0) {
          onEndOfInput.run();
        }
      }
    };
  }
}
