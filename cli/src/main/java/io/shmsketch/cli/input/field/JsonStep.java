package io.shmsketch.cli.input.field;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A value that some JSON pointers lead to or through. Together they form a tree. */
final class JsonStep {
  private final byte[] name;

  /** The element that the name stands for in an array, or -1. */
  private final int index;

  private JsonStep[] next = {};

  /** The slots of the pointers that end here. */
  int[] slots = {};

  JsonStep(String name) {
    this.name = name.getBytes(UTF_8);
    int number = name.startsWith("0") ? 0 : FieldChoice.number(name);
    this.index = number > 0 || name.equals("0") ? number : -1;
  }

  /** Returns the step of a name below this one, which is made if need be. */
  JsonStep extend(String name) {
    JsonStep fresh = new JsonStep(name);
    JsonStep known = member(fresh.name, 0, fresh.name.length);
    if (known != null) {
      return known;
    }
    next = Arrays.copyOf(next, next.length + 1);
    next[next.length - 1] = fresh;
    return fresh;
  }

  @Nullable JsonStep member(byte[] bytes, int from, int length) {
    for (JsonStep step : next) {
      if (step.name.length == length && Bytes.equal(step.name, 0, bytes, from, length)) {
        return step;
      }
    }
    return null;
  }

  @Nullable JsonStep element(int number) {
    for (JsonStep step : next) {
      if (step.index == number) {
        return step;
      }
    }
    return null;
  }
}
