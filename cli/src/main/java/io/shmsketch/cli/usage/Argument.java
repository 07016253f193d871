package io.shmsketch.cli.usage;

import io.shmsketch.cli.text.FileNames;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An option or an operand of a subcommand, with the values that the command line has given it. It
 * may be given once or not at all, unless it is made {@link #required} or {@link #repeated}.
 *
 * @param <T> {@link String}, {@link Path}, {@link Charset}, an enum, or {@link Boolean} for a flag
 */
public final class Argument<T> {
  final Class<T> type;
  final String label;
  final String description;

  /** The names of an option, with their dashes. An operand has none. */
  final List<String> names;

  boolean required;
  boolean repeated;
  @Nullable List<String> choices;
  private final List<T> values = new ArrayList<>();

  Argument(Class<T> type, List<String> names, String label, String description) {
    this.type = type;
    this.names = new ArrayList<>(names);
    this.label = label;
    this.description = description;
  }

  public Argument<T> required() {
    required = true;
    return this;
  }

  public Argument<T> repeated() {
    repeated = true;
    return this;
  }

  public Argument<T> alias(String name) {
    names.add(name);
    return this;
  }

  /** Sets the words that a shell offers to complete the value. */
  public Argument<T> completions(List<String> words) {
    choices = words;
    return this;
  }

  public boolean isGiven() {
    return !values.isEmpty();
  }

  /** Returns the first value of an argument that is required, or is known to be given. */
  public T get() {
    return values.get(0);
  }

  public @Nullable T orNull() {
    return isGiven() ? get() : null;
  }

  public T orElse(T otherwise) {
    return isGiven() ? get() : otherwise;
  }

  public List<T> all() {
    return List.copyOf(values);
  }

  boolean isFlag() {
    return type == Boolean.class;
  }

  boolean takesMore() {
    return repeated || !isGiven();
  }

  void add(Object value) {
    values.add(type.cast(value));
  }

  /** Returns the value that a word spells, or throws {@link IllegalArgumentException}. */
  Object convert(String word) {
    if (type == Path.class) {
      return FileNames.parse(word);
    }
    if (type == Charset.class) {
      try {
        return Charset.forName(word);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("'" + word + "' is not a known encoding", e);
      }
    }
    return type.isEnum() ? constantNamed(word) : word;
  }

  private T constantNamed(String word) {
    T[] constants = type.getEnumConstants();
    for (T constant : constants) {
      if (constant.toString().equalsIgnoreCase(word)) {
        return constant;
      }
    }
    throw new IllegalArgumentException(
        "expected one of %s (case-insensitive) but was '%s'"
            .formatted(Arrays.toString(constants), word));
  }
}
