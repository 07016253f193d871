package io.shmsketch.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** A fenced block of the README or the docs. */
public record DocExample(Path page, int line, String code) {
  /** The project's root, from a module's tests. */
  public static final Path ROOT =
      Stream.iterate(Path.of("").toAbsolutePath(), Path::getParent)
          .filter(directory -> Files.isDirectory(directory.resolve(".mvn")))
          .findFirst()
          .orElseThrow();

  private static final List<String> PACKAGES =
      List.of(
          "io.shmsketch",
          "io.shmsketch.cardinality",
          "io.shmsketch.exact",
          "io.shmsketch.frequency",
          "io.shmsketch.keyed",
          "io.shmsketch.membership",
          "io.shmsketch.ordered",
          "io.shmsketch.quantile",
          "io.shmsketch.store",
          "java.nio",
          "java.nio.charset",
          "java.nio.file",
          "java.time",
          "java.util",
          "java.util.function",
          "java.util.stream",
          "org.agrona.concurrent");

  public static List<Path> pages() throws IOException {
    Path docs = ROOT.resolve("docs");
    return Stream.concat(
            Stream.of(ROOT.resolve("README.md")),
            Directories.names(docs).stream()
                .filter(name -> name.endsWith(".md"))
                .map(docs::resolve))
        .toList();
  }

  /** Returns the blocks whose opening fence is followed by exactly {@code kind}. */
  public static List<DocExample> ofKind(String kind) throws IOException {
    List<DocExample> examples = new ArrayList<>();
    for (Path page : pages()) {
      String text = Files.readString(page);
      Matcher block = Pattern.compile("(?ms)^```" + kind + "\n(.*?)^```$").matcher(text);
      while (block.find()) {
        examples.add(
            new DocExample(
                page, (int) text.substring(0, block.start(1)).lines().count(), block.group(1)));
      }
    }
    return examples;
  }

  /**
   * Compiles and runs a Java block, with assertions on and its absolute paths moved under {@code
   * scratch}.
   *
   * @param prelude statements to run before a block that is not a whole class
   */
  public void run(Path scratch, String prelude, String... morePackages)
      throws IOException, ReflectiveOperationException {
    Matcher declared = Pattern.compile("public class (\\w+)").matcher(code);
    boolean whole = declared.find();
    String name = whole ? declared.group(1) : "Example";
    String imports =
        Stream.concat(PACKAGES.stream(), Stream.of(morePackages))
            .map(p -> "import " + p + ".*;")
            .collect(Collectors.joining());
    String source =
        whole
            ? code
            : imports
                + "public class Example { public static void main(String[] args) throws Exception {"
                + prelude
                + code
                + "}}";
    Path file =
        Files.writeString(
            scratch.resolve(name + ".java"),
            source.replaceAll("\"/(dev/shm|var/lib|run)/", "\"" + scratch + "/"));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none",
      "-encoding",
      "UTF-8",
      "-cp",
      System.getProperty("java.class.path"),
      file.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments) != 0) {
      throw new AssertionError(this + " does not compile:\n" + errors.toString(UTF_8));
    }
    try (URLClassLoader loader = new URLClassLoader(new URL[] {scratch.toUri().toURL()})) {
      loader.setDefaultAssertionStatus(true);
      loader.loadClass(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
  }

  @Override
  public String toString() {
    return page.getFileName() + ":" + line;
  }
}
