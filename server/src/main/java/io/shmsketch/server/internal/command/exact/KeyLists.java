package io.shmsketch.server.internal.command.exact;

import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Listing;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Glob;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code SCAN}, {@code KEYS} and {@code DBSIZE}, each as one walk through the keys. */
public final class KeyLists {
  private static final int KEYS_PER_STEP = 128;

  /** About what a key takes in a reply, besides its bytes. */
  private static final int FRAMING_BYTES = 8;

  private final Listing listing;

  /** Which keys to keep, if any. */
  private final @Nullable Glob pattern;

  private final List<Bytes> found = new ArrayList<>();
  private long foundBytes;
  private long seen;
  private long cursor;

  private KeyLists(Call call, long cursor, @Nullable Glob pattern) {
    this.listing = call.keys().listing();
    this.cursor = cursor;
    this.pattern = pattern;
  }

  public static void scan(Call call) throws IOException {
    long cursor = ScanOptions.cursor(call.word(1));
    ScanOptions options = ScanOptions.read(call, 2);
    KeyLists walk = new KeyLists(call, cursor, options.pattern());
    int[] steps = new int[1];
    call.readInSteps(
        reply -> {
          boolean done =
              walk.step(Math.min(options.count(), KEYS_PER_STEP), options.type())
                  || Math.max(walk.seen, steps[0]++) >= options.count();
          if (done) {
            ScanOptions.reply(reply, walk.cursor, walk.found);
          }
          return done;
        });
  }

  public static void keys(Call call) throws IOException {
    KeyLists walk = new KeyLists(call, 0, new Glob(call.word(1)));
    walk.toEnd(call, reply -> ScanOptions.list(reply, walk.found));
  }

  public static void dbsize(Call call) throws IOException {
    KeyLists walk = new KeyLists(call, 0, null);
    walk.toEnd(call, reply -> reply.integer(walk.seen));
  }

  private void toEnd(Call call, Call.Work answer) throws IOException {
    call.readInSteps(
        reply -> {
          boolean done = step(KEYS_PER_STEP, null);
          if (done) {
            answer.run(reply);
          }
          return done;
        });
  }

  /** Returns whether the walk has reached the end. */
  private boolean step(int count, @Nullable String type) throws IOException {
    cursor = listing.step(cursor, count, type, this::visit);
    if (foundBytes > Limits.REPLY_BYTES) {
      throw Reply.tooLong();
    }
    return cursor == 0;
  }

  private void visit(Bytes key) {
    seen++;
    if (pattern != null && pattern.matches(key)) {
      found.add(key);
      foundBytes += key.length() + FRAMING_BYTES;
    }
  }
}
