package io.shmsketch.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A minimal client for a {@link RedisServer}. */
public class RedisConnection implements AutoCloseable {
  private final SocketChannel socket;
  private final InputStream in;
  private final OutputStream out;

  /** Connects to a Unix socket, waiting a few seconds for the server to listen. */
  public RedisConnection(Path address) throws IOException {
    socket = connect(address);
    in = new BufferedInputStream(Channels.newInputStream(socket), 1 << 16);
    out = new BufferedOutputStream(Channels.newOutputStream(socket), 1 << 16);
  }

  private static SocketChannel connect(Path address) throws IOException {
    for (int attempt = 0; ; attempt++) {
      try {
        return SocketChannel.open(UnixDomainSocketAddress.of(address));
      } catch (IOException notYet) {
        if (attempt == 1000) {
          throw notYet;
        }
        LockSupport.parkNanos(10_000_000);
      }
    }
  }

  /** Sends a command and returns its reply. */
  public Object call(Object... words) throws IOException {
    send(words);
    return reply();
  }

  /** Queues a command. A {@code byte[]} goes as it is, and anything else as text. */
  public void send(Object... words) throws IOException {
    out.write(("*" + words.length + "\r\n").getBytes(US_ASCII));
    for (Object word : words) {
      byte[] bytes = word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
      out.write(("$" + bytes.length + "\r\n").getBytes(US_ASCII));
      out.write(bytes);
      out.write('\r');
      out.write('\n');
    }
  }

  /**
   * Returns a {@code Long}, {@code byte[]}, {@code List}, or a {@code String}: nil, status or
   * error.
   */
  public Object reply() throws IOException {
    out.flush();
    int kind = in.read();
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException("redis-server closed the connection");
      }
      line.append((char) c);
    }
    String text = line.toString().strip();
    if (kind == '+' || kind == '-') {
      return text;
    }
    long number = Long.parseLong(text);
    if (kind == ':') {
      return number;
    }
    if (number < 0) {
      return "nil";
    }
    if (kind == '$') {
      byte[] bytes = in.readNBytes((int) number);
      in.skipNBytes(2);
      return bytes;
    }
    List<Object> items = new ArrayList<>();
    while (items.size() < number) {
      items.add(reply());
    }
    return items;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
