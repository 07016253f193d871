package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** What the commands of the sketches share, whose sizes a client chooses. */
final class Reserving {
  static final String NOT_FOUND = "ERR not found";

  private Reserving() {}

  /** Ends a command by creating a sketch. A key in a map counts as taken, by the map's spec. */
  static void reserve(Call call, SketchSpec<?> spec, int listed, String taken) throws IOException {
    if (call.keys().isInMap(call.key()) || call.keys().exists(call.key())) {
      throw new Refusal(taken);
    }
    create(call, spec, listed, (sketch, reply) -> reply.ok());
  }

  /** Ends a command by creating the sketch of an absent key, and then using it. */
  static <T extends Sketch> void create(
      Call call, SketchSpec<T> spec, int listed, BiConsumer<? super T, Reply> then)
      throws IOException {
    if (spec.sizeInBytes() > Limits.SKETCH_BYTES) {
      throw Refusal.tooLarge(
          "a sketch of " + spec.sizeInBytes() + " bytes", Limits.SKETCH_BYTES, "bytes");
    }
    SketchFile file = call.keys().prepare(call.key(), listed);
    call.runCosting(
        spec.sizeInBytes() + (long) call.size() * Call.MEMBER_COST,
        reply -> {
          try (T sketch = file.openOrCreate(spec)) {
            then.accept(sketch, reply);
          }
        });
  }

  /** Returns whether a command must create a file for its key, or refuses if it may not create. */
  static boolean needsFile(Call call, Class<?> type, boolean creates) throws IOException {
    boolean absent = call.find(type) == null;
    if (absent && !creates) {
      throw new Refusal(NOT_FOUND);
    }
    return absent && !call.keys().isInMap(call.key());
  }

  /** Returns the sketch of a key that must exist. */
  static <T> T reserved(Call call, Bytes key, Class<T> type, String absent) throws IOException {
    T sketch = call.keys().find(key, type);
    if (sketch == null) {
      throw new Refusal(absent);
    }
    return sketch;
  }

  /** As {@link #reserved}, for an update, which gives a key in a map its sketch. */
  static <T extends Sketch> T reservedToAdd(Call call, Class<T> type, String absent)
      throws IOException {
    T sketch = call.find(type);
    if (sketch == null && call.keys().isInMap(call.key())) {
      return call.keys().createInMap(call.key(), type);
    }
    return sketch != null ? sketch : reserved(call, call.key(), type, absent);
  }

  /** Returns the sketches of the words {@code count key...}, which start at word 2. */
  static <T> List<T> sources(Call call, Class<T> type, String absent) throws IOException {
    long count = Numbers.integer(call.word(2), 1, call.size() - 3, "ERR wrong number of keys");
    requireFewSources(count);
    List<T> sources = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      sources.add(reserved(call, call.word(3 + i), type, absent));
    }
    return sources;
  }

  static void requireFewSources(long count) {
    if (count > Limits.SOURCES) {
      throw Refusal.tooLarge("a command", Limits.SOURCES, "sketches");
    }
  }

  /** Returns the file of the command's key, which has been found, in order to replace it. */
  static SketchFile fileToReplace(Call call) throws IOException {
    SketchFile file = call.keys().fileOf(call.key());
    if (file == null) {
      throw Refusal.unsupported("replacing a sketch that lies in a map");
    }
    return file;
  }

  static long sizeOf(List<? extends Sketch> sketches) {
    return sketches.stream().mapToLong(Sketch::sizeInBytes).sum();
  }

  /** Returns a parameter of a sketch, or 0 if its type has none of that name. */
  static long parameter(Sketch sketch, String name) {
    return sketch.spec().parameters().getOrDefault(name, 0).longValue();
  }

  /** Reads a share that lies between 0 and 1, and is neither. */
  static double share(Bytes word, String error) {
    double share = Numbers.real(word, error);
    if (share <= 0 || share >= 1) {
      throw new Refusal(error);
    }
    return share;
  }
}
