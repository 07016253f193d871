package io.shmsketch.server.internal.net;

import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Sends the replies of several clients together. Waking a process that waits for a reply costs more
 * than a dozen commands, and one process often has many connections. Replies wait only while other
 * clients have requests ready, and then not for long.
 */
final class Flushes implements Runnable {
  private static final long MAX_DELAY_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  private final List<Channel> due = new ArrayList<>();
  private long firstNanos;

  /** Flushes a channel once the event loop has been through the sockets that are ready. */
  void later(Channel channel) {
    if (due.isEmpty()) {
      firstNanos = System.nanoTime();
      channel.eventLoop().execute(this);
    }
    due.add(channel);
  }

  /** Must come before each client's turn. */
  void flushIfLate() {
    if (!due.isEmpty() && System.nanoTime() - firstNanos > MAX_DELAY_NANOS) {
      run();
    }
  }

  /** A flush can give its client a turn, which may come back here. */
  @Override
  public void run() {
    while (!due.isEmpty()) {
      due.remove(0).flush();
    }
  }
}
