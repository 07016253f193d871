package io.shmsketch.server.internal.dispatch;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.StoppedUpdateException;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.server.internal.resp.RequestParser;
import java.io.IOException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A group of pipelined requests that all have the same command and number of words, as a bulk load
 * sends them. Running them as one batch of a sketch finds the sketch once, and copies and hashes
 * each key once. Only the usual case is served so. The first request that is anything else, or that
 * fails, is left with those after it to run on its own, which is also what reports an error.
 */
public final class Series {
  /** Fewer requests do not repay the setting up. */
  private static final int MIN_REQUESTS = 4;

  private static final byte[] NOTHING = {};

  /** Answers a series through {@link #apply} or {@link #answerEach}, or else changes nothing. */
  public interface Handler {
    void run(Series series, Reply reply) throws IOException;
  }

  /** For a handler's results, one for each request. */
  public final boolean[] truths = new boolean[RequestParser.GROUP_REQUESTS];

  public final long[] numbers = new long[RequestParser.GROUP_REQUESTS];

  private final Keyspace keys;
  private final int[] places = new int[RequestParser.GROUP_REQUESTS];
  private final Bytes word = Bytes.of(NOTHING);
  private final KeyBatch batch = new KeyBatch();
  private final RequestParser idle = new RequestParser();
  private RequestParser parser = idle;
  private int size;
  private int answered;

  Series(Keyspace keys) {
    this.keys = keys;
  }

  /**
   * Takes up the group that a parser has just begun. Passes over the requests that it answers, and
   * returns how many.
   */
  int run(RequestParser input, Handler handler, Reply reply) {
    parser = input;
    answered = 0;
    try {
      size = input.placesIfSameSize(places);
      if (size >= MIN_REQUESTS && agreeOn(0)) {
        handler.run(this, reply);
      }
    } catch (IOException | RuntimeException bad) {
      // The request meets the same problem when it runs on its own.
    } catch (InternalError storageFailed) {
      // Nothing says which updates took effect, so none may run again.
      answerEach(i -> reply.error(Failures.replyTo(storageFailed)));
    } finally {
      parser = idle; // Neither of these may keep a client's input alive.
      word.wrap(NOTHING, 0, 0);
    }
    if (answered > 0) {
      input.skipThrough(places[answered - 1]);
    }
    return answered;
  }

  public Keyspace keys() {
    return keys;
  }

  public int size() {
    return size;
  }

  /** Returns how many words each request has. */
  public int words() {
    return parser.request().size();
  }

  /** Returns a word of a request, which is valid until the next is asked for. */
  public Bytes word(int request, int index) {
    return parser.peekWord(places[request], index, word);
  }

  /**
   * Returns the sketch to which all requests add, if they have one key and its members can be taken
   * as they come. A set from which clients have been removing may have to begin anew first.
   */
  public @Nullable Sketch sketchToAdd() throws IOException {
    Bytes key = parser.request().word(1);
    Sketch sketch = agreeOn(1) && !keys.hasShrunk(key) ? keys.sketch(key) : null;
    return sketch == null || sketch.spec().keyType() == KeyType.LONG ? null : sketch;
  }

  /** Returns the key of each request, or null if one of them may be a sketch's. */
  public @Nullable KeyBatch keysOfStrings() throws IOException {
    batch.clear();
    for (int i = 0; i < size; i++) {
      Bytes key = word(i, 1);
      if (keys.mayBeSketch(key)) {
        return null;
      }
      batch.add(key.array(), key.offset(), key.length());
    }
    return batch;
  }

  /** Returns whether all requests have the same word at an index. */
  private boolean agreeOn(int index) {
    Bytes wanted = parser.request().word(index);
    for (int i = 1; i < size; i++) {
      if (!wanted.equals(word(i, index))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the word that each request has at an index. */
  public KeyBatch batchOf(int index) {
    batch.clear();
    for (int i = 0; i < size; i++) {
      Bytes each = word(i, index);
      batch.add(each.array(), each.offset(), each.length());
    }
    return batch;
  }

  /** Makes a batch's updates, one for each request, and answers those that took effect. */
  public void apply(Runnable updates, IntConsumer answer) {
    int applied = size;
    try {
      updates.run();
    } catch (StoppedUpdateException stopped) {
      applied = stopped.applied();
    }
    answerUpTo(applied, answer);
  }

  /** Takes a step for each request, which answers it or else throws and changes nothing. */
  public void answerEach(IntConsumer step) {
    answerUpTo(size, step);
  }

  private void answerUpTo(int end, IntConsumer step) {
    for (; answered < end; answered++) {
      step.accept(answered);
    }
  }
}
