package io.shmsketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** What every structure promises within one process. */
public abstract class SketchContract<T extends Sketch> {
  private static final int KEYS = 200;
  private static final long LONG_AGO = 1_000_000_000_000L;
  private static final long TWENTY_YEARS = Duration.ofDays(20 * 365).toMillis();
  private static final String EIGHT_BYTES = "key\0\0\0\0\0";

  /** Returns a spec with room for a few thousand keys. */
  protected abstract SketchSpec<T> spec();

  protected abstract void update(T sketch, long key);

  /** Returns what the sketch says about a key, in a form that can be compared. */
  protected abstract Object answer(T sketch, long key);

  /** Adds the keys by a batch method. */
  protected abstract void updateAll(T sketch, long[] keys);

  /** Returns false for a type that takes values, and has no keyed methods. */
  protected boolean takesKeys() {
    return true;
  }

  /** Readies each handle that a test makes, for example by giving it a clock that stands still. */
  protected T prepared(T sketch) {
    return sketch;
  }

  /** Returns a spec that differs only in a seed that matters to a merge. */
  protected SketchSpec<T> specOfAnotherSeed() {
    return spec().withSeed(5);
  }

  /** Returns a spec that does not merge into this one, because of {@link #unlikeField}. */
  protected SketchSpec<T> unlikeSpec() {
    return specOfAnotherSeed();
  }

  protected String unlikeField() {
    return "seed";
  }

  protected boolean takesAnyKey() {
    return true;
  }

  protected boolean fitsFixedBuffer() {
    return true;
  }

  private T filled() {
    return fill(prepared(spec().allocateDirect()), 0, KEYS);
  }

  private T fill(T sketch, long from, long to) {
    LongStream.range(from, to).forEach(key -> update(sketch, key));
    return sketch;
  }

  private List<Object> answers(T sketch) {
    return LongStream.range(0, 2 * KEYS).mapToObj(key -> answer(sketch, key)).toList();
  }

  @SuppressWarnings("unchecked")
  private T load(byte[] bytes) throws SketchFormatException {
    return prepared((T) Sketch.fromBytes(bytes, Sketch.class));
  }

  private ByteBuffer buffer() {
    return ByteBuffer.allocateDirect((int) spec().sizeInBytes() + 64);
  }

  /** Like format, but also for a structure that could grow, and in these tests does not. */
  private T createIn(ByteBuffer buffer) {
    Memory memory =
        new Memory(new ByteBuffer[] {buffer.slice(0, (int) spec().sizeInBytes())}, Backing.PRIVATE);
    memory.clear();
    return prepared(((Spec<T>) spec()).create(memory, FileIdentity.NONE));
  }

  @Test
  void updatesChangeAnswers() {
    assertThat(answers(filled())).isNotEqualTo(answers(prepared(spec().allocateDirect())));
    assertThat(filled().statistics().count()).isCloseTo(KEYS, withinPercentage(10));
    assertThat(filled().health()).isEqualTo(Health.OK);
  }

  @Test
  void aBatchEqualsSingleUpdates() {
    T batched = prepared(spec().allocateDirect());
    updateAll(batched, LongStream.range(0, KEYS).toArray());
    assertThat(answers(batched)).isEqualTo(answers(filled()));
  }

  @Test
  void everyFormOfAKeyHasTheSameEffect() {
    assumeTrue(takesKeys());
    List<String> keys =
        takesAnyKey()
            ? List.of(EIGHT_BYTES, "naïve 鍵 🔑", "", "\0", "a\nb").subList(0, Effort.of(2, 5))
            : List.of(EIGHT_BYTES);
    for (String key : keys) {
      Set<List<Object>> outcomes = new HashSet<>();
      for (int form = 0;
          form < 8 + (takesAnyKey() ? 1 : 0) + (key.equals(EIGHT_BYTES) ? 1 : 0);
          form++) {
        T sketch = prepared(spec().allocateDirect());
        List<Object> outcome = new ArrayList<>();
        for (Method method : KeyForms.keyedMethods(sketch)) {
          outcome.add(KeyForms.calls(sketch, method, key, takesAnyKey()).get(form).result());
          outcome.add(Arrays.hashCode(sketch.toByteArray()));
        }
        outcomes.add(outcome);
      }
      assertThat(outcomes).as(key).hasSize(1);
    }
  }

