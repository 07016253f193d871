package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

/** Who may connect, and where. */
class AccessTest extends ServerFixture {
  static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @Test
  void theSocketAndNewFilesHaveTheStoresPermissions() throws IOException {
    assertThat(server.address()).isEmpty();
    assertThat(modeOf(server.socket())).isEqualTo("rw-------");
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwx---"));
    restart(options -> options.socket(scratch.resolve("elsewhere")));
    expect("PFADD p a", ":1");
    assertThat(modeOf(server.socket())).isEqualTo("rw-rw----");
    assertThat(modeOf(store.pathOf("p"))).isEqualTo("rw-rw----");
    server.close();
    assertThat(server.socket()).doesNotExist();
  }

  @Test
  void tcpNeedsAPassword() throws IOException {
    assertThatThrownBy(() -> restart(options -> options.tcp(LOOPBACK)))
        .hasMessageContaining("needs a password");
    restart(options -> options.tcp(LOOPBACK).password("sesame"));
    try (Wire tcp = new Wire(server.address().orElseThrow())) {
      assertThat(tcp.run("SET a 1")).startsWith("-NOAUTH");
      assertThat(tcp.run("HELLO 3 AUTH default sesame")).startsWith("%[");
      assertThat(tcp.run("GET a")).isEqualTo("_");
    }
    expect(
        """
        MULTI => -NOAUTH ...
        HELLO 3 => -NOAUTH ...
        AUTH sesam => -WRONGPASS ...
        AUTH root sesame => -WRONGPASS ...
        AUTH sesame => +OK
        PING => +PONG
        RESET => +RESET
        PING => -NOAUTH ...
        """);
    assertThat(client.raw("*1\r\n$20000\r\n").next()).contains("over the limit of 16384 bytes");
  }

  @Test
  void anHttpRequestRunsNoCommand() throws IOException {
    Wire browser = connect().raw("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET a 1\r\n");
    assertThat(browser.next()).contains("not an HTTP server");
    assertThat(browser.isAtEnd()).isTrue();
    expect("EXISTS a", ":0");
  }

  @Test
  void onlyTheSocketOfADeadServerIsReplaced() throws IOException {
    assertThatThrownBy(() -> SketchServer.start(new ServerOptions(directory)))
        .hasMessageContaining("another server is serving it");
    ServerOptions second = new ServerOptions(scratch.resolve("second"));
    assertThatThrownBy(() -> SketchServer.start(second.socket(server.socket())))
        .hasMessageContaining("another server is listening");
    Path letter = Files.writeString(scratch.resolve("letter"), "keep me");
    assertThatThrownBy(() -> SketchServer.start(second.socket(letter)))
        .hasMessageContaining("is not a socket");
    assertThat(letter).hasContent("keep me");
    expect("PING", "+PONG");

    Path stale = scratch.resolve("stale");
    ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(stale))
        .close();
    restart(options -> options.socket(stale));
    expect("PING", "+PONG");
  }

  private static String modeOf(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
