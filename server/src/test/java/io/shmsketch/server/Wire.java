package io.shmsketch.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A client that shows replies as they are on the wire, such as {@code *[$a :1 _]}. Each character
 * of its text is one byte.
 */
final class Wire implements AutoCloseable {
  /** A reply: its first byte, and then either its text or its items. */
  record Answer(char kind, String text, List<Answer> items) {
    boolean isAggregate() {
      return "*%~".indexOf(kind) >= 0 && text.isEmpty();
    }

    @Override
    public String toString() {
      return isAggregate()
          ? items.stream().map(Answer::toString).collect(Collectors.joining(" ", kind + "[", "]"))
          : kind + text;
    }
  }

  private final SocketChannel channel;
  private final InputStream in;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();

  Wire(Path socket) throws IOException {
    this(UnixDomainSocketAddress.of(socket));
  }

  Wire(SocketAddress address) throws IOException {
    channel = SocketChannel.open(address);
    in = new BufferedInputStream(Channels.newInputStream(channel), 1 << 16);
  }

  /** Runs a command whose words are parted by spaces. */
  String run(String command) throws IOException {
    return call((Object[]) command.split(" ", -1));
  }

  String call(Object... words) throws IOException {
    return queue(words).answer().toString();
  }

  Wire queue(Object... words) {
    raw("*" + words.length + "\r\n");
    for (Object word : words) {
      raw("$" + word.toString().length() + "\r\n" + word + "\r\n");
    }
    return this;
  }

  Wire raw(String bytes) {
    unsent.writeBytes(bytes.getBytes(ISO_8859_1));
    return this;
  }

  Wire send() throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(unsent.toByteArray());
    unsent.reset();
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
    return this;
  }

  void closeOutput() throws IOException {
    send().channel.shutdownOutput();
  }

  String next() throws IOException {
    return answer().toString();
  }

  Answer answer() throws IOException {
    send();
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException("the server closed the connection");
      }
      line.append((char) c);
    }
    char kind = line.charAt(0);
    String text = line.substring(1, line.length() - 1);
    if ("$=*%~".indexOf(kind) < 0 || text.equals("-1")) {
      return new Answer(kind, text, List.of());
    }
    int size = Integer.parseInt(text);
    if (kind == '$' || kind == '=') {
      String bulk = new String(in.readNBytes(size), ISO_8859_1);
      in.skipNBytes(2);
      return new Answer(kind, bulk, List.of());
    }
    List<Answer> items = new ArrayList<>();
    while (items.size() < (kind == '%' ? 2 * size : size)) {
      items.add(answer());
    }
    return new Answer(kind, "", items);
  }

  /** Returns the texts of a command's array. */
  List<String> texts(Object... words) throws IOException {
    return queue(words).answer().items.stream().map(Answer::text).toList();
  }

  boolean isAtEnd() throws IOException {
    return in.read() < 0;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