  @Test
  void aTextSketchRefusesLongsAndTakesAnyBytes() {
    assumeTrue(takesKeys());
    if (takesAnyKey()) {
      T sketch = prepared(spec().textKeys().allocateDirect());
      List<KeyForms.Call> refused = batchCalls(sketch, new KeyBatch().add("a").add(1));
      refused.addAll(KeyForms.batchCalls(sketch, new long[] {1, 2}, 2));
      List<KeyForms.Call> taken = batchCalls(sketch, new KeyBatch().add("a").add(new byte[8]));
      singleCalls(sketch, EIGHT_BYTES)
          .forEach(call -> (call.name().contains("[long") ? refused : taken).add(call));
      assertRefused(sketch, refused, "declares text keys");
      taken.forEach(KeyForms.Call::run);
    }
  }

  @Test
  void aLongSketchRefusesTextAndTakesOnlyEightBytes() {
    assumeTrue(takesKeys());
    T sketch = prepared(spec().longKeys().allocateDirect());
    List<KeyForms.Call> refused = batchCalls(sketch, new KeyBatch().add(1).add(EIGHT_BYTES));
    refused.addAll(batchCalls(sketch, new KeyBatch().add(1).add(new byte[7])));
    refused.addAll(singleCalls(sketch, "123"));
    refused.addAll(singleCalls(sketch, "123456789"));
    List<KeyForms.Call> taken = batchCalls(sketch, new KeyBatch().add(1).add(new byte[8]));
    taken.addAll(KeyForms.batchCalls(sketch, new long[] {1, 2}, 2));
    singleCalls(sketch, EIGHT_BYTES)
        .forEach(call -> (call.name().contains("CharSequence") ? refused : taken).add(call));
    assertRefused(sketch, refused, "declares long keys");
    taken.forEach(KeyForms.Call::run);
  }

  @Test
  void aLoneSurrogateIsRefused() {
    assumeTrue(takesKeys());
    if (takesAnyKey()) {
      T sketch = prepared(spec().allocateDirect());
      List<KeyForms.Call> calls = singleCalls(sketch, "key\uD83D");
      calls.removeIf(call -> !call.name().contains("CharSequence"));
      assertRefused(sketch, calls, "lone surrogate");
    }
  }

  private static List<KeyForms.Call> singleCalls(Sketch sketch, String key) {
    List<KeyForms.Call> calls = new ArrayList<>();
    KeyForms.keyedMethods(sketch)
        .forEach(method -> calls.addAll(KeyForms.calls(sketch, method, key, true)));
    // By form, so that each remove follows an add, and a cuckoo filter has room for the copies.
    calls.sort(Comparator.comparing(call -> call.name().substring(call.name().indexOf('['))));
    return calls;
  }

  private static List<KeyForms.Call> batchCalls(Sketch sketch, KeyBatch keys) {
    List<KeyForms.Call> calls = KeyForms.batchCalls(sketch, keys, keys.size());
    assertThat(calls).isNotEmpty();
    return calls;
  }

  private static void assertRefused(Sketch sketch, List<KeyForms.Call> calls, String message) {
    byte[] before = sketch.toByteArray();
    assertThat(calls).isNotEmpty();
    for (KeyForms.Call call : calls) {
      assertThatThrownBy(call::result, call.name())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(message);
    }
    assertThat(sketch.toByteArray()).isEqualTo(before);
  }

  @Test
  void noKeyedMethodAllocatesOnANewVirtualThread() {
    assumeTrue(Allocations.hasVirtualThreads(), "virtual threads need Java 21");
    assertNoKeyedMethodAllocates(Allocations::onNewVirtualThreads);
  }

  @Test
  void noKeyedMethodAllocates() {
    assertNoKeyedMethodAllocates(Allocations::of);
  }

