package io.shmsketch.benchmarks.survey;

import static io.shmsketch.benchmarks.timing.Floor.WORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.quantile.DistributionSketch;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The keys for one round of the survey, in one of the forms that the API takes. They are built
 * before the clock starts, so that only the call is timed.
 */
final class KeyPool {
  static final int SIZE = 1024;

  enum Form {
    LONG("long", long.class),
    SHORT_TEXT("text, 20", CharSequence.class),
    LONG_TEXT("text, 120", CharSequence.class),
    OTHER_TEXT("not ASCII, 12", CharSequence.class),
    WORDS("words", CharSequence.class),
    ARRAY("byte[], 20", byte[].class),
    BYTE_BUFFER("ByteBuffer, 120", ByteBuffer.class),
    AGRONA("DirectBuffer, 20", DirectBuffer.class),
    KEY("Key, 20", Key.class),
    LONG_BATCH("long[]", long[].class),
    KEY_BATCH("KeyBatch, 20", KeyBatch.class);

    final String label;
    final Class<?> type;

    Form(String label, Class<?> type) {
      this.label = label;
      this.type = type;
    }

    boolean isBatch() {
      return this == LONG_BATCH || this == KEY_BATCH;
    }

    boolean holdsLongs() {
      return this == LONG || this == LONG_BATCH;
    }
  }

  final Form form;
  final long[] longs = new long[SIZE];
  final Object[] objects = new Object[SIZE];
  final double[] scores = new double[SIZE];
  final KeyBatch batch = new KeyBatch();
  private final ByteBuffer direct = ByteBuffer.allocateDirect(SIZE * 128);
  private final SplittableRandom random = new SplittableRandom(1);
  private final LongUnaryOperator toDomain;

  KeyPool(Form form, Class<?> structure) {
    this.form = form;
    if (structure == RangeCounter.class) {
      this.toDomain = key -> key >> Integer.SIZE;
    } else if (DistributionSketch.class.isAssignableFrom(structure)) {
      this.toDomain = key -> (key >>> 24) >> (key & 15); // spread over many powers of two
    } else {
      this.toDomain = key -> key;
    }
  }

  /** Returns whether a structure takes only numbers. */
  static boolean isNumeric(Class<?> structure) {
    return structure == RangeCounter.class || DistributionSketch.class.isAssignableFrom(structure);
  }

  /** Loads the keys that have these numbers, and fresh scores. */
  void load(IntToLongFunction numbers) {
    batch.clear();
    for (int i = 0; i < SIZE; i++) {
      long number = numbers.applyAsLong(i);
      scores[i] = random.nextDouble();
      if (form.holdsLongs()) {
        longs[i] = toDomain.applyAsLong(Keys.key(number));
      } else {
        String text = text(number);
        byte[] bytes = text.getBytes(UTF_8);
        ByteBuffer slice = direct.slice(128 * i, bytes.length).put(0, bytes);
        objects[i] =
            switch (form) {
              case ARRAY -> bytes;
              case BYTE_BUFFER -> slice;
              case AGRONA -> new UnsafeBuffer(slice);
              case KEY -> new Key().wrap(slice);
              default -> text;
            };
        batch.add(bytes);
      }
    }
  }

  private String text(long number) {
    return switch (form) {
      case LONG_TEXT, BYTE_BUFFER -> Texts.url(number);
      case OTHER_TEXT -> Texts.notAscii(number);
      case WORDS -> Texts.word(number);
      default -> Texts.id(number);
    };
  }
}
