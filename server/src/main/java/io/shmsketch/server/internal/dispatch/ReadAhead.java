package io.shmsketch.server.internal.dispatch;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.dispatch.Command.Probe;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Request;
import io.shmsketch.server.internal.resp.RequestParser;
import org.jspecify.annotations.Nullable;

/**
 * Speeds up a pipeline on a large table. A single command mostly waits for memory, but the keys of
 * the next ones are in the input already, so the table can be asked to fetch them all at once. This
 * is only a hint: it changes nothing, and leaves any mistake for the command itself to report.
 */
final class ReadAhead {
  /** Less input than this has too few commands to gain anything. */
  private static final int MIN_INPUT_BYTES = 192;

  /** A smaller table is mostly in the cache already. */
  private static final long MIN_TABLE_BYTES = 1 << 20;

  private final Commands commands;
  private final Keyspace keys;
  private final Request request = new Request();
  private final KeyBatch batch = new KeyBatch();

  ReadAhead(Commands commands, Keyspace keys) {
    this.commands = commands;
    this.keys = keys;
  }

  /** Looks at the group of requests that a parser has just begun. */
  void prefetch(RequestParser parser) {
    if (parser.unread() < MIN_INPUT_BYTES) {
      return;
    }
    batch.clear();
    try {
      Sketch table = collect(parser);
      if (table instanceof ExactTable exact) {
        exact.prefetch(batch);
      } else if (table instanceof SkipListSet sorted) {
        sorted.prefetch(batch);
      }
    } catch (IllegalArgumentException | IllegalStateException | InternalError bad) {
      // The command meets the same problem in its turn.
    } finally {
      request.release();
    }
  }

  /** Gathers keys for as long as the commands use one table, and returns that. */
  private @Nullable Sketch collect(RequestParser parser) {
    Sketch table = null;
    for (int place = 0; place >= 0; ) {
      place = parser.peek(place, request);
      Command command = commands.named(request.word(0));
      Probe probe = command == null ? Probe.NOTHING : command.probe();
      if (probe == Probe.NOTHING || request.size() < (probe == Probe.KEY ? 2 : 3)) {
        break;
      }
      Sketch used = probe == Probe.KEY ? keys.stringsIfOpen() : keys.sketchIfOpen(request.word(1));
      if (used == null || (table == null ? isSmall(used) : !used.equals(table))) {
        break;
      }
      table = used;
      Bytes word =
          request.word(probe == Probe.KEY ? 1 : probe == Probe.MEMBER ? 2 : request.size() - 1);
      batch.add(word.array(), word.offset(), Math.min(word.length(), Limits.KEY_BYTES));
    }
    return table;
  }

  private static boolean isSmall(Sketch table) {
    return table.sizeInBytes() < MIN_TABLE_BYTES;
  }
}
