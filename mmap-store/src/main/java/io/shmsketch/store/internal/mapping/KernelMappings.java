package io.shmsketch.store.internal.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The present names of the files that this process has mapped, from {@code /proc/self/maps}. That
 * list can be long, so one reading serves many questions while it keeps giving the answers.
 *
 * <p>Each mapping is listed under the name through which it was made. One that is left over from
 * the file's creation has a temporary name, which has been removed although the file has not.
 */
final class KernelMappings {
  private static final Path LIST = Path.of("/proc/self/maps");
  private static final String REMOVED_SUFFIX = " (deleted)";

  /** This is apart because it is slow to compile, and most checks need no list. */
  private static final class Line {
    /** Groups: the inode number and the name, of a shared mapping of a file. */
    static final Pattern PATTERN =
        Pattern.compile("\\S+ ...s \\S+ \\S+ (\\d+) +(/.*)", Pattern.DOTALL);
  }

  /** By inode number, which files on different devices may share. */
  private final Map<String, Set<String>> names = new HashMap<>();

  /** Returns a name that a mapped file has, or nothing if it has been removed. */
  Optional<Path> nameOf(Inode inode) {
    String number = Long.toUnsignedString(inode.number());
    if (!names.containsKey(number)) {
      read();
    }
    List<Path> candidates = new ArrayList<>();
    for (String name : names.getOrDefault(number, Set.of())) {
      Path path = pathOf(name);
      if (isAt(inode, path)) {
        return Optional.of(path);
      }
      if (!name.endsWith(REMOVED_SUFFIX)) {
        candidates.add(path);
      }
    }
    // A file that is listed under a name that it does not have was moved again just now.
    return candidates.stream().findAny();
  }

  /** Returns every name under which a file is mapped, whether or not it still has that name. */
  List<Path> namesOf(Inode inode) {
    read();
    return names.getOrDefault(Long.toUnsignedString(inode.number()), Set.of()).stream()
        .map(name -> pathOf(name.replaceFirst(Pattern.quote(REMOVED_SUFFIX) + "$", "")))
        .toList();
  }

  private static boolean isAt(Inode inode, Path path) {
    try {
      return inode.isAt(path);
    } catch (IOException unreadable) {
      return false;
    }
  }

  private void read() {
    names.clear();
    try (BufferedReader lines = Files.newBufferedReader(LIST, ISO_8859_1)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher fields = Line.PATTERN.matcher(line);
        if (fields.matches()) {
          names.computeIfAbsent(fields.group(1), number -> new HashSet<>()).add(fields.group(2));
        }
      }
    } catch (IOException notLinux) {
      // No file is then known to have a name.
    }
  }

  /** The list has a name's bytes, with a line break written as an octal escape. */
  private static Path pathOf(String name) {
    return RawPaths.absolute(name.replace("\\012", "\n").getBytes(ISO_8859_1));
  }
}