  private void assertNoKeyedMethodAllocates(ToLongFunction<Runnable> bytesAllocated) {
    assumeTrue(takesKeys());
    T sketch = prepared(spec().allocateDirect());
    List<Method> methods = KeyForms.keyedMethods(sketch);
    assertThat(methods).isNotEmpty();
    for (String key : takesAnyKey() ? List.of(EIGHT_BYTES, "naïve 鍵 🔑") : List.of(EIGHT_BYTES)) {
      KeyForms.Call[] calls = new KeyForms.Call[methods.size()];
      for (int form = 0;
          form < KeyForms.calls(sketch, methods.get(0), key, takesAnyKey()).size();
          form++) {
        for (int i = 0; i < calls.length; i++) {
          calls[i] = KeyForms.calls(sketch, methods.get(i), key, takesAnyKey()).get(form);
        }
        long bytes =
            bytesAllocated.applyAsLong(
                () -> {
                  for (KeyForms.Call call : calls) {
                    call.run();
                  }
                });
        assertThat(bytes).as(calls[0].name()).isZero();
      }
    }
  }

  @Test
  void anExportImportsWholeAndGoesOn() throws IOException {
    T original = filled();
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    original.writeTo(stream);
    assertThat(stream.toByteArray()).isEqualTo(original.toByteArray());
    T copy = load(stream.toByteArray());
    assertThat(copy.spec()).isEqualTo(spec());
    assertThat(answers(copy)).isEqualTo(answers(original));
    assertThat(answers(fill(copy, KEYS, 2 * KEYS)))
        .isEqualTo(answers(fill(original, KEYS, 2 * KEYS)));
  }

  @Test
  void anyFlippedHeaderByteOrTruncationIsATypedError() {
    byte[] bytes = filled().toByteArray();
    for (int at :
        IntStream.concat(IntStream.range(0, Header.BYTES + 8), IntStream.of(bytes.length - 1))
            .toArray()) {
      byte[] flipped = bytes.clone();
      flipped[at] ^= (byte) (1 << (at % 8));
      assertThatThrownBy(() -> load(flipped))
          .as("byte %d", at)
          .isInstanceOf(SketchFormatException.class);
      byte[] cut = Arrays.copyOf(bytes, at);
      assertThatThrownBy(() -> Sketch.readFrom(new ByteArrayInputStream(cut), Sketch.class))
          .isInstanceOf(SketchFormatException.class);
    }
  }

  @Test
  void livesInACallersBuffer() throws IOException {
    ByteBuffer buffer = buffer();
    if (!fitsFixedBuffer()) {
      assertThatThrownBy(() -> spec().format(buffer)).hasMessageContaining("fixed buffer");
      return;
    }
    while (buffer.hasRemaining()) {
      buffer.put((byte) 0x55);
    }
    T first = fill(prepared(spec().format(buffer.position(8))), 0, KEYS);
    T second = prepared(spec().attach(new UnsafeBuffer(buffer, 8, (int) spec().sizeInBytes())));
    assertThat(answers(second)).isEqualTo(answers(first)).isEqualTo(answers(filled()));
    assertThat(buffer.position()).isEqualTo(8);
    assertThat(buffer.get(7))
        .isEqualTo(buffer.get(8 + (int) spec().sizeInBytes()))
        .isEqualTo((byte) 0x55);
    assertThatThrownBy(() -> spec().withSeed(9).attach(buffer))
        .isInstanceOf(SpecMismatchException.class)
        .hasMessageContaining("seed");
  }

  @Test
  void aReadOnlyHandleSeesWritersAndRefusesUpdates() throws IOException {
    ByteBuffer buffer = buffer();
    T writer = createIn(buffer);
    Memory readOnly = Memory.over(buffer.asReadOnlyBuffer(), spec().sizeInBytes());
    T reader = prepared(Header.parse(readOnly).open(readOnly, spec().type().handleClass()));
    fill(writer, 0, KEYS);
    assertThat(answers(reader)).isEqualTo(answers(writer));
    assertThatThrownBy(() -> update(reader, 1)).hasMessageContaining("read-only");
    assertThatThrownBy(() -> updateAll(reader, new long[1])).hasMessageContaining("read-only");
  }

  @Test
  void lookingChangesNothing() throws IOException {
    T plain = spec().allocateDirect();
    T filled = fill(spec().hasTime() ? withClock(plain, () -> LONG_AGO) : prepared(plain), 0, KEYS);
    List<Object> answers = answers(filled);
    byte[] bytes = filled.toByteArray();
    look(filled);
    if (spec().hasTime()) {
      look(plain);
      assertThat(answers(plain)).as("by the system clock").isNotEqualTo(answers);
    }
    assertThat(filled.toByteArray()).isEqualTo(bytes);
    assertThat(answers(filled)).isEqualTo(answers);
  }

