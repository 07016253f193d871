package io.shmsketch.server.internal.net;

import io.netty.channel.ChannelHandler;
import io.shmsketch.server.internal.dispatch.Dispatcher;
import io.shmsketch.server.internal.dispatch.Loop;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Reply;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;

/** What all connections share, and the limits on them together. Only the event loop uses it. */
public final class Clients {
  final Dispatcher dispatcher;
  final Loop loop;
  final boolean needPassword;

  /** A client's turn leaves this empty, so one serves them all. */
  final Reply reply = new Reply();

  final SharedBuffer input = new SharedBuffer();
  final SharedBuffer output = new SharedBuffer();
  final Flushes flushes = new Flushes();

  private final Set<Connection> connected = new HashSet<>();
  private final int maxClients;
  private long lastId;
  private long bufferBytes;

  public Clients(Dispatcher dispatcher, Loop loop, boolean needPassword, int maxClients) {
    this.dispatcher = dispatcher;
    this.loop = loop;
    this.needPassword = needPassword;
    this.maxClients = maxClients;
  }

  public int count() {
    return connected.size();
  }

  ChannelHandler newConnection() {
    return new Connection(this, ++lastId);
  }

  /** Returns false if there are too many already. */
  boolean admit(Connection connection) {
    return connected.size() < maxClients && connected.add(connection);
  }

  void remove(Connection connection) {
    if (connected.remove(connection)) {
      bufferBytes -= connection.accountedBytes;
    }
  }

  /** Notes what a client holds. Past the limit it is the largest that goes, not the latest. */
  void account(Connection connection, long bytes) {
    if (bytes == connection.accountedBytes || !connected.contains(connection)) {
      return;
    }
    bufferBytes += bytes - connection.accountedBytes;
    connection.accountedBytes = bytes;
    while (bufferBytes > Limits.BUFFER_BYTES) {
      Connection largest =
          Collections.max(connected, Comparator.comparingLong(each -> each.accountedBytes));
      remove(largest);
      largest.close();
    }
  }
}
