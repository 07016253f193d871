package io.shmsketch.server.internal.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** Opens the sockets that clients connect to. They close when the event loop stops. */
public final class Listeners {
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(8 * 1024, 16 * 1024);
  private static final int FILE_KIND_SHIFT = 12;
  private static final int SOCKET_KIND = 12;

  private final EventLoopGroup group;
  private final Clients clients;

  public Listeners(EventLoopGroup group, Clients clients) {
    this.group = group;
    this.clients = clients;
  }

  /** Listens on a port, and returns the address that it got. */
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    String name = address.getHostString() + ":" + address.getPort();
    return (InetSocketAddress) bind(NioServerSocketChannel::new, address, name).localAddress();
  }

  /**
   * Listens on a Unix socket, in place of any that a killed server has left. The socket is made in
   * a private directory and then moved, so nobody can connect before it has its permissions.
   */
  public void listen(Path socket, StorePermissions permissions) throws IOException {
    requireFree(socket);
    String hidden = "." + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    Path directory =
        Files.createDirectory(
            socket.resolveSibling(hidden),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path draft = directory.resolve("s");
    try {
      bind(NioServerDomainSocketChannel::new, UnixDomainSocketAddress.of(draft), socket.toString());
      permissions.applyTo(draft);
      Files.move(draft, socket, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
      Files.delete(directory);
    }
  }

  private static void requireFree(Path socket) throws IOException {
    if (!Files.exists(socket, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    int mode = (Integer) Files.getAttribute(socket, "unix:mode", LinkOption.NOFOLLOW_LINKS);
    if (mode >> FILE_KIND_SHIFT != SOCKET_KIND) {
      throw new FileSystemException(socket.toString(), null, "it exists, and is not a socket");
    }
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
    } catch (ConnectException nobodyListens) {
      return;
    }
    throw new FileSystemException(socket.toString(), null, "another server is listening there");
  }

  private Channel bind(ChannelFactory<ServerChannel> kind, SocketAddress address, String name)
      throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(group)
            .channelFactory(kind)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    if (address instanceof InetSocketAddress) {
                      channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
                    }
                    channel.pipeline().addLast(clients.newConnection());
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen on " + name + ": " + bound.cause().getMessage(), bound.cause());
    }
    return bound.channel();
  }
}
