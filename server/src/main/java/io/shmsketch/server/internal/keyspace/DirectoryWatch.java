package io.shmsketch.server.internal.keyspace;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reports the sketch files that come and go in a store's directory. */
public final class DirectoryWatch implements AutoCloseable {
  /** Hears of changes, on the watch's thread. */
  public interface Listener {
    /** These names may have come or gone. */
    void changed(Set<String> names);

    /** Some changes were missed, and the directory now has these names. */
    void listed(Set<String> names);

    /** The directory cannot be watched any longer. */
    void failed(IOException cause);
  }

  private static final String SUFFIX = ".sketch";
  private static final char UNDECODABLE = '\uFFFD';

  private final Path directory;
  private final WatchService service;

  /** Begins to collect changes, so a {@link #list} after this misses none. */
  public DirectoryWatch(Path directory) throws IOException {
    this.directory = directory;
    this.service = directory.getFileSystem().newWatchService();
    try {
      directory.register(service, ENTRY_CREATE, ENTRY_DELETE);
    } catch (IOException e) {
      service.close();
      throw e;
    }
  }

  /** Returns the names of the sketches. Unlike a store's own list, this opens no file. */
  public Set<String> list() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.flatMap(file -> nameOf(file).stream()).collect(Collectors.toSet());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  FileTime lastChange() throws IOException {
    return Files.getLastModifiedTime(directory);
  }

  /** Reports changes until the watch is closed, or fails. */
  public void run(Listener listener) {
    try {
      WatchKey key;
      do {
        key = service.take();
        report(key, listener);
      } while (key.reset());
      throw new NoSuchFileException(directory.toString(), null, "the store was removed");
    } catch (IOException e) {
      listener.failed(e);
    } catch (ClosedWatchServiceException | InterruptedException closed) {
      // The server is stopping.
    }
  }

  @Override
  public void close() throws IOException {
    service.close();
  }

  private void report(WatchKey key, Listener listener) throws IOException {
    Set<String> names = new HashSet<>();
    for (WatchEvent<?> event : key.pollEvents()) {
      if (event.context() instanceof Path file) {
        nameOf(file).ifPresent(names::add);
      } else {
        listener.listed(list());
      }
    }
    if (!names.isEmpty()) {
      listener.changed(names);
    }
  }

  private Optional<String> nameOf(Path file) {
    String whole = String.valueOf(file.getFileName());
    if (whole.indexOf(UNDECODABLE) >= 0) {
      // The store writes a name that the locale cannot spell in UTF-8, which is how a URI reads it.
      String path = directory.resolve(file.getFileName()).toUri().getPath();
      whole = path.substring(path.lastIndexOf('/') + 1);
    }
    return whole.endsWith(SUFFIX)
        ? Optional.of(whole.substring(0, whole.length() - SUFFIX.length()))
            .filter(KeyNames::isReachable)
        : Optional.empty();
  }
}
