package io.shmsketch.server.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.shmsketch.server.internal.dispatch.Failures;
import io.shmsketch.server.internal.dispatch.Loop;
import io.shmsketch.server.internal.dispatch.Session;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.server.internal.resp.RequestParser;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One client. In its <em>turn</em>, its requests are run in order until the input runs out, a
 * command has to wait, the turn's time is up, or the client has stopped taking replies.
 *
 * <p>A client that is ahead of the server is slowed by not being read. But one that takes no
 * replies is still read, up to a limit: many write a whole pipeline before they read anything, and
 * would otherwise wait for the server while it waited for them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel
final class Connection extends ChannelInboundHandlerAdapter {
  /** Replies are sent when there are so many bytes of them, and so much input is read ahead. */
  private static final int BATCH_BYTES = 64 * 1024;

  /**
   * Reading the clock costs a tenth of a command, so it is read at doubling intervals up to this.
   */
  private static final int COMMANDS_PER_CLOCK = 16;

  /** The replies to fewer commands are flushed at once, and do not wait for other clients'. */
  private static final int MIN_PIPELINE = 8;

  /** How long a client has to read its last reply, once that has been sent. */
  private static final int LINGER_SECONDS = 2;

  long accountedBytes;

  private final Clients clients;
  private final Session session;
  private RequestParser parser = new RequestParser();
  private @Nullable Future<?> timeout;
  private int commandsInTurn;
  private boolean inTurn;
  private boolean turnDue;
  private boolean inputEnded;

  /** Whether the last reply has been written. Any more input is dropped. */
  private boolean ending;

  private boolean allSent;

  @SuppressWarnings("NullAway.Init") // Netty calls handlerAdded before anything else
  private Channel channel;

  Connection(Clients clients, long id) {
    this.clients = clients;
    this.session = new Session(id, !clients.needPassword, this::takeTurn);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
    channel.config().setRecvByteBufAllocator(new Reads(clients.input, this::endInput));
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    if (!clients.admit(this)) {
      refuse("ERR max number of clients reached");
    } else if (!session.authenticated) {
      after(Limits.PASSWORD_SECONDS, this::closeUnlessAuthenticated);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    clients.remove(this);
    cancelTimeout();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    try {
      if (!ending) {
        parser.append(bytes);
      }
    } finally {
      bytes.release();
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    takeTurn();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      takeTurn();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      Failures.warn("a client was disconnected: " + cause);
    }
    close();
  }

  void close() {
    channel.close();
  }

  /** A client that has closed its half of the socket still gets the replies that it is owed. */
  private void endInput() {
    inputEnded = true;
    setReading(false);
    if (allSent) {
      close();
    }
  }

  private void setReading(boolean wanted) {
    boolean reads = wanted && !inputEnded;
    if (reads != channel.config().isAutoRead()) {
      channel.config().setAutoRead(reads);
    }
  }

  private void takeTurn() {
    if (!inTurn) { // A flush can give another client a turn, and turns must not nest.
      clients.flushes.flushIfLate();
    }
    if (inTurn || ending || !channel.isActive()) {
      return;
    }
    inTurn = true;
    commandsInTurn = 0;
    Reply reply = clients.reply;
    reply.useResp3(session.resp3);
    try {
      boolean needsInput = !turnDue && runRequests(reply);
      send(reply, commandsInTurn < MIN_PIPELINE);
      planNextTurn(needsInput);
    } catch (Refusal unreadable) {
      refuse(unreadable.text());
    } catch (RuntimeException | VirtualMachineError e) {
      channel.pipeline().fireExceptionCaught(e);
    } finally {
      reply.clear();
      inTurn = false;
    }
  }

  /** Returns whether it stopped for want of input. */
  private boolean runRequests(Reply reply) {
    long began = System.nanoTime();
    clients.dispatcher.beginTurn();
    while (canRun()) {
      int ran = runNext(reply);
      if (ran == 0) {
        return true;
      }
      if (reply.length() >= BATCH_BYTES) {
        send(reply, true);
      }
      commandsInTurn += ran;
      int count = commandsInTurn;
      boolean readsClock =
          ran > 1 || count % COMMANDS_PER_CLOCK == 0 || Integer.bitCount(count) == 1;
      if (readsClock && parser.unread() > 0 && Loop.isTurnOver(began)) {
        break;
      }
    }
    return false;
  }

  /** Runs the next request, or several at once. Returns how many, which is 0 for want of input. */
  private int runNext(Reply reply) {
    if (!session.isUnanswered()) {
      boolean beginsGroup = parser.isBetweenGroups();
      if (!parser.next(session.authenticated)) {
        return 0;
      }
      int answered = beginsGroup ? clients.dispatcher.beginGroup(session, parser, reply) : 0;
      if (answered > 0) {
        return answered;
      }
      requireNotHttp(parser.request().word(0));
    }
    clients.dispatcher.dispatch(session, parser.request(), reply);
    return 1;
  }

  private boolean canRun() {
    return !session.isWaiting() && !session.quitting && channel.isWritable();
  }

  private void planNextTurn(boolean needsInput) {
    if (session.quitting || (needsInput && inputEnded)) {
      end();
      return;
    }
    int limit = session.authenticated ? Limits.PIPELINE_BYTES : Limits.SHORT_COMMAND_BYTES;
    if (!channel.isWritable() && parser.unread() > limit) {
      throw Refusal.tooLarge("a pipeline whose replies are not being read", limit, "bytes");
    }
    if (!needsInput && !turnDue && canRun()) {
      turnDue = true;
      clients.loop.later(
          () -> {
            turnDue = false;
            takeTurn();
          });
    }
    setReading(needsInput || !channel.isWritable() || parser.unread() < BATCH_BYTES);
    account();
  }

  private void account() {
    long unsent = channel.isOpen() ? channel.bytesBeforeWritable() : 0;
    clients.account(this, parser.footprint() + session.footprint() + unsent);
  }

  /** A web page can make a browser post to a port, and the lines of the body would be commands. */
  private static void requireNotHttp(Bytes name) {
    if (name.is("POST") || name.is("HOST:")) {
      throw new Refusal("ERR Protocol error: this is not an HTTP server");
    }
  }

  private void send(Reply reply, boolean atOnce) {
    if (reply.length() > 0) {
      ByteBuf bytes = clients.output.take(reply.length());
      bytes.writeBytes(reply.array(), 0, reply.length());
      reply.clear();
      channel.write(bytes, channel.voidPromise());
      if (atOnce) {
        channel.flush();
      } else {
        clients.flushes.later(channel);
      }
    }
  }

  private void refuse(String error) {
    clients.reply.error(error);
    send(clients.reply, true);
    end();
  }

  /** Closing a socket that has unread input can destroy the last reply, so input is drained. */
  private void end() {
    ending = true;
    parser = new RequestParser();
    session.discardTransaction();
    setReading(true);
    account();
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            sent -> {
              allSent = true;
              if (inputEnded || !sent.isSuccess()) {
                close();
              } else {
                ((DuplexChannel) channel).shutdownOutput();
                after(LINGER_SECONDS, this::close);
              }
            });
  }

  private void closeUnlessAuthenticated() {
    if (!session.authenticated) {
      close();
    }
  }

  private void after(int seconds, Runnable action) {
    cancelTimeout();
    timeout = channel.eventLoop().schedule(action, seconds, TimeUnit.SECONDS);
  }

  private void cancelTimeout() {
    if (timeout != null) {
      timeout.cancel(false);
    }
  }
}
