package io.shmsketch.cardinality;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.theta.SampleTable;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Locale;

/** The size of a Theta sketch, whose body is a {@link SampleTable}. */
record ThetaLayout(int entries) implements Layout<ThetaSketch> {
  // These three are those of DataSketches.
  private static final int MIN_ENTRIES = 16;
  private static final int MAX_ENTRIES = 1 << 26;
  private static final int DEFAULT_ENTRIES = 4096;

  private static final SketchOption ENTRIES =
      new SketchOption(
          "entries",
          SketchOption.Kind.INTEGER,
          "K",
          "Keys that are counted exactly. Beyond them the error is 1/sqrt(K) (4096).");

  static final TypeDescriptor<ThetaSketch> TYPE =
      new TypeDescriptor<>(
          "theta",
          ThetaSketch.class,
          words -> new ThetaLayout(checkEntries(words[0])),
          List.of(ENTRIES),
          options -> ThetaSketch.spec(checkEntries(options.integer(ENTRIES, DEFAULT_ENTRIES))),
          keys -> ThetaSketch.spec(Math.max(MIN_ENTRIES, Math.min(DEFAULT_ENTRIES, keys))));

  ThetaLayout {
    checkEntries(entries);
  }

  private static int checkEntries(long entries) {
    return Checks.intInRange("entries", entries, MIN_ENTRIES, MAX_ENTRIES);
  }

  @Override
  public TypeDescriptor<ThetaSketch> type() {
    return TYPE;
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return source instanceof ThetaLayout;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(Parameter.asked("entries", entries));
  }

  @Override
  public long bodyBytes() {
    return SampleTable.bytes(SampleTable.slotsFor(entries));
  }

  @Override
  public String accuracy() {
    return String.format(
        Locale.ROOT,
        "exact up to %d keys, and then a standard error of at most %.2f%%",
        entries,
        100 / Math.sqrt(entries));
  }

  @Override
  public HashFunction hashFunction() {
    return HashFunction.DATASKETCHES_THETA;
  }

  /** A crash can keep an old theta together with slots that a newer one had freed for reuse. */
  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public ThetaSketch attach(Attachment attachment) {
    return new ThetaSketch(attachment, entries);
  }
}
