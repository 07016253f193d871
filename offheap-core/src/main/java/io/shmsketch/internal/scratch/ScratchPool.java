package io.shmsketch.internal.scratch;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends {@link Scratch} objects of one class, without garbage and without locks.
 *
 * <p>A platform thread lives long, so it keeps an object of its own. A virtual thread often serves
 * one request and ends, so an object of its own would be garbage at once. Virtual threads therefore
 * share a list, from which each call takes a free object by CAS. A virtual thread stays on its
 * carrier during a call, so the list grows to about the number of carriers. A caller that finds
 * every object taken makes another, and never waits. A nested call on a platform thread also uses
 * the list.
 *
 * <p>This is a record because the compiler folds the fields of a constant record into the code.
 */
public record ScratchPool<T extends Scratch>(
    Supplier<T> factory, ThreadLocal<T> own, AtomicReference<Scratch[]> shared) {
  /** Keys whose accessors block could otherwise leave an object behind for each waiting thread. */
  private static final int MAX_SHARED = Math.max(256, Runtime.getRuntime().availableProcessors());

  /** Null on Java 17, which has no virtual threads. */
  private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();

  public ScratchPool(Supplier<T> factory) {
    this(
        factory,
        ThreadLocal.withInitial(() -> ownFrom(factory)),
        new AtomicReference<>(new Scratch[0]));
  }

  private static <T extends Scratch> T ownFrom(Supplier<T> factory) {
    T scratch = factory.get();
    scratch.owner = Thread.currentThread();
    return scratch;
  }

  /** Returns an object that nobody else uses until the caller closes it. */
  public T borrow() {
    if (!isVirtual(Thread.currentThread())) {
      T scratch = own.get();
      if (scratch.tryTakeOwn()) {
        return scratch;
      }
    }
    return borrowShared();
  }

  @SuppressWarnings("unchecked") // the list holds only what the factory made
  private T borrowShared() {
    Scratch[] all = sharedNow();
    // A random start keeps the carriers from all contending for the first object.
    int at = all.length < 2 ? 0 : ThreadLocalRandom.current().nextInt(all.length);
    for (int left = all.length; left > 0; left--, at = at + 1 == all.length ? 0 : at + 1) {
      if (all[at].tryTakeShared()) {
        return (T) all[at];
      }
    }
    return addShared();
  }

  private T addShared() {
    T scratch = factory.get();
    scratch.tryTakeShared();
    for (Scratch[] all = sharedNow(); all.length < MAX_SHARED; all = sharedNow()) {
      Scratch[] more = Arrays.copyOf(all, all.length + 1);
      more[all.length] = scratch;
      if (shared.compareAndSet(all, more)) {
        break;
      }
    }
    return scratch;
  }

  private Scratch[] sharedNow() {
    return Objects.requireNonNull(shared.get());
  }

  private static boolean isVirtual(Thread thread) {
    try {
      return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(thread);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("Thread.isVirtual declares no exception", e);
    }
  }

  private static @Nullable MethodHandle findIsVirtual() {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }
}
