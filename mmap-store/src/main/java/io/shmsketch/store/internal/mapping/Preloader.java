package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;

/**
 * Shortens the first open in a JVM, nearly all of which is spent loading and linking classes. While
 * the caller is busy with its directory and its spec, another thread readies the classes that the
 * rest of the open will need. Nothing depends on it: the caller loads whatever it reaches first.
 *
 * <p>It loads and links the classes that it names, and leaves their static initializers to the
 * caller, since two threads can deadlock in those.
 */
public final class Preloader implements Runnable {
  /** Each line is a package and some of its classes, in about the order that an open needs them. */
  private static final String CLASSES =
      """
      io.shmsketch.internal.type CommonOptions TypeDescriptor Spec Header SketchTypes Attachment
      io.shmsketch.store.internal.mapping Descriptor Inode FileLocks Uninterruptible MapMode Claims
      sun.nio.ch FileChannelImpl FileLockTable Util
      java.util.zip CRC32C
      io.shmsketch.internal.format HeaderBytes StatusWords Seal CrashEffect BootStamp
      io.shmsketch.store.internal.mapping MappedFile Footprint Mapping Leftovers Jdk
      jdk.internal.misc ExtendedMapMode
      io.shmsketch.internal.window SharedClock
      io.shmsketch.internal.table Table Segments Heads Blocks Spans Room Grower Lookup Bucket
      io.shmsketch.internal.type SketchCopies
      io.shmsketch.store.internal.mapping NameWatch KernelMappings
      """;

  private static boolean begun;

  private Preloader() {}

  /** Starts the thread, unless that has been done or there is no core for it. */
  public static synchronized void begin() {
    if (!begun && Runtime.getRuntime().availableProcessors() > 1) {
      begun = true;
      Housekeeper.daemon("shmsketch-preloader", new Preloader()).start();
    }
  }

  @Override
  public void run() {
    try {
      // Var handles and lambdas are linked only by a call.
      var unused = HashFunction.XXH3_64.hasher(0).hash("a key of a few words");
      unused = Memory.allocate(Long.BYTES).getVolatile(0);
      for (String name : classNames()) {
        // Asking for its constructors links a class.
        var unusedConstructors =
            Class.forName(name, false, Preloader.class.getClassLoader()).getDeclaredConstructors();
      }
    } catch (ClassNotFoundException | LinkageError missing) {
      // The program may have been undeployed, or another JDK may lack one of these classes.
    }
  }

  static List<String> classNames() {
    List<String> names = new ArrayList<>();
    for (String line : CLASSES.strip().split("\n", -1)) {
      String[] words = line.split(" ", -1);
      for (int i = 1; i < words.length; i++) {
        names.add(words[0] + "." + words[i]);
      }
    }
    return names;
  }
}
