package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.store.internal.handles.OpenHandles;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.mapping.Inode;
import io.shmsketch.store.internal.mapping.MappedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sketch that has a name, whichever file that is by now. Following costs a few loads for each
 * call, and makes no garbage until the sketch is replaced. It is thread-safe.
 *
 * <p>Readers call {@link #get} for each query. A sketch can be replaced between a {@code get} and
 * the next call, so writers pass their update to {@link #update} or {@link #test}, which run it
 * again on the new sketch if the old one refuses it:
 *
 * <pre>{@code
 * boolean isNew = seen.test(orderId, BloomFilter::add);
 * }</pre>
 *
 * An update lands in a sketch that had the name at some moment during the call. One that returns
 * before a replacement begins is in the old sketch, and one that begins after the replacement
 * returns is in the new. A batch that a replacement interrupts goes into the new sketch whole. A
 * lambda that captures a variable is itself garbage, so pass that as the argument.
 *
 * @param <T> the structure
 */
public final class Follower<T extends Sketch> implements Supplier<T>, AutoCloseable {
  /**
   * An update that takes a {@code long} and gives an answer.
   *
   * @param <T> the structure
   */
  @FunctionalInterface
  public interface LongTest<T> {
    /** Makes the update, and returns its answer. */
    boolean test(T sketch, long key);
  }

  private final Path name;
  private final OpenHandles.Opener<T> opener;
  private final Runnable onClose;
  private final AtomicReference<Opened<T>> current;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** The file whose removal has been reported. */
  private volatile @Nullable Inode reported;

  Follower(Path name, OpenHandles.Opener<T> opener, Runnable onClose) throws IOException {
    this.name = name;
    this.opener = opener;
    this.onClose = onClose;
    this.current = new AtomicReference<>(opener.open());
  }

  /**
   * Returns the sketch that has the name now. Do not close it.
   *
   * @throws UncheckedIOException while there is none; and once, to a writer, if the file that it
   *     was updating has been removed by hand
   */
  @Override
  public T get() {
    Opened<T> opened = current();
    return opened.sketch().isLive() ? opened.sketch() : moveOn(opened);
  }

  /** Calls {@code update} with the sketch and an argument, such as a key or a batch. */
  public <A> void update(A argument, BiConsumer<? super T, ? super A> update) {
    while (true) {
      T sketch = get();
      try {
        update.accept(sketch, argument);
        return;
      } catch (IllegalStateException refusal) {
        rethrowUnlessRepeatable(sketch, refusal);
      }
    }
  }

  /** As {@link #update(Object, BiConsumer)}, for a {@code long}. */
  public void update(long argument, ObjLongConsumer<? super T> update) {
    while (true) {
      T sketch = get();
      try {
        update.accept(sketch, argument);
        return;
      } catch (IllegalStateException refusal) {
        rethrowUnlessRepeatable(sketch, refusal);
      }
    }
  }

  /** As {@link #update(Object, BiConsumer)}, for an update that gives an answer. */
  public <A> boolean test(A argument, BiPredicate<? super T, ? super A> update) {
    while (true) {
      T sketch = get();
      try {
        return update.test(sketch, argument);
      } catch (IllegalStateException refusal) {
        rethrowUnlessRepeatable(sketch, refusal);
      }
    }
  }

  /** As {@link #test(Object, BiPredicate)}, for a {@code long}. */
  public boolean test(long argument, LongTest<? super T> update) {
    while (true) {
      T sketch = get();
      try {
        return update.test(sketch, argument);
      } catch (IllegalStateException refusal) {
        rethrowUnlessRepeatable(sketch, refusal);
      }
    }
  }

  /** Stops following. Closing a store does this for its followers. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      current().close();
      onClose.run();
    }
  }

  private Opened<T> current() {
    return Objects.requireNonNull(current.get());
  }

  private static void rethrowUnlessRepeatable(Sketch sketch, IllegalStateException refusal) {
    if (sketch.isLive() || sketch.isReadOnly()) {
      throw refusal;
    }
  }

  /** The old handle is left open, because other threads may be in the middle of a query. */
  private T moveOn(Opened<T> old) {
    if (closed.get()) {
      throw new IllegalStateException("the follower is closed");
    }
    try {
      MappedFile file = old.file();
      if (file.wasRemovedByHand() && !old.sketch().isReadOnly() && !file.inode().equals(reported)) {
        reported = file.inode();
        throw new FileSystemException(
            name.toString(), null, "it was removed while in use, with the updates that it held");
      }
      Opened<T> next = opener.open();
      if (!current.compareAndSet(old, next) || next.equals(old)) {
        next.close(); // This only takes back the use that was counted twice.
      }
      return current().sketch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
