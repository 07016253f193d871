package io.shmsketch.store.internal.naming;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The file that had a name at some moment, with its header as it was then. Nothing is mapped, and
 * the header is parsed only on request, so a damaged file can be claimed too.
 */
public final class NamedFile implements Closeable {
  private final Path name;
  private final Descriptor descriptor;
  private final HeaderBytes bytes;
  private boolean handedOver;

  private NamedFile(Path name, Descriptor descriptor, HeaderBytes bytes) {
    this.name = name;
    this.descriptor = descriptor;
    this.bytes = bytes;
  }

  /** Opens the file at {@code path}, which has or is about to have the name. */
  public static NamedFile open(Path name, Path path, boolean writable) throws IOException {
    Descriptor descriptor = Descriptor.open(path, writable);
    try {
      return new NamedFile(name, descriptor, descriptor.readHeader());
    } catch (IOException e) {
      descriptor.close();
      throw e;
    }
  }

  /**
   * Returns the same failure, with the file's name in its message and the original as its cause.
   */
  public static SketchFormatException withName(Path name, SketchFormatException cause) {
    SketchFormatException named = new SketchFormatException(name + ": " + cause.getMessage());
    named.initCause(cause);
    return named;
  }

  public Path name() {
    return name;
  }

  public Descriptor descriptor() {
    return descriptor;
  }

  public HeaderBytes bytes() {
    return bytes;
  }

  public Header header() throws SketchFormatException {
    try {
      return Header.parse(bytes);
    } catch (SketchFormatException e) {
      throw withName(name, e);
    }
  }

  /** Returns the header, unless it is damaged. */
  public Optional<Header> readableHeader() {
    try {
      return Optional.of(Header.parse(bytes));
    } catch (SketchFormatException damaged) {
      return Optional.empty();
    }
  }

  /** Returns the claim. A file that is not a sketch, or whose claim is damaged, has none. */
  public long claim() {
    return isOrWasSketch() ? bytes.status(StatusWords.CLAIM) : Claims.LIVE;
  }

  /** Checks that the file may be discarded. Somebody's other data at this name may not. */
  void requireIsOrWasSketch() throws IOException {
    if (!isOrWasSketch()) {
      header();
    }
  }

  /** Other files start with zeros too, so an erased one counts only by its name or small size. */
  private boolean isOrWasSketch() {
    return bytes.resemblesSketch()
        || (bytes.isErased() && (isTiny() || FileNames.sketchName(name).isPresent()));
  }

  private boolean isTiny() {
    try {
      return descriptor.size() <= 16 * HeaderBytes.BYTES;
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Changes the claim, unless it has changed since the header was read. */
  public boolean changeClaim(long claim) throws IOException {
    if (descriptor.size() < HeaderBytes.BYTES) { // A file that was cut off needs a word to claim.
      if (!descriptor.openForAppending()) {
        return false;
      }
      descriptor.appendZerosUntil(HeaderBytes.BYTES);
    }
    long seen = bytes.fields().getLong(StatusWords.CLAIM);
    Memory header = new MappedFile(descriptor, HeaderBytes.BYTES, MapMode.CONFINED_WRITE).memory();
    try {
      return header.compareAndSet(StatusWords.CLAIM, seen, StatusWords.encode(claim));
    } finally {
      header.close();
    }
  }

  /** Leaves the descriptor open, for a mapping of it that goes on needing it. */
  public void handOverTo(MappedFile mapped) {
    mapped.keepDescriptor();
    handedOver = true;
  }

  @Override
  public void close() {
    if (!handedOver) {
      descriptor.close();
    }
  }
}
