package io.shmsketch.cli.usage;

import java.util.ArrayList;
import java.util.List;

/** What a subcommand does, and the options and operands that it takes. */
public final class Usage {
  final String description;
  final List<Argument<?>> options = new ArrayList<>();
  final List<Argument<?>> operands = new ArrayList<>();

  public Usage(String description) {
    this.description = description;
  }

  /** Declares an option that takes no value. */
  public Argument<Boolean> flag(String name, String description) {
    return option(Boolean.class, name, "", description);
  }

  public Argument<String> option(String name, String label, String description) {
    return option(String.class, name, label, description);
  }

  public <T> Argument<T> option(Class<T> type, String name, String label, String description) {
    Argument<T> option = new Argument<>(type, List.of(name), label, description);
    options.add(option);
    return option;
  }

  /** Declares the next of the words that belong to no option. */
  public <T> Argument<T> operand(Class<T> type, String label, String description) {
    Argument<T> operand = new Argument<>(type, List.of(), label, description);
    operands.add(operand);
    return operand;
  }
}
