package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.memory.Memory;

/**
 * One copy of a sketch in the making, which has the newest layout. It holds every update that was
 * acknowledged before it began, while writers go on.
 */
public final class Copy implements AutoCloseable {
  private final Handle handle;
  private final Handle source;
  private final long firstLength;

  private Copy(Handle handle) {
    this.handle = handle;
    this.source = handle.current();
    this.firstLength =
        source.isCopiedByEntries() ? source.spec.sizeInBytes() : source.lengthOfCopy();
    handle.beginScan();
  }

  public static Copy begin(Sketch source) {
    return new Copy((Handle) source);
  }

  /** Returns the length of the memory to provide. The copy may grow from there. */
  public long firstLength() {
    return firstLength;
  }

  /** Writes the copy, sealed, into zeroed memory that can grow. Returns its header. */
  public Header writeTo(Memory target, FileIdentity identity) {
    if (source.isCopiedByEntries()) {
      Sketch copy = source.spec.create(target, identity);
      try {
        source.copyEntriesTo(copy);
      } finally {
        ((Handle) copy).settle();
      }
    } else {
      source.copyBodyTo(target);
    }
    Header header = new Header(source.spec, identity, Growth.length(target));
    header.writeTo(target);
    Seal.apply(target);
    return header;
  }

  @Override
  public void close() {
    handle.endScan();
  }
}
