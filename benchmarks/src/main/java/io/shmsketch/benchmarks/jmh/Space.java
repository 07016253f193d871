package io.shmsketch.benchmarks.jmh;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.JMException;
import javax.management.ObjectName;

/** Measures memory in the same way for every library, since few of them report their own. */
final class Space {
  /** Another thread frees the buffers that a collection finds. */
  private static final int CLEANING_MILLIS = 30;

  private Space() {}

  /** Returns the bytes of the direct buffers that are in use. */
  static long direct() throws InterruptedException {
    System.gc();
    Thread.sleep(CLEANING_MILLIS);
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  /** Clears a reference, and returns the bytes of heap that only it kept alive. */
  static long heapFreedByClearing(AtomicReference<Object> reference) throws JMException {
    liveHeap(); // The first call leaves objects of its own behind.
    long before = liveHeap();
    reference.set(new Object());
    return Math.max(0, before - liveHeap());
  }

  /**
   * The last line of a class histogram is an exact total, which the collector's figures are not.
   */
  private static long liveHeap() throws JMException {
    String histogram =
        (String)
            ManagementFactory.getPlatformMBeanServer()
                .invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"),
                    "gcClassHistogram",
                    new Object[] {new String[0]},
                    new String[] {String[].class.getName()});
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ')).strip());
  }
}