  @Test
  void onEventTimeAHandleWithNoClockHasTheTimeOfTheLastUpdate() throws IOException {
    if (!spec().hasTime()) {
      assertThatThrownBy(() -> spec().onEventTime()).hasMessageContaining("event time");
      return;
    }
    for (long time : new long[] {LONG_AGO, System.currentTimeMillis() + TWENTY_YEARS}) {
      T plain = spec().onEventTime().allocateDirect();
      List<Object> answers = answers(fill(withClock(plain, () -> time), 0, KEYS));
      T later = withClock(plain, () -> time + TWENTY_YEARS);
      look(later);
      assertThat(answers(later)).isNotEqualTo(answers);
      T copy = Sketch.fromBytes(later.toByteArray(), spec().type().handleClass());
      assertThat(copy.spec()).isEqualTo(plain.spec());
      assertThat(answers(copy)).isEqualTo(answers(plain)).isEqualTo(answers);
      assertThat(copy.health()).isEqualTo(Health.OK);
    }
  }

  private T withClock(T sketch, EpochClock clock) {
    return spec().type().handleClass().cast(sketch.withClock(clock));
  }

  private void look(T sketch) throws IOException {
    answers(sketch);
    sketch.statistics();
    sketch.health();
    sketch.verify();
    sketch.preTouch();
    sketch.writeTo(OutputStream.nullOutputStream());
    if (sketch instanceof Mergeable) {
      ((Mergeable) sketch.spec().allocateDirect()).merge(sketch);
    }
  }

  @Test
  void aClosedHandleThrows() {
    T sketch = filled();
    sketch.close();
    sketch.close();
    assertThat(sketch.isLive()).isFalse();
    assertThatThrownBy(() -> update(sketch, 1))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> answer(sketch, 1)).hasMessageContaining("closed");
    assertThatThrownBy(sketch::statistics).hasMessageContaining("closed");
  }

  @Test
  void aMergeEqualsOneSketchOfBothStreamsAndRefusesAnUnlikeOne() {
    T target = fill(prepared(spec().allocateDirect()), 0, KEYS / 2);
    if (target instanceof Mergeable mergeable) {
      byte[] before = target.toByteArray();
      assertThatThrownBy(() -> mergeable.merge(fill(prepared(unlikeSpec().allocateDirect()), 0, 9)))
          .isInstanceOf(SpecMismatchException.class)
          .hasMessageContaining(unlikeField());
      assertThat(target.toByteArray()).isEqualTo(before);
      mergeable.merge(fill(prepared(spec().allocateDirect()), KEYS / 2, KEYS));
      assertThat(answers(target)).isEqualTo(answers(filled()));
    }
  }

  @Test
  void aDamagedBodyNeverHangsOrEscapes() {
    SplittableRandom random = new SplittableRandom(7);
    ByteBuffer buffer = buffer().order(ByteOrder.LITTLE_ENDIAN);
    int words = ((int) spec().sizeInBytes() - Header.BYTES) / Long.BYTES;
    for (int round = 0; round < 60; round += Effort.of(6, 1)) {
      T sketch = fill(createIn(buffer), 0, KEYS);
      for (int word = 0; word < words; word++) {
        int at = Header.BYTES + word * Long.BYTES;
        long old = buffer.getLong(at);
        if (random.nextInt(old == 0 && word > 16 ? 500 : 2 + 3 * round) == 0) {
          long[] damage = {random.nextLong(), -1, 0, old ^ (1L << random.nextInt(64)), old + 1};
          buffer.putLong(at, damage[random.nextInt(damage.length)]);
        }
      }
      for (long key = 0; key < 2 * KEYS; key += 7) {
        long k = key;
        survive(() -> answer(sketch, k));
        survive(() -> fill(sketch, k, k + 1));
      }
      survive(sketch::statistics);
      survive(() -> load(sketch.toByteArray()));
      survive(
          () -> {
            sketch.verify();
            return true;
          });
    }
  }

  private static void survive(Callable<?> operation) {
    try {
      operation.call();
    } catch (Exception e) {
      assertThat(e)
          .isInstanceOfAny(
              SketchDamagedException.class,
              SketchFormatException.class,
              UpdateRefusedException.class);
    }
  }
}
