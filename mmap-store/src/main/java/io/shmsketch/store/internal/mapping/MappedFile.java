package io.shmsketch.store.internal.mapping;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Lineage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A file as the home of one handle's memory. It maps the file, grows it in place, and knows what
 * has become of its name.
 *
 * <p>The descriptor is only borrowed, and its owner may close it once the handle is made. A sketch
 * that needs it for longer must {@link #keepDescriptor keep} it.
 */
public final class MappedFile implements Backing, Lineage.Member {
  /** Finds the file that holds a range of a sketch, for a layout that is not all in one file. */
  public interface OtherFiles {
    /** Returns the file whose body starts at an offset of the sketch. */
    Optional<Path> startingAt(long offset) throws IOException;
  }

  private final Descriptor file;
  private final MapMode mode;
  private final Footprint footprint;
  private final Mapping root;
  private final Memory memory;

  /** What belongs to the handle rather than to its file, and so passes to the file's successor. */
  private static final class Owner {
    /** How many callers have been given the handle and have not closed it. */
    final AtomicInteger users = new AtomicInteger(1);

    volatile Runnable listener = Footprint.NOTHING;
    volatile @Nullable Lineage lineage;
  }

  private volatile Owner owner = new Owner();
  private volatile Path name;
  private volatile @Nullable OtherFiles otherFiles;
  private volatile Cleaner.@Nullable Cleanable descriptorKept;
  private volatile long writerStamp = WriterStamp.NONE;
  private volatile boolean nameless;
  private volatile boolean removed;

  /** Maps the first {@code length} bytes of a file. */
  public MappedFile(Descriptor file, long length, MapMode mode) throws IOException {
    this.file = file;
    this.mode = mode;
    this.name = file.path();
    this.footprint = new Footprint(file.path());
    Optional<Mapping> mapping = Mapping.of(file, 0, length, mode, footprint);
    if (mapping.isEmpty()) {
      throw new SketchFormatException(
          "truncated: it has " + file.size() + " of its " + length + " bytes");
    }
    this.root = mapping.get();
    this.memory = root.toMemory(this);
  }

  public Memory memory() {
    return memory;
  }

  /** Returns the name by which the file was opened. */
  public Path path() {
    return file.path();
  }

  /** Returns the last name that the file was seen to have. */
  public Path name() {
    return name;
  }

  /** Returns the names that the kernel knows the file by, even those that it has lost. */
  public List<Path> kernelNames() {
    return new KernelMappings().namesOf(inode());
  }

  public void setName(Path seen) {
    name = seen;
  }

  public Inode inode() {
    return file.inode();
  }

  public void readExtentsFrom(@Nullable OtherFiles files) {
    otherFiles = files;
  }

  /** Takes over the descriptor, and closes it when the memory is closed or collected. */
  public void keepDescriptor() {
    descriptorKept = Footprint.whenCollected(this, file::close);
  }

  /** See {@link FileLocks}. Returns whether that needs the descriptor to be kept. */
  public boolean showAsWriter() {
    return FileLocks.showWriter(file);
  }

  /** Takes the lock of a single-writer sketch, which needs the descriptor to be kept. */
  public void becomeSingleWriter() throws IOException {
    if (!FileLocks.tryBecomeSingleWriter(file)
        || WriterStamp.namesAnother(StatusWords.get(memory, StatusWords.WRITER), inode())) {
      throw new FileSystemException(
          file.path().toString(),
          null,
          "it is for a single writer, and has one; close that writer, or open it read-only");
    }
    writerStamp = WriterStamp.of(inode());
  }

  @Override
  public long writerStamp() {
    return writerStamp;
  }

  /** Begins to check that the file still has a name. See {@link NameWatch}. */
  public void watch(Path name) {
    NameWatch.begin(name, this, footprint);
  }

  @Override
  public @Nullable Lineage lineage() {
    return owner.lineage;
  }

  public void beginLineage(Lineage lineage) {
    owner.lineage = lineage;
  }

  /** Takes over the users, the listener and the lineage of the file that was rebuilt into this. */
  public void succeed(MappedFile predecessor) {
    owner = predecessor.owner;
  }

  /** Sets what to run when the memory is closed, and when the file has lost its last name. */
  public void listen(Runnable onChange) {
    owner.listener = onChange;
  }

  /** Counts one more user of the handle. Returns false if the last one has closed it. */
  public boolean addUser() {
    return owner.users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  /** Makes the next close of the handle the last. */
  public void dismissUsers() {
    owner.users.set(0);
  }

  @Override
  public boolean countClose() {
    return owner.users.updateAndGet(count -> Math.max(0, count - 1)) == 0;
  }

  /** Returns the file's claim word, or nothing if its memory has been closed. */
  public OptionalLong claim() {
    try {
      return OptionalLong.of(StatusWords.get(memory, StatusWords.CLAIM));
    } catch (IllegalStateException closed) {
      return OptionalLong.empty();
    }
  }

  /** Returns the file's claim word. One whose memory has been closed counts as removed. */
  public long claimIfOpen() {
    try {
      return StatusWords.get(memory, StatusWords.CLAIM);
    } catch (IllegalStateException closed) {
      return Claims.REMOVED;
    }
  }

  /** Retires a file that has no name left, so that no process goes on updating it alone. */
  void lostName() {
    for (long claim = claimIfOpen(); Claims.isInUse(claim); claim = claimIfOpen()) {
      removed = true;
      if (!mode.isWritable() || markRemoved(claim)) {
        break;
      }
    }
    nameless = true;
    try {
      Lineage lineage = lineage();
      if (lineage != null) {
        lineage.newest(); // An idle handle would otherwise hold on to the old file.
      }
      owner.listener.run();
    } catch (UncheckedIOException cannotFollowYet) {
      // The handle's next call tries again, and reports it.
    }
  }

  private boolean markRemoved(long claim) {
    try {
      return StatusWords.compareAndSet(memory, StatusWords.CLAIM, claim, Claims.REMOVED);
    } catch (IllegalStateException closedMeanwhile) {
      return true; // It has no updates left to refuse.
    }
  }

  @Override
  public boolean isRemoved() {
    return nameless;
  }

  @Override
  public boolean isSameFileAs(Backing other) {
    return other instanceof MappedFile mapped && mapped.inode().equals(inode());
  }

  /** Returns whether the file lost its name while it was live, whichever process noticed first. */
  public boolean wasRemovedByHand() {
    return removed || claim().orElse(Claims.LIVE) == Claims.REMOVED;
  }

  @Override
  public boolean canGrow() {
    return true;
  }

  @Override
  public Optional<Memory> extent(long offset, long bytes, boolean create) throws IOException {
    OtherFiles others = otherFiles;
    if (others == null) {
      if (create) {
        grow(offset + bytes);
      }
      return map(file, offset, bytes);
    }
    Optional<Path> path = others.startingAt(offset);
    if (path.isEmpty()) {
      return Optional.empty();
    }
    try (Descriptor other = Descriptor.open(path.get(), false)) {
      return map(other, HeaderBytes.BYTES, bytes);
    }
  }

  private void grow(long size) throws IOException {
    try {
      file.appendZerosUntil(size);
      file.force(); // Otherwise a power loss could keep the new length and lose the bytes.
    } catch (IOException e) {
      memory.requireOpen();
      throw new IOException(
          file.path() + ": cannot grow to " + size + " bytes: " + e.getMessage(), e);
    }
  }

  private Optional<Memory> map(Descriptor source, long offset, long bytes) throws IOException {
    try {
      return Mapping.of(source, offset, bytes, mode, footprint)
          .map(mapping -> mapping.toMemory(mapping));
    } catch (IOException e) {
      memory.requireOpen(); // A close under this thread is reported as it is everywhere else.
      throw e;
    }
  }

  @Override
  public boolean hasLiveWriter() {
    return FileLocks.isWriterShown(file);
  }

  @Override
  public boolean isUnchangedSince(long epochMillis) {
    try {
      return Files.getLastModifiedTime(file.path()).toMillis() < epochMillis
          && file.inode().isAt(file.path());
    } catch (IOException unknown) {
      return false;
    }
  }

  @Override
  public void force(long bytes) throws IOException {
    root.force(bytes);
  }

  @Override
  public void release() {
    if (writerStamp != WriterStamp.NONE) {
      Memory header = root.toMemory(root); // The handle's own memory has been closed.
      if (StatusWords.get(header, StatusWords.WRITER) == writerStamp) {
        StatusWords.compareAndSet(header, StatusWords.WRITER, writerStamp, WriterStamp.NONE);
      }
    }
    root.release();
    if (descriptorKept != null) {
      descriptorKept.clean();
    }
    footprint.closed();
    owner.listener.run();
  }
}
