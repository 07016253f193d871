package io.shmsketch.cli.usage;

import io.shmsketch.cli.text.FileNames;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
  private List<String> completions = List.of();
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
    completions = words;
    return this;
  }

  /** Returns the first name of an option, for messages. */
  public String name() {
    return names.get(0);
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

  /** Returns the words that the value may be, if they are few and known. */
  List<String> choices() {
    if (!type.isEnum()) {
      return completions;
    }
    List<String> words = new ArrayList<>();
    for (T constant : type.getEnumConstants()) {
      words.add(constant.toString().toLowerCase(Locale.ROOT));
    }
    return words;
  }

  /** Returns the names with the label, such as {@code --field F}. */
  String spelling() {
    return (String.join(", ", names) + " " + label).strip();
  }

  /** Returns the form for the first line of a help page, such as {@code [INPUT...]}. */
  String inSynopsis() {
    String form = spelling() + (repeated ? "..." : "");
    return required ? form : "[" + form + "]";
  }

  /**
   * Takes the next value from the command line, where the argument was called {@code name}.
   *
   * @throws IllegalArgumentException if the word is not such a value, or is one too many
   */
  void take(String name, String word) {
    if (!takesMore()) {
      throw new IllegalArgumentException(name + " may be given only once");
    }
    try {
      values.add(type.cast(isFlag() ? true : convert(word)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
    }
  }

  private Object convert(String word) {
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
    if (!type.isEnum()) {
      return word;
    }
    int index = choices().indexOf(word.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw new IllegalArgumentException(
          "'" + word + "' is not one of " + String.join(", ", choices()));
    }
    return type.getEnumConstants()[index];
  }
}
